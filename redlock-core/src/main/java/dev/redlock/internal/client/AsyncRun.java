package dev.redlock.internal.client;

import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LockTimeoutException;
import dev.redlock.internal.protocol.LockSpec;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code withLockAsync}. Once the body has started, only the end of its stage leaves
 * the lock. Nothing that the caller does with the result can free the lock early, or keep it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends up in the result.
final class AsyncRun<T extends @Nullable Object> {
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final Reentry reentry;
  private final LockSpec spec;
  private final Function<? super Lease, ? extends CompletionStage<T>> body;
  private final @Nullable T ifBusy;
  private @Nullable Runnable onLoss;

  /** If {@code ifBusy} is null, a busy lock fails the result. */
  AsyncRun(
      Reentry reentry,
      LockSpec spec,
      Function<? super Lease, ? extends CompletionStage<T>> body,
      @Nullable T ifBusy) {
    this.reentry = reentry;
    this.spec = spec;
    this.body = body;
    this.ifBusy = ifBusy;
  }

  CompletableFuture<T> start(long wait, Supplier<Acquisition> acquisition) {
    try {
      Entry entry = reentry.reenter(spec, null);
      Scope scope = Scope.current();
      if (entry == null) {
        acquire(acquisition.get(), scope);
      } else if (entry.turn == null) {
        run(entry, scope);
      } else {
        awaitTurn(entry, wait, scope);
      }
    } catch (RuntimeException e) {
      result.completeExceptionally(e);
    }
    return result;
  }

  private void acquire(Acquisition acquisition, Scope scope) {
    CompletableFuture<Lease> acquired = acquisition.async();
    result.whenComplete((value, failure) -> acquired.cancel(false));
    acquired
        .thenAccept(lease -> run(reentry.enter(spec, (DefaultLease) lease, null), scope))
        .exceptionally(failure -> {
          notEntered(unwrap(failure));
          return null;
        });
  }

  private void awaitTurn(Entry entry, long wait, Scope scope) {
    CompletableFuture<Boolean> turn = entry.turnWithin(wait);
    result.whenComplete((value, failure) -> turn.complete(false));
    // On another thread, or a long queue of quick bodies would overflow the stack.
    turn.thenAcceptAsync(
        hasTurn -> {
          if (hasTurn) {
            run(entry, scope);
          } else {
            entry.leaveQuietly();
            notEntered(entry.timeout(wait));
          }
        },
        reentry.engine.continuations);
  }

  private void notEntered(Throwable failure) {
    if (ifBusy != null && failure instanceof LockTimeoutException) {
      result.complete(ifBusy);
    } else {
      result.completeExceptionally(failure);
    }
  }

  private void run(Entry entry, Scope scope) {
    SharedLease shared = entry.shared;
    try {
      shared.requireValid();
      onLoss = () -> shared.engine.losses.execute(() -> finish(shared.lease, null, null));
      shared.addLossAction(onLoss);
      requireStage(scope.with(entry).call(() -> body.apply(shared.lease)))
          .whenComplete((value, failure) -> leave(entry, value, failure));
    } catch (Throwable failure) {
      leave(entry, null, failure);
    }
  }

  private void leave(Entry entry, @Nullable T value, @Nullable Throwable failure) {
    Lease lease = entry.shared.lease;
    if (onLoss != null) {
      entry.shared.removeLossAction(onLoss);
    }
    if (entry.leave()) {
      lease.releaseAsync().whenComplete((_, _) -> finish(lease, value, failure));
    } else {
      finish(lease, value, failure);
    }
  }

  private void finish(Lease lease, @Nullable T value, @Nullable Throwable failure) {
    Throwable thrown = failure == null ? null : unwrap(failure);
    LeaseLostException loss =
        lease.lossReason().map(reason -> new LeaseLostException(lease, reason)).orElse(null);
    if (thrown == null) {
      thrown = loss;
    } else if (loss != null && !(thrown instanceof LeaseLostException)) {
      thrown.addSuppressed(loss);
    }
    if (thrown == null) {
      result.complete(value);
    } else {
      result.completeExceptionally(thrown);
    }
  }

  static <S> S requireStage(@Nullable S stage) {
    return Objects.requireNonNull(stage, "The body returned null instead of a stage");
  }

  static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? cause : failure;
  }
}
