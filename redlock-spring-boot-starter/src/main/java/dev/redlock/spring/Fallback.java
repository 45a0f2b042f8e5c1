package dev.redlock.spring;

import static dev.redlock.spring.LockedMethod.require;

import dev.redlock.LockTimeoutException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The method that {@link WithLock#fallback} names, found and checked at start-up. */
final class Fallback {
  /** In a list of parameters, the position that stands for the exception. */
  private static final int TIMEOUT = -1;

  private final Method locked;
  private final Class<?> beanType;
  private final Method method;

  /** For each parameter of the fallback, its position among those of the locked method. */
  private final int[] parameters;

  Fallback(String name, Method locked, Class<?> beanType) {
    this.locked = locked;
    this.beanType = beanType;
    List<Method> named =
        List.of(
            ReflectionUtils.getUniqueDeclaredMethods(
                beanType, m -> m.getName().equals(name) && !m.isBridge() && !m.equals(locked)));
    require(!named.isEmpty(), "the fallback " + name + " is no other method of this bean");
    for (int[] form : forms()) {
      List<Method> fitting = named.stream().filter(m -> takes(m, form)).toList();
      if (fitting.size() > 1) {
        fitting = fitting.stream().filter(m -> takesExactly(m, form)).toList();
        require(!fitting.isEmpty(), "several methods named " + name + " could be the fallback");
      }
      if (!fitting.isEmpty()) {
        method = fitting.getFirst();
        parameters = form;
        checkOutcome();
        return;
      }
    }
    throw new IllegalArgumentException(
        "the fallback %s must take the parameters (%s) or none, and may take a LockTimeoutException after them"
            .formatted(
                name,
                Stream.of(locked.getParameterTypes())
                    .map(Class::getSimpleName)
                    .collect(Collectors.joining(", "))));
  }

  /** The parameter lists that a fallback may have, the fullest first. */
  private List<int[]> forms() {
    // A suspending function has its continuation as a hidden last parameter.
    boolean suspends = KotlinDetector.isSuspendingFunction(locked);
    int count = locked.getParameterCount() - (suspends ? 1 : 0);
    List<int[]> forms = new ArrayList<>();
    for (int shared : new int[] {count, 0}) {
      for (int[] timeout : new int[][] {{TIMEOUT}, {}}) {
        IntStream visible = IntStream.concat(IntStream.range(0, shared), IntStream.of(timeout));
        forms.add(
            IntStream.concat(visible, IntStream.range(count, locked.getParameterCount()))
                .toArray());
      }
    }
    return forms;
  }

  private boolean takes(Method candidate, int[] form) {
    return candidate.getParameterCount() == form.length
        && IntStream.range(0, form.length)
            .allMatch(i -> fits(parameter(candidate, i), argument(form[i])));
  }

  private boolean takesExactly(Method candidate, int[] form) {
    return IntStream.range(0, form.length)
        .allMatch(i -> parameter(candidate, i).toClass() == argument(form[i]).toClass());
  }

  private ResolvableType argument(int position) {
    return position == TIMEOUT
        ? ResolvableType.forClass(LockTimeoutException.class)
        : parameter(locked, position);
  }

  /** The position -1 is the result. */
  private ResolvableType parameter(Method of, int position) {
    return ResolvableType.forMethodParameter(
        new MethodParameter(of, position).withContainingClass(beanType));
  }

  /** A type variable of a method is unknown until the call, so then only the classes count. */
  private static boolean fits(ResolvableType wanted, ResolvableType given) {
    if (!ClassUtils.isAssignable(wanted.toClass(), given.toClass())) {
      return false;
    }
    return !wanted.hasGenerics()
        || wanted.hasUnresolvableGenerics()
        || given.hasUnresolvableGenerics()
        || wanted.isAssignableFrom(given);
  }

  private void checkOutcome() {
    String fallback = "the fallback " + method.getName();
    ResolvableType wanted = parameter(locked, -1);
    ResolvableType given = parameter(method, -1);
    require(
        wanted.toClass() == void.class || (given.toClass() != void.class && fits(wanted, given)),
        "%s returns %s, but the method returns %s".formatted(fallback, given, wanted));
    for (Class<?> thrown : method.getExceptionTypes()) {
      require(
          ReflectionUtils.declaresException(locked, thrown)
              || RuntimeException.class.isAssignableFrom(thrown)
              || Error.class.isAssignableFrom(thrown),
          "%s throws %s, which the method does not declare".formatted(fallback, thrown.getName()));
    }
  }

  Method method() {
    return method;
  }

  @Nullable Object call(MethodInvocation invocation, LockTimeoutException busy) throws Throwable {
    Object[] arguments =
        Arrays.stream(parameters)
            .mapToObj(position -> position == TIMEOUT ? busy : invocation.getArguments()[position])
            .toArray();
    // Through the proxy if possible, so that the fallback's own @Transactional or @WithLock works.
    Object proxy = ((ProxyMethodInvocation) invocation).getProxy();
    Method onProxy = ClassUtils.getInterfaceMethodIfPossible(method, beanType);
    boolean reachable =
        UnreachableMethods.canOverride(method, beanType)
            && onProxy.getDeclaringClass().isInstance(proxy);
    return reachable
        ? AopUtils.invokeJoinpointUsingReflection(proxy, onProxy, arguments)
        : AopUtils.invokeJoinpointUsingReflection(invocation.getThis(), method, arguments);
  }
}
