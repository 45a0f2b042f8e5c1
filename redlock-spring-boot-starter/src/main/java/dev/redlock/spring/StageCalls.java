package dev.redlock.spring;

import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import dev.redlock.RedlockException;
import dev.redlock.internal.client.Scope;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Calls of {@link WithLock} methods that return a stage. */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends up in the caller's future.
final class StageCalls {
  private final AsyncCall call;

  /** Completes like the method's stage, and so ends the stay inside the lock. */
  private final CompletableFuture<@Nullable Object> work = new CompletableFuture<>();

  private final CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
  private Scope scope = Scope.EMPTY;

  private StageCalls(AsyncCall call) {
    this.call = call;
  }

  /** The method keeps what its caller's thread carries, such as a transaction. */
  static @Nullable Object onCallersThread(AsyncCall call) throws Throwable {
    return new StageCalls(call).lockAndRun();
  }

  /** For a caller that must not wait. The method runs on another thread. */
  static CompletableFuture<@Nullable Object> withoutBlocking(AsyncCall call) {
    return call.lockAndStart((step, _, _) -> stageOf(step, call));
  }

  private @Nullable Object lockAndRun() throws Throwable {
    Lease lease;
    try {
      lease = call.lock().withLock(call.waitTime(), this::stayInside);
    } catch (LockTimeoutException busy) {
      return stageOf(call.answering(busy), call);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return CompletableFuture.failedFuture(
          new RedlockException("The wait for the " + call.lock() + " was interrupted", e));
    } catch (RedlockException e) {
      work.complete(null);
      return CompletableFuture.failedFuture(e);
    }
    return scope.equals(Scope.EMPTY) ? result : run(lease);
  }

  /** Re-enters at once, with an entry that outlasts the blocking call around it. */
  private Lease stayInside(Lease lease) {
    call.lock()
        .withLockAsync(
            Duration.ZERO,
            _ -> {
              scope = Scope.carried();
              return work;
            })
        .whenComplete(AsyncCall.completing(result));
    return lease;
  }

  private @Nullable Object run(Lease lease) throws Throwable {
    // A plain method around this one may use the lock as soon as this call returns.
    boolean mustFinishFirst = scope.isOwnedByThisThread(lease);
    Object returned;
    Scope outer = scope.withoutTurns(lease).install();
    try {
      returned = call.steps().proceed(lease, call.invocation());
    } catch (Throwable failure) {
      work.completeExceptionally(failure);
      awaitResult();
      throw failure;
    } finally {
      outer.restore();
    }
    if (!(returned instanceof CompletionStage<?> stage)) {
      work.complete(null);
      awaitResult();
      return result.isCompletedExceptionally() ? result : null;
    }
    stage.whenComplete(AsyncCall.completing(work));
    if (mustFinishFirst) {
      awaitResult();
    }
    return result;
  }

  private void awaitResult() {
    result.exceptionally(_ -> null).join();
  }

  private static CompletableFuture<@Nullable Object> stageOf(AsyncCall.Step step, AsyncCall call) {
    CompletableFuture<@Nullable Object> outcome = new CompletableFuture<>();
    try {
      if (step.run(call.copy()) instanceof CompletionStage<?> stage) {
        stage.whenComplete(AsyncCall.completing(outcome));
      } else {
        outcome.complete(null);
      }
    } catch (Throwable failure) {
      outcome.completeExceptionally(failure);
    }
    return outcome;
  }
}
