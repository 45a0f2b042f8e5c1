package dev.redlock.spring;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.support.ComposablePointcut;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcher;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.cache.interceptor.CacheInterceptor;

/**
 * Gives every locked method the same order of advice: cache look-up, lock, caching, retries,
 * transaction, fence. The bean's other methods keep Spring's order.
 *
 * <p>Order numbers cannot do this. Spring 7 puts its retries in front of all advisors, and caching
 * is needed on both sides of the lock. This post-processor has no order of its own, so it runs
 * after those that build the proxy.
 */
final class AdviceOrder implements SmartInstantiationAwareBeanPostProcessor {
  private static final String SPRING_RETRIES =
      "org.springframework.resilience.annotation.RetryAnnotationBeanPostProcessor";

  private final LockedMethods methods;

  AdviceOrder(LockedMethods methods) {
    this.methods = methods;
  }

  /** In a circular reference, this is the only place that sees the proxy. */
  @Override
  public Object getEarlyBeanReference(Object bean, String name) {
    return postProcessAfterInitialization(bean, name);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Advised proxy && !proxy.isFrozen()) {
      for (Advisor lock : advisors(proxy, WithLockInterceptor.class::isInstance)) {
        arrangeAround(lock, proxy);
      }
    }
    return bean;
  }

  private void arrangeAround(Advisor lock, Advised proxy) {
    List<PointcutAdvisor> inside = new ArrayList<>();
    inside.addAll(advisors(proxy, CacheInterceptor.class::isInstance));
    inside.addAll(
        advisors(proxy, advice -> advice.getClass().getName().startsWith(SPRING_RETRIES)));
    int moved = 0;
    for (PointcutAdvisor advisor : inside) {
      proxy.replaceAdvisor(advisor, restricted(advisor, false, advisor.getAdvice()));
      proxy.addAdvisor(
          proxy.indexOf(lock) + ++moved, restricted(advisor, true, advisor.getAdvice()));
      if (advisor.getAdvice() instanceof CacheInterceptor cache) {
        proxy.addAdvisor(proxy.indexOf(lock), restricted(advisor, true, new CacheLookUp(cache)));
      }
    }
    // The fence and the transaction have the same order number.
    for (Advisor fence : advisors(proxy, FenceInterceptor.class::isInstance)) {
      proxy.removeAdvisor(fence);
      proxy.addAdvisor(fence);
    }
  }

  private static List<PointcutAdvisor> advisors(Advised proxy, Predicate<Advice> test) {
    return Stream.of(proxy.getAdvisors())
        .filter(advisor -> advisor instanceof PointcutAdvisor && test.test(advisor.getAdvice()))
        .map(PointcutAdvisor.class::cast)
        .toList();
  }

  /** Applies {@code advice} to those of the advisor's methods that are locked, or to the others. */
  private Advisor restricted(PointcutAdvisor advisor, boolean locked, Advice advice) {
    ComposablePointcut pointcut = new ComposablePointcut(advisor.getPointcut());
    pointcut.intersection(
        new StaticMethodMatcher() {
          @Override
          public boolean matches(Method method, Class<?> beanType) {
            return methods.matches(method, beanType) == locked;
          }
        });
    return new DefaultPointcutAdvisor(pointcut, advice);
  }
}
