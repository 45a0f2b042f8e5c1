package dev.redlock.reactor;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import dev.redlock.internal.client.Arguments;
import dev.redlock.reactor.internal.LockedFlux;
import dev.redlock.reactor.internal.LockedFlux.OnCancel;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Runs a {@link Mono} or a {@link Flux} under a lock, and blocks no thread.
 *
 * <pre>
 * ReactorLocks.withLock(redlock.lock("order:1001"), wait, lease -&gt; orders.ship(lease.token()))
 * </pre>
 *
 * <p>Each subscription acquires the lock, calls the body, and subscribes to the publisher that the
 * body returns. The lock is released when that publisher ends. The subscriber gets the last signal,
 * and the value of a {@code Mono}, after the release. If the lease is lost, the publisher is
 * cancelled and the subscriber gets {@link dev.redlock.LeaseLostException}.
 *
 * <p>If the subscriber cancels, a {@code Flux} is cancelled at once. A {@code Mono} that has
 * started gets 5 seconds to end under the lock, because a cancellation does not stop a request that
 * it has sent. It is cancelled after that time.
 *
 * <p>The body's publisher finds the lease in its context, under the key {@code Lease.class}. Calls
 * of this class inside that publisher re-enter the lock, one at a time.
 */
public final class ReactorLocks {

  private ReactorLocks() {}

  /** Waits up to {@code wait}, and fails with {@link LockTimeoutException} if the lock is busy. */
  public static <T> Mono<T> withLock(
      DistributedLock lock, Duration wait, Function<? super Lease, ? extends Mono<T>> body) {
    return ReactorLocks.<T>locked(lock, wait, OnCancel.LET_FINISH, body, Flux::error)
        .singleOrEmpty();
  }

  /** Does not wait. If the lock is busy, the body is skipped and the result is empty. */
  public static <T> Mono<T> tryWithLock(
      DistributedLock lock, Function<? super Lease, ? extends Mono<T>> body) {
    return ReactorLocks.<T>locked(lock, Duration.ZERO, OnCancel.LET_FINISH, body, _ -> Flux.empty())
        .singleOrEmpty();
  }

  /** {@link #withLock} for any number of values. */
  public static <T> Flux<T> withLockMany(
      DistributedLock lock, Duration wait, Function<? super Lease, ? extends Publisher<T>> body) {
    return locked(lock, wait, OnCancel.STOP, body, Flux::error);
  }

  /** {@link #tryWithLock} for any number of values. */
  public static <T> Flux<T> tryWithLockMany(
      DistributedLock lock, Function<? super Lease, ? extends Publisher<T>> body) {
    return locked(lock, Duration.ZERO, OnCancel.STOP, body, _ -> Flux.empty());
  }

  /**
   * The lease of the innermost lock that the subscriber is inside. Do not release it. If there is
   * none, the result fails with {@link IllegalStateException}.
   */
  public static Mono<Lease> currentLease() {
    return Mono.deferContextual(context ->
        context.hasKey(Lease.class)
            ? Mono.just(context.get(Lease.class))
            : Mono.error(
                new IllegalStateException(
                    "This subscription is inside no lock. Only the publisher that a locked body"
                        + " returns has the lease, and not the operators that follow it")));
  }

  private static <T> Flux<T> locked(
      DistributedLock lock,
      Duration wait,
      OnCancel onCancel,
      Function<? super Lease, ? extends Publisher<T>> body,
      Function<LockTimeoutException, Publisher<T>> onBusy) {
    Objects.requireNonNull(lock, "lock");
    Objects.requireNonNull(body, "body");
    Arguments.wait(wait);
    return LockedFlux.of(lock, wait, onCancel, (lease, _) -> body.apply(lease), onBusy);
  }
}
