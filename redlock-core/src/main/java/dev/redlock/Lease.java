package dev.redlock;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletionStage;

/**
 * One hold of a lock. It is thread-safe, belongs to no thread, and is renewed in the background
 * until it is released or lost.
 */
public interface Lease extends AutoCloseable {

  /**
   * Returns the fencing token. It is positive, below 2^53, and higher than the token of every
   * earlier lease that conflicts with this one. Have your database check it, because no lock can
   * stop a paused process from carrying on.
   */
  long token();

  /** Returns the names that the lease covers, sorted. Only a multi-lock has more than one. */
  List<String> names();

  /** Returns how the names are held. */
  LockMode mode();

  /**
   * Returns a permit's slot, counted from 0, and empty for other leases. Tokens put only the
   * holders of one slot in order.
   */
  OptionalInt slot();

  /** Returns the size of the semaphore if this lease is a permit, and empty otherwise. */
  default OptionalInt permits() {
    return OptionalInt.empty();
  }

  /**
   * Returns whether the lease holds now, by this process's monotonic clock. It never blocks. Once
   * it has returned false, or any thread has called {@link #release} or {@link #releaseAsync}, it
   * always returns false.
   */
  boolean isValid();

  /** Returns how long the lease holds if no further renewal succeeds, or zero if it has ended. */
  Duration remaining();

  /**
   * Returns a stage that completes if the lease is lost, and never after a release in time. It
   * completes shortly before the validity ends. So the holder hears of the loss before another can
   * get the lock, unless this process is paused. This method never blocks.
   */
  CompletionStage<LossReason> whenLost();

  /**
   * Returns why the lease was lost. Returns empty while it is valid, and after a release in time.
   * It never blocks.
   */
  Optional<LossReason> lossReason();

  /**
   * Replaces the limits of {@link DistributedLock#holdAtLeast} and {@link
   * DistributedLock#holdAtMost}, counting both from now. For a {@link DistributedLock#holdFor}
   * lease, {@code atMost} is the new term. It blocks for one renewal.
   *
   * @param atLeast zero for none
   * @return false if the lease has ended
   * @throws QuorumUnavailableException if too few nodes recorded the new limits
   */
  boolean changeHoldLimits(Duration atLeast, Duration atMost);

  /**
   * Ends the lease. It returns once a quorum has let go or a waiter of this client has taken over,
   * and at the latest after the node timeout. It never throws, and it works on an interrupted
   * thread. A second call only repeats the answer.
   *
   * @return true if the lease was valid to the end
   */
  boolean release();

  /**
   * Ends a {@link DistributedLock#holdFor} lease here, and leaves the lock taken until its term
   * ends or somebody passes the returned handle to {@link Redlock#release}. Releasing or closing
   * this lease afterwards frees nothing.
   *
   * @throws IllegalStateException if the lease has no fixed term, or was released
   * @throws LeaseLostException if the lease was lost
   */
  default String detach() {
    throw new IllegalStateException(this + " has no fixed term; acquire it with holdFor(term)");
  }

  /** Like {@link #release()}, but never blocks. The lease is invalid when this method returns. */
  CompletionStage<Boolean> releaseAsync();

  /**
   * Releases the lease. A second call does nothing.
   *
   * @throws LeaseLostException if the lease had been lost, so that unprotected work never looks
   *     like success
   */
  @Override
  void close();
}
