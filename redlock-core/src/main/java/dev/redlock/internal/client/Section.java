package dev.redlock.internal.client;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code withLockAsync} for work that is not a stage, such as a subscription or a
 * coroutine. Its user waits for {@link #entered}, does the work, and calls {@link #end} in every
 * case.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure ends up in one of the futures.
public final class Section {

  /** The lease of a section, and the scope in which its work runs. */
  public record Inside(Lease lease, Scope scope) {}

  private final CompletableFuture<Inside> entered = new CompletableFuture<>();
  private final CompletableFuture<Boolean> done = new CompletableFuture<>();
  private final WorkCounter work = new WorkCounter(() -> done.complete(true));
  private final AtomicBoolean ended = new AtomicBoolean();
  private final CompletableFuture<Boolean> result;

  /** Begins to acquire {@code lock}, or re-enters it if {@code scope} is inside. */
  public Section(DistributedLock lock, Duration wait, Scope scope) {
    result = scope.call(() -> lock.withLockAsync(wait, this::begin));
    whenOver(failure -> {
      if (failure != null) {
        entered.completeExceptionally(failure);
      }
    });
  }

  /** Fails if the lock was not acquired. */
  public CompletableFuture<Inside> entered() {
    return entered;
  }

  /** Work that may go on after {@link #end} counts itself here, and so keeps the lock. */
  public WorkCounter work() {
    return work;
  }

  /**
   * Calls {@code action} with null after the release. If the lease is lost, it calls it at once
   * with the failure, and so it does if the lock was not acquired.
   */
  public void whenOver(Consumer<@Nullable Throwable> action) {
    result.whenComplete(
        (value, failure) -> action.accept(failure == null ? null : AsyncRun.unwrap(failure)));
  }

  /** Stops the wait, or reports that the work has ended. Only the first call counts. */
  public void end() {
    if (ended.compareAndSet(false, true)) {
      entered.cancel(false);
      if (entered.isCancelled()) {
        result.cancel(false);
      }
      work.end();
    }
  }

  private CompletableFuture<Boolean> begin(Lease lease) {
    Inside inside = new Inside(lease, Scope.carried());
    // What runs from here includes code that is outside the lock, such as a subscriber.
    Scope.EMPTY.call(() -> entered.complete(inside));
    return done;
  }
}
