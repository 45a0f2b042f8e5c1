package dev.redlock;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A lock of any kind. It is immutable, thread-safe and cheap to make, and it does no I/O until it
 * is acquired.
 *
 * <p>"Busy" and "cannot tell" are never confused. If too few nodes answer or vote, a call throws
 * {@link QuorumUnavailableException}. A waiting call goes on waiting through an outage, and throws
 * only if its wait ends in one. However short the wait is, an attempt that has begun may run to its
 * end, which silent nodes can delay by the node timeout.
 *
 * <p>The methods named {@code acquire} give a lease that belongs to no thread, and they are not
 * reentrant. {@link #withLock}, {@link #withLockAsync}, their {@code try} forms and {@link
 * #asJavaLock} are reentrant, across all lock objects of one client. A call that would wait for its
 * own thread gets an {@link IllegalStateException}.
 */
public interface DistributedLock {

  /**
   * Acquires without waiting. Returns empty if somebody holds the lock or is first in its queue.
   */
  Optional<Lease> tryAcquire();

  /** Waits up to {@code wait}. Returns empty if the lock stayed busy. */
  Optional<Lease> tryAcquire(Duration wait) throws InterruptedException;

  /** Waits without limit. */
  Lease acquire() throws InterruptedException;

  /**
   * Waits up to {@code wait}.
   *
   * @throws LockTimeoutException if the lock stayed busy; the message names the holder
   */
  Lease acquire(Duration wait) throws InterruptedException;

  /**
   * Like {@link #acquire(Duration)}, without blocking. If you cancel the future or complete it
   * before the lease arrives, nothing stays held. After that you must release the lease on every
   * path, so prefer {@link #withLockAsync}. Continuations run on the client's callback threads.
   */
  CompletableFuture<Lease> acquireAsync(Duration wait);

  /**
   * Runs {@code body} under the lock and returns its result. If the lease is lost, the thread is
   * interrupted, and a body that returns ends in {@link LeaseLostException}. If the body throws,
   * the caller sees that exception, with the loss as a suppressed exception.
   *
   * @throws LockTimeoutException if the lock stayed busy
   */
  <T extends @Nullable Object, E extends Exception> T withLock(Duration wait, Body<T, E> body)
      throws E, InterruptedException;

  /** {@link #withLock(Duration, Body)} for a block that returns nothing. */
  @SuppressWarnings("FunctionalInterfaceClash") // Body is the subtype, so calls are not ambiguous.
  default <E extends Exception> void withLock(Duration wait, Action<E> body)
      throws E, InterruptedException {
    withLock(wait, returningTrue(body));
  }

  /**
   * {@link #withLock(Duration, Body)} without waiting. Returns empty if the lock was busy and the
   * body was skipped, or if the body returned null.
   */
  <T, E extends Exception> Optional<T> tryWithLock(Body<? extends @Nullable T, E> body) throws E;

  /** {@link #tryWithLock(Body)} for a block that returns nothing. Returns true if it ran. */
  @SuppressWarnings("FunctionalInterfaceClash") // Body is the subtype, so calls are not ambiguous.
  default <E extends Exception> boolean tryWithLock(Action<E> body) throws E {
    return tryWithLock(returningTrue(body)).isPresent();
  }

  /**
   * Holds the lock from the call of {@code body} until its stage completes, and blocks no thread.
   * The result completes like that stage, after the release. The body runs on a callback thread of
   * the client, or on the calling thread if the lock can be entered at once.
   *
   * <p>If you cancel the result, or complete it in another way, the wait for the lock ends. Once
   * the body has started, that has no effect on the lock, because it would not stop the work.
   *
   * <p>The result fails with {@link LockTimeoutException} if the lock stayed busy. It fails with
   * {@link LeaseLostException} as soon as the lease is lost, even if the work is still running.
   *
   * <p>Calls that the body itself makes re-enter the lock. A stage carries no context, so later
   * stages on other threads do not re-enter: they wait like any other caller.
   */
  <T extends @Nullable Object> CompletableFuture<T> withLockAsync(
      Duration wait, Function<? super Lease, ? extends CompletionStage<T>> body);

  /**
   * {@link #withLockAsync} without waiting. The result is empty if the lock was busy and the body
   * was skipped, or if the stage gave null.
   */
  <T> CompletableFuture<Optional<T>> tryWithLockAsync(
      Function<? super Lease, ? extends CompletionStage<? extends @Nullable T>> body);

  /**
   * This lock, with leases whose validity ends {@code limit} after acquisition at the latest. The
   * lock is then free, whether it was released or not. The limit is from 10 ms to 100 years.
   */
  DistributedLock holdAtMost(Duration limit);

  /**
   * This lock, which stays taken for {@code time} after acquisition even if its holder releases
   * early or crashes, so that a scheduled job runs once. This adds no validity. Once the holder has
   * gone, nodes that lose their data forget it. The time is at most 100 years.
   */
  DistributedLock holdAtLeast(Duration time);

  /**
   * This lock with a fixed term. It stays taken until it is released or the term ends, even if this
   * process dies, closes its client or is cut off. The lease is still renewed, and can still be
   * lost; it ends with the term at the latest. The term takes the place of a {@link #holdAtMost},
   * and the later of the two calls sets its length. From 10 ms to 100 years.
   */
  DistributedLock holdFor(Duration term);

  /**
   * This lock, with waiting calls that give up in a long outage. Once no quorum has been reachable
   * for {@code time}, a waiting call throws {@link QuorumUnavailableException}, and a new call
   * throws it at once. A node in its restart wait counts as reachable.
   */
  DistributedLock failAfterOutage(Duration time);

  /** This lock as a reentrant {@link java.util.concurrent.locks.Lock}, owned by a thread. */
  JavaLock asJavaLock();

  private static <E extends Exception> Body<Boolean, E> returningTrue(Action<E> action) {
    return lease -> {
      action.run(lease);
      return true;
    };
  }

  /** Work under a lock that returns nothing. Write it as a block: {@code lease -> { save(); }}. */
  @FunctionalInterface
  interface Action<E extends Exception> {
    /** Does the work. */
    void run(Lease lease) throws E;
  }

  /** Work under a lock that returns a value. */
  @FunctionalInterface
  interface Body<T extends @Nullable Object, E extends Exception> extends Action<E> {
    /** Does the work. */
    T apply(Lease lease) throws E;

    @Override
    default void run(Lease lease) throws E {
      apply(lease);
    }
  }
}
