package dev.redlock.spring;

import dev.redlock.DistributedLock;
import dev.redlock.LockTimeoutException;
import dev.redlock.RedlockException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Takes the lock of a {@link WithLock} method, outside the method's own transaction. */
final class WithLockInterceptor implements MethodInterceptor {
  private final LockedMethods methods;

  WithLockInterceptor(LockedMethods methods) {
    this.methods = methods;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    LockedMethod method = methods.of(invocation);

    List<String> names = method.names(invocation.getArguments());
    DistributedLock lock = method.lock(methods.client(), names);
    LockedCall call = new LockedCall(methods, method, lock, invocation);
    if (method.resultKind() != ResultKind.VALUE) {
      return new AsyncCall(invocation, names, lock, method.waitTime(), call)
          .run(method.resultKind());
    }
    try {
      return lockAndRun(lock, method, call, invocation);
    } catch (LockTimeoutException | InterruptedException e) {
      // The method's own exception, perhaps from another lock, must not turn into a skip.
      if (call.hasStarted()) {
        throw e;
      }
      if (e instanceof LockTimeoutException busy) {
        return call.onBusy(busy, invocation);
      }
      if (declaresInterruption(invocation)) {
        throw e;
      }
      Thread.currentThread().interrupt();
      throw new RedlockException(method + " was interrupted while it waited", e);
    }
  }

  private static boolean declaresInterruption(MethodInvocation invocation) {
    return List.of(invocation.getMethod().getExceptionTypes()).contains(InterruptedException.class);
  }

  private static @Nullable Object lockAndRun(
      DistributedLock lock, LockedMethod method, LockedCall call, MethodInvocation invocation)
      throws InterruptedException {
    DistributedLock.Body<Optional<Object>, RuntimeException> body =
        lease -> {
          try {
            return Optional.ofNullable(finished(call.proceed(lease, invocation)));
          } catch (Throwable failure) {
            throw AsyncCall.<RuntimeException>undeclared(failure);
          }
        };
    return lock.withLock(method.waitTime(), body).orElse(null);
  }

  /** Waits for a future that cannot take the lease with it, because a thread owns the lease. */
  private static @Nullable Object finished(@Nullable Object result) {
    switch (result) {
      case null -> {}
      case CompletionStage<?> stage -> stage.handle((_, _) -> true).toCompletableFuture().join();
      case Future<?> future -> awaitUninterruptibly(future);
      default -> ResultKind.requireEager(result.getClass());
    }
    return result;
  }

  /** An interrupt does not stop the work, so it must not end the hold. */
  private static void awaitUninterruptibly(Future<?> future) {
    boolean interrupted = false;
    while (!future.isDone()) {
      try {
        future.get();
      } catch (InterruptedException _) {
        interrupted = true;
      } catch (ExecutionException | CancellationException _) {
        break; // The caller finds the failure in the future.
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
