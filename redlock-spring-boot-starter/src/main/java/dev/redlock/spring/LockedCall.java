package dev.redlock.spring;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import java.time.Duration;
import java.util.Objects;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/** One call of a locked method, shared by the advice outside its transaction and that inside. */
final class LockedCall implements AsyncCall.Steps {
  private static final String ATTRIBUTE = LockedCall.class.getName();

  private final LockedMethods methods;
  private final LockedMethod method;
  private final long start = System.nanoTime();

  /** False on re-entry. */
  private final boolean getsNewLease;

  private boolean started;

  /** Set if the last attempt gave up waiting for an earlier holder's transaction. */
  private @Nullable LockTimeoutException fenceTimeout;

  /** Begins the call, on the caller's thread and before the wait. */
  LockedCall(
      LockedMethods methods,
      LockedMethod method,
      DistributedLock lock,
      MethodInvocation invocation) {
    this.methods = methods;
    this.method = method;
    getsNewLease = lock.asJavaLock().currentLease().isEmpty();
    // A reactive method does not make this thread wait.
    if (getsNewLease && !method.resultKind().isReactive()) {
      FreshReads.beforeWaiting(method);
    }
    ((ProxyMethodInvocation) invocation).setUserAttribute(ATTRIBUTE, this);
  }

  static LockedCall of(MethodInvocation invocation) {
    return (LockedCall)
        Objects.requireNonNull(((ProxyMethodInvocation) invocation).getUserAttribute(ATTRIBUTE));
  }

  boolean hasStarted() {
    return started;
  }

  @Override
  public @Nullable Object proceed(Lease lease, MethodInvocation invocation) throws Throwable {
    started = true;
    Transactions.holdToTheEnd(lease);
    if (method.freshReads() && method.resultKind() != ResultKind.VALUE) {
      FreshReads.onEveryThread(lease);
    }
    if (getsNewLease) {
      FreshReads.acquired(lease);
      if (method.fencing().enabled()) {
        methods.fence(method).prepare(lease, remainingWait());
      }
    }
    try {
      return CurrentLease.proceedUnder(lease, invocation);
    } catch (RuntimeException failure) {
      if (fenceTimeout == null || fenceTimeout.equals(failure)) {
        throw failure;
      }
      // A pool may close the connection after a timeout, and then the rollback fails too.
      fenceTimeout.addSuppressed(failure);
      throw fenceTimeout;
    }
  }

  /**
   * Claims the token in the current transaction, and returns the database of the claim. Returns
   * null if the method is only fenced by default and has joined a read-only transaction.
   */
  @Nullable DataSource claim(Lease lease) {
    SpringTransactions transactions = methods.fence(method);
    fenceTimeout = null;
    if (!method.fencing().demanded() && transactions.isReadOnly()) {
      return null;
    }
    try {
      transactions.claimWithoutRefresh(lease, remainingWait());
    } catch (LockTimeoutException e) {
      fenceTimeout = e;
      throw e;
    }
    return transactions.dataSource();
  }

  @Override
  public @Nullable Object onBusy(LockTimeoutException busy, MethodInvocation invocation)
      throws Throwable {
    Fallback fallback = method.fallback();
    if (fallback != null) {
      return fallback.call(invocation, busy);
    }
    if (!method.skips()) {
      throw busy;
    }
    return method.skippedResult();
  }

  /** The wait for the lock and the wait in the database share one {@code waitTime}. */
  private Duration remainingWait() {
    Duration remaining = method.waitTime().minusNanos(System.nanoTime() - start);
    return remaining.isNegative() ? Duration.ZERO : remaining;
  }
}
