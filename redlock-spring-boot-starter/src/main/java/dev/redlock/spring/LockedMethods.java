package dev.redlock.spring;

import dev.redlock.ConfigurationException;
import dev.redlock.Redlock;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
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
 * The methods that bear {@link WithLock}, themselves or by inheritance, and the beans that they
 * need. All of a bean's methods are checked as the bean is made.
 */
final class LockedMethods extends StaticMethodMatcherPointcut
    implements SmartInitializingSingleton {
  private final ConfigurableListableBeanFactory beans;
  private final SingletonSupplier<Redlock> client;
  private final SingletonSupplier<SpringTransactions> transactions;
  private final Map<Class<?>, Boolean> checkedTypes = new ConcurrentHashMap<>();
  private final Map<MethodClassKey, LockedMethod> parsed = new ConcurrentHashMap<>();

  LockedMethods(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
    client = SingletonSupplier.of(() -> beans.getBean(Redlock.class));
    transactions = SingletonSupplier.of(() -> beans.getBean(SpringTransactions.class));
    setClassFilter(type -> checkedTypes.computeIfAbsent(type, this::checkAll));
  }

  @Override
  public boolean matches(Method method, Class<?> beanType) {
    return find(method, beanType).isPresent();
  }

  /** A context that is shutting down hands out no beans, though its last tasks still need them. */
  @Override
  public void afterSingletonsInstantiated() {
    for (LockedMethod method : parsed.values()) {
      client.obtain();
      if (method.fenced()) {
        transactions.obtain();
      }
    }
  }

  LockedMethod of(MethodInvocation invocation) {
    Object target = Objects.requireNonNull(invocation.getThis());
    return find(invocation.getMethod(), AopUtils.getTargetClass(target)).orElseThrow();
  }

  Redlock client() {
    return client.obtain();
  }

  SpringTransactions transactions() {
    return transactions.obtain();
  }

  private boolean checkAll(Class<?> beanType) {
    boolean any = false;
    for (Method method : ReflectionUtils.getAllDeclaredMethods(ClassUtils.getUserClass(beanType))) {
      // Kotlin copies the annotation of a suspending function to a synthetic static method.
      any |= !method.isSynthetic() && find(method, beanType).isPresent();
    }
    return any;
  }

  private Optional<LockedMethod> find(Method called, Class<?> proxiedType) {
    Class<?> beanType = ClassUtils.getUserClass(proxiedType);
    return Optional.ofNullable(
        parsed.computeIfAbsent(
            new MethodClassKey(called, beanType),
            key -> {
              Method method = AopUtils.getMostSpecificMethod(called, beanType);
              MergedAnnotation<WithLock> found =
                  MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).get(WithLock.class);
              return found.isPresent()
                  ? withItsBeans(new LockedMethod(method, beanType, found, beans))
                  : null;
            }));
  }

  private LockedMethod withItsBeans(LockedMethod method) {
    if (!isDefined(Redlock.class)) {
      throw new ConfigurationException(method + " needs a Redlock bean: set redlock.nodes");
    }
    if (method.fenced() && !isDefined(SpringTransactions.class)) {
      throw new ConfigurationException(
          method
              + " is fenced, which needs spring-jdbc with one DataSource and one transaction"
              + " manager, or a SpringTransactions bean");
    }
    return method;
  }

  private boolean isDefined(Class<?> type) {
    return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false).length > 0;
  }
}
