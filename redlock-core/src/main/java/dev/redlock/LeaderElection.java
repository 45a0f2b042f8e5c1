package dev.redlock;

import java.util.Optional;

/** A candidate for leadership. It is thread-safe. */
public interface LeaderElection extends AutoCloseable {

  /** Returns the leader's lease if this candidate leads now. */
  Optional<Lease> lease();

  /** Returns whether this candidate leads now. */
  default boolean isLeader() {
    return lease().isPresent();
  }

  /**
   * Withdraws this candidate. If it leads, its listener is told with {@link LossReason#CLOSED}, and
   * then the lock is released.
   */
  @Override
  void close();
}
