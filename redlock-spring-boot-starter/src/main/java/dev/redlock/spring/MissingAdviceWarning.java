package dev.redlock.spring;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Warns of {@link WithLock} methods in a context that does not apply the annotation, such as a test
 * slice. It does not fail the start, since a slice may well test such a method without its lock.
 */
final class MissingAdviceWarning implements BeanPostProcessor {
  private static final Logger LOG = LoggerFactory.getLogger(MissingAdviceWarning.class);

  private final ConfigurableListableBeanFactory beans;
  private final SingletonSupplier<Boolean> hasAdvice;

  MissingAdviceWarning(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
    hasAdvice =
        SingletonSupplier.of(() ->
            beans.getBeanNamesForType(WithLockAutoConfiguration.class, true, false).length > 0);
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    // Until the configuration is frozen, the advice may yet be defined.
    if (beans.isConfigurationFrozen() && !hasAdvice.obtain()) {
      Class<?> type = ClassUtils.getUserClass(bean);
      List<String> methods =
          Arrays.stream(ReflectionUtils.getUniqueDeclaredMethods(type))
              .filter(method -> AnnotatedElementUtils.hasAnnotation(method, WithLock.class))
              .map(Method::getName)
              .distinct()
              .sorted()
              .toList();
      if (!methods.isEmpty()) {
        LOG.warn(
            "The @WithLock methods {} of {} run WITHOUT their locks, because this context lacks"
                + " WithLockAutoConfiguration. In a test slice, add @AutoConfigureRedlock and set"
                + " redlock.nodes=memory:",
            methods,
            type.getName());
      }
    }
    return bean;
  }
}
