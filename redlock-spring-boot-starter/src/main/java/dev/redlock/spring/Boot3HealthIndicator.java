package dev.redlock.spring;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.TypeReference;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/**
 * Makes the health indicator on Boot 3.5. It works by reflection, because the starter is compiled
 * against Boot 4, whose release of the same jar has lost the health types.
 */
final class Boot3HealthIndicator implements FactoryBean<Object> {
  static final String INDICATOR = "org.springframework.boot.actuate.health.HealthIndicator";
  private static final String HEALTH = "org.springframework.boot.actuate.health.Health";

  private final Class<?> indicator = load(INDICATOR);
  private final Supplier<QuorumHealth> quorum;

  Boot3HealthIndicator(Supplier<QuorumHealth> quorum) {
    this.quorum = quorum;
  }

  static void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
    if (ClassUtils.isPresent(INDICATOR, loader)) {
      hints.proxies().registerJdkProxy(TypeReference.of(INDICATOR));
      for (String type : new String[] {INDICATOR, HEALTH, HEALTH + "$Builder"}) {
        hints
            .reflection()
            .registerType(TypeReference.of(type), MemberCategory.INVOKE_PUBLIC_METHODS);
      }
    }
  }

  @Override
  public Class<?> getObjectType() {
    return indicator;
  }

  @Override
  public Object getObject() {
    return Proxy.newProxyInstance(
        indicator.getClassLoader(), new Class<?>[] {indicator}, this::answer);
  }

  @SuppressWarnings("ReferenceEquality") // A proxy is equal to itself alone.
  private Object answer(Object proxy, Method method, Object[] arguments) throws Throwable {
    return switch (method.getName()) {
      case "health" -> health();
      case "equals" -> proxy == arguments[0];
      case "hashCode" -> System.identityHashCode(proxy);
      case "toString" -> "Redlock's health indicator";
      default -> InvocationHandler.invokeDefault(proxy, method, arguments);
    };
  }

  private Object health() throws ReflectiveOperationException {
    QuorumHealth health = quorum.get();
    Object builder = load(HEALTH).getMethod("status", String.class).invoke(null, health.status());
    builder.getClass().getMethod("withDetails", Map.class).invoke(builder, health.details());
    return builder.getClass().getMethod("build").invoke(builder);
  }

  private static Class<?> load(String name) {
    return ClassUtils.resolveClassName(name, Boot3HealthIndicator.class.getClassLoader());
  }

  /** The rule of Boot's {@code ConditionalOnEnabledHealthIndicator}. */
  static final class Enabled implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      Environment settings = context.getEnvironment();
      return settings.getProperty(
          "management.health.redlock.enabled",
          Boolean.class,
          settings.getProperty("management.health.defaults.enabled", Boolean.class, true));
    }
  }
}
