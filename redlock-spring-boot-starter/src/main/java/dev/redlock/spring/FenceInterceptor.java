package dev.redlock.spring;

import dev.redlock.Lease;
import dev.redlock.internal.client.Scope;
import java.lang.reflect.Proxy;
import java.util.List;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.interceptor.TransactionalProxy;

/**
 * The last advice before a {@link WithLock} method, inside its transaction and each of its retries.
 * It claims the token, and then makes the reads fresh. The order matters, because the claim may
 * wait for an earlier holder's commit.
 */
final class FenceInterceptor implements MethodInterceptor {
  private final LockedMethods methods;
  private final TransactionInterceptor repositoryTransactions = new TransactionInterceptor();

  FenceInterceptor(LockedMethods methods, BeanFactory beans) {
    this.methods = methods;
    repositoryTransactions.setBeanFactory(beans);
    repositoryTransactions.setTransactionAttributeSource(
        new AnnotationTransactionAttributeSource());
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    LockedMethod method = methods.of(invocation);
    if (method.resultKind().isReactive()) {
      // A reactive transaction may call this on a thread that knows nothing of the lock.
      List<Lease> leases = Scope.carried().markedLeases();
      return method.freshReads() && !leases.isEmpty()
          ? FreshReads.proceed(invocation, method, leases.getFirst(), null)
          : invocation.proceed();
    }
    // A Spring Data repository opens its transaction behind this advice, too late for the claim.
    Object target = invocation.getThis();
    if (method.fencing().enabled()
        && target instanceof TransactionalProxy
        && Proxy.isProxyClass(target.getClass())) {
      return repositoryTransactions.invoke(new Detour(invocation, () -> run(invocation, method)));
    }
    return run(invocation, method);
  }

  private @Nullable Object run(MethodInvocation invocation, LockedMethod method) throws Throwable {
    Lease lease = CurrentLease.get();
    DataSource fenced = method.fencing().enabled() ? LockedCall.of(invocation).claim(lease) : null;
    // A retry must not start the method again under a lease that was lost.
    CurrentLease.requireValid(lease);
    MethodInvocation rest = invocation;
    if (method.fencing().enabled() && fenced == null) {
      ReadOnlyCaller caller = new ReadOnlyCaller(methods.fence(method), method, lease);
      rest = new Detour(invocation, () -> caller.proceed(invocation));
    }
    return method.freshReads() ? FreshReads.proceed(rest, method, lease, fenced) : rest.proceed();
  }
}
