package dev.redlock;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A lock of any kind: immutable, thread-safe, cheap to make, with no I/O until it is acquired.
 *
 * <p>"Busy" and "cannot tell" are never confused. Where too few nodes answer or vote, a call throws
 * {@link QuorumUnavailableException}; a waiting call rides out an outage and throws that only where
 * its wait ends in one. However short the wait, the first attempt runs to its end, which silent
 * nodes can delay by the node timeout.
 *
 * <p>{@code acquire} and {@code tryAcquire} give a lease that belongs to no thread, and are not
 * reentrant. {@link #withLock}, {@link #tryWithLock} and {@link #asJavaLock} are owned by a thread
 * and reentrant, across all lock objects of one client. A call that would wait for its own thread
 * gets an {@link IllegalStateException}.
 */
public interface DistributedLock {

  /** Acquires without waiting. Empty only where somebody else holds it or is ahead in the queue. */
  Optional<Lease> tryAcquire();

  /** Waits up to {@code wait}. Empty where the lock stayed busy. */
  Optional<Lease> tryAcquire(Duration wait) throws InterruptedException;

  /** Waits without limit. */
  Lease acquire() throws InterruptedException;

  /**
   * Waits up to {@code wait}.
   *
   * @throws LockTimeoutException where the lock stayed busy; it names the holder
   */
  Lease acquire(Duration wait) throws InterruptedException;

  /**
   * {@link #acquire(Duration)} without blocking. Cancelling the future, or completing it in any
   * other way, leaves nothing held. Continuations run on the client's callback threads.
   */
  CompletableFuture<Lease> acquireAsync(Duration wait);

  /**
   * Runs {@code body} under the lock and returns its result. On a loss the thread is interrupted
   * and the call ends in {@link LeaseLostException}; where the body throws, the caller sees the
   * body's exception, with the loss as suppressed.
   *
   * @throws LockTimeoutException where the lock stayed busy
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
   * {@link #withLock(Duration, Body)} without waiting. Empty where the lock was busy and the body
   * was skipped, or where the body returned null.
   */
  <T, E extends Exception> Optional<T> tryWithLock(Body<? extends @Nullable T, E> body) throws E;

  /** {@link #tryWithLock(Body)} for a block that returns nothing. True where it ran. */
  @SuppressWarnings("FunctionalInterfaceClash") // Body is the subtype, so calls are not ambiguous.
  default <E extends Exception> boolean tryWithLock(Action<E> body) throws E {
    return tryWithLock(returningTrue(body)).isPresent();
  }

  /**
   * This lock, with leases whose validity ends {@code limit} after acquisition at the latest. The
   * lock then frees, released or not. From 10 ms to 100 years.
   */
  DistributedLock holdAtMost(Duration limit);

  /**
   * This lock, staying taken for {@code time} after acquisition even where its holder releases
   * early or crashes, so that a scheduled job runs once. It adds no validity, and nodes that lose
   * their data forget it. Up to 100 years.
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
   * This lock, with waiting calls that do not ride out a long outage. Once no quorum has been
   * reachable for {@code time}, a waiting call throws {@link QuorumUnavailableException}, and a new
   * call throws it at once. A node in its restart wait counts as reachable.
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
