package dev.redlock;

import java.time.Duration;
import java.util.List;

/**
 * Hears what a client does, for metrics and incident reports. Events come in order on one thread
 * that does no I/O or renewal, so a slow listener delays only other listeners. Re-entry makes no
 * event.
 *
 * <p>If 100,000 events are waiting for slow listeners, new events are dropped and a warning is
 * logged. The end of a lease is never dropped: each {@link #onAcquired} is followed by exactly one
 * {@link #onReleased} or {@link #onLost} when that lease ends. If the start of a lease was dropped,
 * its end is left out too.
 */
public interface LockListener {

  /**
   * A caller asks for a lock. Unlike the other methods, this one runs on the caller's thread, so
   * that it can see that thread's trace. It must not block.
   *
   * @return what hears how this wait ends
   */
  default WaitObserver onWaitStarted(List<String> names, LockMode mode) {
    return WaitObserver.NONE;
  }

  /** A caller got a lease after {@code waited}. */
  default void onAcquired(Lease lease, Duration waited) {}

  /** A caller gave up after {@code waited}, because the lock was busy. */
  default void onBusy(List<String> names, LockMode mode, Duration waited) {}

  /** A caller gave up after {@code waited}, because too few nodes answered or voted. */
  default void onUnavailable(
      List<String> names, LockMode mode, Duration waited, QuorumUnavailableException cause) {}

  /** A lease was released or detached while it was valid. */
  default void onReleased(Lease lease, Duration held) {}

  /** A renewal got no quorum. It is tried again while the lease is valid. */
  default void onRenewalFailed(Lease lease, QuorumUnavailableException cause) {}

  /** A lease was lost. */
  default void onLost(Lease lease, LossReason reason, Duration held) {}

  /** A node's state changed. */
  default void onNodeChanged(NodeStatus node) {}
}
