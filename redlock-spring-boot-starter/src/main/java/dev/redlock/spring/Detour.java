package dev.redlock.spring;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** The same call with another next step, for running one of Spring's interceptors by itself. */
record Detour(MethodInvocation call, Step next) implements MethodInvocation {

  interface Step {
    @Nullable Object run() throws Throwable;
  }

  @Override
  public @Nullable Object proceed() throws Throwable {
    return next.run();
  }

  @Override
  public Method getMethod() {
    return call.getMethod();
  }

  @Override
  public Object[] getArguments() {
    return call.getArguments();
  }

  @Override
  public @Nullable Object getThis() {
    return call.getThis();
  }

  @Override
  public AccessibleObject getStaticPart() {
    return call.getStaticPart();
  }
}
