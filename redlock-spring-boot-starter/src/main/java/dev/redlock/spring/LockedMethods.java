package dev.redlock.spring;

import dev.redlock.ConfigurationException;
import dev.redlock.Redlock;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * The methods that have {@link WithLock}, themselves or by inheritance, and the beans that they
 * need. All of a bean's methods are checked as the bean is made.
 */
final class LockedMethods extends StaticMethodMatcherPointcut
    implements SmartInitializingSingleton {
  private final ConfigurableListableBeanFactory beans;
  private final boolean fencedByDefault;
  private final SingletonSupplier<Redlock> client;
  private final Map<Class<?>, List<LockedMethod>> byType = new ConcurrentHashMap<>();
  private final Map<MethodClassKey, LockedMethod> parsed = new ConcurrentHashMap<>();
  private final Map<LockedMethod, SpringTransactions> fences = new ConcurrentHashMap<>();

  LockedMethods(ConfigurableListableBeanFactory beans, boolean fencedByDefault) {
    this.beans = beans;
    this.fencedByDefault = fencedByDefault;
    client = SingletonSupplier.of(() -> beans.getBean(Redlock.class));
    setClassFilter(type -> !of(type).isEmpty());
  }

  @Override
  public boolean matches(Method method, Class<?> beanType) {
    return find(method, beanType).isPresent();
  }

  /**
   * Finds every mistake at start-up, also in beans that are made later. It gets the beans that the
   * methods need now, because a context that is shutting down hands out none to its last tasks.
   */
  @Override
  public void afterSingletonsInstantiated() {
    for (String name : beans.getBeanDefinitionNames()) {
      if (!beans.containsSingleton(name) && !beans.getBeanDefinition(name).isAbstract()) {
        Class<?> type = beans.getType(name, false);
        if (type != null && !Modifier.isAbstract(type.getModifiers()) && hasLoadableMethods(type)) {
          var _ = of(type);
        }
      }
    }
    for (LockedMethod method : parsed.values()) {
      method.checkLimits(client());
      if (method.fencing().enabled()) {
        var _ = fence(method);
      }
    }
  }

  /** A bean that is never made may refer to an optional library that the application lacks. */
  private static boolean hasLoadableMethods(Class<?> type) {
    try {
      return ReflectionUtils.getAllDeclaredMethods(type).length > 0;
    } catch (IllegalStateException missingClass) {
      return false;
    }
  }

  LockedMethod of(MethodInvocation invocation) {
    Object target = Objects.requireNonNull(invocation.getThis());
    return find(invocation.getMethod(), AopUtils.getTargetClass(target)).orElseThrow();
  }

  List<LockedMethod> of(Class<?> beanType) {
    return byType.computeIfAbsent(
        ClassUtils.getUserClass(beanType),
        type ->
            Stream.of(ReflectionUtils.getAllDeclaredMethods(type))
                // Kotlin copies the annotation of a suspending function to a synthetic static
                // method.
                .filter(method -> !method.isSynthetic())
                .flatMap(method -> find(method, type).stream())
                .toList());
  }

  Redlock client() {
    return client.obtain();
  }

  /** The transactions in which a fenced method claims its token. */
  SpringTransactions fence(LockedMethod method) {
    // Not computeIfAbsent, since making a bean can call a fenced method.
    SpringTransactions fence = fences.get(method);
    if (fence == null) {
      Fences all = beans.getBeanProvider(Fences.class).getIfAvailable();
      if (all == null) {
        throw Fencing.impossible(method, "that needs spring-jdbc and at least one DataSource");
      }
      fence = all.of(method);
      fences.put(method, fence);
    }
    return fence;
  }

  private Optional<LockedMethod> find(Method called, Class<?> proxiedType) {
    Class<?> beanType = ClassUtils.getUserClass(proxiedType);
    return Optional.ofNullable(
        parsed.computeIfAbsent(
            new MethodClassKey(called, beanType),
            _ -> {
              Method method = AopUtils.getMostSpecificMethod(called, beanType);
              MergedAnnotation<WithLock> found =
                  MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).get(WithLock.class);
              return found.isPresent()
                  ? withClient(new LockedMethod(method, beanType, found, beans, fencedByDefault))
                  : null;
            }));
  }

  private LockedMethod withClient(LockedMethod method) {
    if (BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, Redlock.class, true, false)
            .length
        == 0) {
      throw new ConfigurationException(
          method
              + " needs a Redlock bean: set redlock.nodes, or name the application's Redis in"
              + " spring.data.redis.host or .url (Boot's fallback to localhost is not used)");
    }
    return method;
  }
}
