package dev.redlock.spring;

import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Applies {@link WithLock}. It has no condition, so that a missing setting is an error and never a
 * method that runs without its lock.
 */
@AutoConfiguration(
    // Of two advisors with the same order, the one that is defined later runs inside.
    afterName = {
      "org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration",
      "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration"
    })
@Import(WithLockAutoConfiguration.Proxies.class)
public final class WithLockAutoConfiguration {
  /** Inside method security; outside transactions, so that a waiter holds no connection. */
  private static final int LOCK_ORDER = Ordered.LOWEST_PRECEDENCE - 1000;

  WithLockAutoConfiguration() {}

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static LockedMethods redlockLockedMethods(
      ConfigurableListableBeanFactory beans, Environment environment) {
    return new LockedMethods(
        beans, Binder.get(environment).bind("redlock.fenced", Boolean.class).orElse(true));
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static Advisor redlockLockAdvisor(LockedMethods methods) {
    return advisor(methods, LOCK_ORDER, new WithLockInterceptor(methods));
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static Advisor redlockFenceAdvisor(LockedMethods methods, ConfigurableListableBeanFactory beans) {
    return advisor(methods, Ordered.LOWEST_PRECEDENCE, new FenceInterceptor(methods, beans));
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static AdviceOrder redlockAdviceOrder(LockedMethods methods) {
    return new AdviceOrder(methods);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static UnreachableMethods redlockReachCheck(
      ConfigurableListableBeanFactory beans, LockedMethods methods) {
    return new UnreachableMethods(beans, methods);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static FreshReads redlockFreshReads() {
    return new FreshReads();
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static Transactions redlockCommitCheck() {
    return new Transactions();
  }

  private static Advisor advisor(Pointcut methods, int order, MethodInterceptor interceptor) {
    DefaultPointcutAdvisor advisor = new DefaultPointcutAdvisor(methods, interceptor);
    advisor.setOrder(order);
    return advisor;
  }

  /** Turns proxies on even under {@code spring.aop.auto=false}. */
  static final class Proxies implements ImportBeanDefinitionRegistrar {
    @Override
    public void registerBeanDefinitions(AnnotationMetadata type, BeanDefinitionRegistry registry) {
      AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
    }
  }
}
