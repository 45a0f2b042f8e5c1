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
   * The fencing token: positive, below 2^53, and above that of every earlier conflicting lease.
   * Check it where the data lives, since no lock stops a paused process from carrying on.
   */
  long token();

  /** The names that the lease covers, sorted. Only a multi-lock has more than one. */
  List<String> names();

  /** How the names are held. */
  LockMode mode();

  /** A permit's slot, from 0. Tokens order the holders of one slot only. Empty in other modes. */
  OptionalInt slot();

  /** Returns the size of the semaphore if this lease is a permit, and empty otherwise. */
  default OptionalInt permits() {
    return OptionalInt.empty();
  }

  /** Whether the lease holds now, by the local monotonic clock. Once false, always false. */
  boolean isValid();

  /** How long the lease holds if no further renewal succeeds. Zero once it has ended. */
  Duration remaining();

  /**
   * Completes on a loss, and never on a release. It fires a margin before validity ends, so ahead
   * of the next holder unless this process is paused.
   */
  CompletionStage<LossReason> whenLost();

  /** Why the lease was lost. Empty while it is valid, and after a release in time. */
  Optional<LossReason> lossReason();

  /**
   * Replaces the limits of {@link DistributedLock#holdAtLeast} and {@link
   * DistributedLock#holdAtMost}, counting both from now. For a {@link DistributedLock#holdFor}
   * lease, {@code atMost} is the new term. It blocks for one renewal.
   *
   * @param atLeast zero for none
   * @return false where the lease has ended
   * @throws QuorumUnavailableException where too few nodes recorded the new limits
   */
  boolean changeHoldLimits(Duration atLeast, Duration atMost);

  /**
   * Ends the lease, and returns once a quorum has let go or at the node timeout. It never throws,
   * and works on an interrupted thread. A second call only repeats the answer.
   *
   * @return true where the lease was valid to the end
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

  /** {@link #release()} without blocking. */
  CompletionStage<Boolean> releaseAsync();

  /**
   * Releases. A second call does nothing.
   *
   * @throws LeaseLostException where the lease had been lost, so that unprotected work never looks
   *     like success
   */
  @Override
  void close();
}
