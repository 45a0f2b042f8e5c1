package dev.redlock.spring;

import static dev.redlock.spring.LockedMethod.require;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.aopalliance.aop.Advice;
import org.springframework.aop.Advisor;
import org.springframework.aop.Pointcut;
import org.springframework.aop.framework.AopInfrastructureBean;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.Aware;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Fails the start if a {@link WithLock} method would run without passing through a proxy. */
final class UnreachableMethods
    implements InstantiationAwareBeanPostProcessor, SmartInitializingSingleton {
  private static final String CALLED_BY_CONTAINER =
      "Spring calls this method on the bean itself, where no proxy can take the lock; move the"
          + " locked work to another bean, or do it in an @EventListener for ApplicationReadyEvent"
          + " or ContextClosedEvent";

  private static final List<String> CALLBACK_ANNOTATIONS =
      List.of(
          "jakarta.annotation.PostConstruct",
          "jakarta.annotation.PreDestroy",
          "jakarta.annotation.Resource",
          "jakarta.inject.Inject",
          "jakarta.persistence.PersistenceContext",
          "jakarta.persistence.PersistenceUnit",
          "javax.annotation.PostConstruct",
          "javax.annotation.PreDestroy",
          "org.springframework.beans.factory.annotation.Autowired",
          "org.springframework.beans.factory.annotation.Value");

  private static final List<Class<?>> CALLBACK_INTERFACES =
      List.of(InitializingBean.class, DisposableBean.class, Aware.class);

  private static final List<Class<?>> NEVER_PROXIED =
      List.of(Advice.class, Advisor.class, Pointcut.class, AopInfrastructureBean.class);

  private final ConfigurableListableBeanFactory beans;
  private final LockedMethods methods;

  UnreachableMethods(ConfigurableListableBeanFactory beans, LockedMethods methods) {
    this.beans = beans;
    this.methods = methods;
  }

  /** The checks that need only the class. */
  static void check(Method method, Class<?> beanType) {
    require(
        canOverride(method, beanType),
        "no proxy can intercept a private, static or final method, or a package-private method of"
            + " another package");
    require(
        !ReflectionUtils.isEqualsMethod(method)
            && !ReflectionUtils.isHashCodeMethod(method)
            && !(method.getName().equals("finalize") && method.getParameterCount() == 0),
        "no proxy intercepts equals, hashCode or finalize");
    MergedAnnotations annotations = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY);
    require(CALLBACK_ANNOTATIONS.stream().noneMatch(annotations::isPresent), CALLED_BY_CONTAINER);
    require(!implementsCallback(method, beanType), CALLED_BY_CONTAINER);
    require(
        NEVER_PROXIED.stream().noneMatch(type -> type.isAssignableFrom(beanType))
            && !MergedAnnotations.from(beanType, SearchStrategy.SUPERCLASS)
                .isPresent("org.aspectj.lang.annotation.Aspect"),
        "Spring makes no proxy for an aspect, an advice or an advisor; move the method to another"
            + " bean");
  }

  static boolean canOverride(Method method, Class<?> beanType) {
    int modifiers = method.getModifiers();
    // The methods of a JDK proxy, such as a repository, are final, but are reached by interface.
    return Proxy.isProxyClass(method.getDeclaringClass())
        || ((modifiers & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) == 0
            && ((modifiers & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
                || method.getDeclaringClass().getPackageName().equals(beanType.getPackageName())));
  }

  private static boolean implementsCallback(Method method, Class<?> beanType) {
    return ClassUtils.getAllInterfacesForClassAsSet(beanType).stream()
        .flatMap(type -> Stream.of(type.getMethods()))
        .filter(declared -> isCallbackInterface(declared.getDeclaringClass()))
        .anyMatch(declared -> AopUtils.getMostSpecificMethod(declared, beanType).equals(method));
  }

  /** An interface of the application may extend one of Spring's, and add ordinary methods. */
  private static boolean isCallbackInterface(Class<?> type) {
    return type.getName().startsWith("org.springframework.")
        && CALLBACK_INTERFACES.stream().anyMatch(callback -> callback.isAssignableFrom(type));
  }

  /** Runs before the bean is injected and initialized, so that nothing has run unlocked. */
  @Override
  public boolean postProcessAfterInstantiation(Object bean, String name) {
    if (!methods.of(bean.getClass()).isEmpty()
        && beans.containsBeanDefinition(name)
        && beans.getMergedBeanDefinition(name) instanceof AbstractBeanDefinition definition) {
      refuseLifeCycleMethods(definition, bean.getClass());
    }
    return true;
  }

  private void refuseLifeCycleMethods(AbstractBeanDefinition definition, Class<?> type) {
    List<String> callbacks = new ArrayList<>();
    Stream.of(definition.getInitMethodNames(), definition.getDestroyMethodNames())
        .filter(names -> names != null)
        .forEach(names -> callbacks.addAll(List.of(names)));
    if (callbacks.contains(AbstractBeanDefinition.INFER_METHOD)) {
      callbacks.add(ClassUtils.hasMethod(type, "close") ? "close" : "shutdown");
    } else if (definition.getDestroyMethodNames() == null
        && AutoCloseable.class.isAssignableFrom(type)) {
      callbacks.add("close");
    }
    refuse(
        type,
        method -> method.getParameterCount() == 0 && callbacks.contains(method.getName()),
        CALLED_BY_CONTAINER);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (AopUtils.isJdkDynamicProxy(bean) && !(bean instanceof AopInfrastructureBean)) {
      Class<?> target = AopUtils.getTargetClass(bean);
      refuse(
          target,
          method ->
              !target.isInterface()
                  && Stream.of(bean.getClass().getInterfaces())
                      .flatMap(type -> Stream.of(type.getMethods()))
                      .noneMatch(m -> AopUtils.getMostSpecificMethod(m, target).equals(method)),
          "the bean has an interface proxy, and no proxy reaches a method that is in none of its"
              + " interfaces; add it to one, or set spring.aop.proxy-target-class=true");
    }
    return bean;
  }

  @Override
  public void afterSingletonsInstantiated() {
    for (String name : beans.getSingletonNames()) {
      Object bean = beans.getSingleton(name);
      if (bean == null || AopUtils.isAopProxy(bean)) {
        continue;
      }
      if (!beans.containsBeanDefinition(name)) {
        refuse(
            bean.getClass(),
            _ -> true,
            "no proxy is made for an object that is registered ready-made; define it as a bean");
      } else if (isNeededByPostProcessor(name, new HashSet<>())) {
        refuse(
            bean.getClass(),
            _ -> true,
            "the bean has no proxy, because it is a post-processor or was made early for one;"
                + " inject it there with @Lazy or an ObjectProvider");
      }
    }
  }

  /** Other beans without a proxy are stand-ins that a test has put there, such as mocks. */
  private boolean isNeededByPostProcessor(String name, Set<String> seen) {
    Object bean = beans.getSingleton(name);
    return bean instanceof BeanPostProcessor
        || bean instanceof BeanFactoryPostProcessor
        || Stream.of(beans.getDependentBeans(name))
            .anyMatch(user -> seen.add(user) && isNeededByPostProcessor(user, seen));
  }

  private void refuse(Class<?> type, Predicate<Method> unreachable, String reason) {
    for (LockedMethod method : methods.of(type)) {
      if (unreachable.test(method.method())) {
        throw method.mistake(new IllegalArgumentException(reason));
      }
    }
  }
}
