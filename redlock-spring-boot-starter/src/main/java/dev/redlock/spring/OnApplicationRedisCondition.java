package dev.redlock.spring;

import java.util.Objects;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.ConfigurationCondition;
import org.springframework.core.SpringProperties;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/**
 * Matches if {@code redlock.nodes} is not set and the application has named a Redis of its own. It
 * also matches if the properties are not known yet; {@link ClientFactory} then decides.
 */
final class OnApplicationRedisCondition extends SpringBootCondition
    implements ConfigurationCondition {
  private static final String REGISTRAR =
      "org.springframework.test.context.DynamicPropertyRegistrar";

  @Override
  public ConfigurationPhase getConfigurationPhase() {
    return ConfigurationPhase.REGISTER_BEAN;
  }

  @Override
  public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata type) {
    ConfigurableListableBeanFactory beans = Objects.requireNonNull(context.getBeanFactory());
    if (OnNodesCondition.isSet(context.getEnvironment())) {
      return ConditionOutcome.noMatch("redlock.nodes is set");
    } else if (RedisServiceConnection.isDefined(beans)) {
      return ConditionOutcome.match("the application has a service connection to Redis");
    } else if (new ApplicationRedisProperties(context.getEnvironment()).namesAServer()) {
      return ConditionOutcome.match("spring.data.redis.* names a server");
    } else if (SpringProperties.getFlag("spring.aot.processing")) {
      return ConditionOutcome.match("an application built ahead of time gets its nodes later");
    } else if (hasPropertyRegistrar(beans)) {
      return ConditionOutcome.match("a DynamicPropertyRegistrar may set the nodes later");
    }
    return ConditionOutcome.noMatch(
        "the application names no Redis, and Boot's fallback to localhost is not used");
  }

  private static boolean hasPropertyRegistrar(ConfigurableListableBeanFactory beans) {
    ClassLoader loader = beans.getBeanClassLoader();
    return ClassUtils.isPresent(REGISTRAR, loader)
        && beans.getBeanNamesForType(ClassUtils.resolveClassName(REGISTRAR, loader), true, false)
                .length
            > 0;
  }
}
