package dev.redlock.spring;

import dev.redlock.Redlock;
import dev.redlock.spring.RedlockAutoConfiguration.ApplicationRedisClient;
import java.util.Optional;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/**
 * Adds the {@code redlock} endpoint and a health indicator that is up while a quorum votes, and
 * hides passwords from the other endpoints.
 */
@AutoConfiguration(after = RedlockAutoConfiguration.class)
public final class RedlockActuatorAutoConfiguration {

  RedlockActuatorAutoConfiguration() {}

  /** A health check must not be what connects an application that uses no lock. */
  private static Optional<Redlock> clientInUse(ConfigurableListableBeanFactory beans) {
    boolean notMadeYet =
        beans.getBeanNamesForType(ApplicationRedisClient.class).length > 0
            && !beans.containsSingleton("redlock");
    return notMadeYet ? Optional.empty() : Optional.of(beans.getBean(Redlock.class));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
  static class Endpoint {

    @Bean
    @ConditionalOnSingleCandidate(Redlock.class)
    @ConditionalOnAvailableEndpoint
    RedlockEndpoint redlockEndpoint(ConfigurableListableBeanFactory beans) {
      return new RedlockEndpoint(() -> clientInUse(beans));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(SanitizingFunction.class)
  static class Passwords {

    @Bean
    SanitizingFunction redlockSanitizingFunction(Environment environment) {
      return new PasswordSanitizer(environment);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(
      name = {
        Boot3HealthIndicator.INDICATOR,
        "org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator"
      })
  static class Boot3Health {

    @Bean
    @ConditionalOnSingleCandidate(Redlock.class)
    @ConditionalOnMissingBean(name = "redlockHealthIndicator")
    @Conditional(Boot3HealthIndicator.Enabled.class)
    Boot3HealthIndicator redlockHealthIndicator(ConfigurableListableBeanFactory beans) {
      return new Boot3HealthIndicator(() -> QuorumHealth.of(clientInUse(beans)));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(HealthIndicator.class)
  static class Boot4Health {

    @Bean
    @ConditionalOnSingleCandidate(Redlock.class)
    @ConditionalOnMissingBean(name = "redlockHealthIndicator")
    @ConditionalOnEnabledHealthIndicator("redlock")
    HealthIndicator redlockHealthIndicator(ConfigurableListableBeanFactory beans) {
      return () -> {
        QuorumHealth health = QuorumHealth.of(clientInUse(beans));
        return Health.status(health.status()).withDetails(health.details()).build();
      };
    }
  }
}
