package dev.redlock;

/**
 * Hears when a candidate starts and stops leading. Its methods run on the client's threads. They
 * may block, which holds up neither other elections nor other callbacks.
 */
public interface LeaderListener {

  /**
   * This candidate leads. Start the leader's work, or do it here. To step down and stand again,
   * release the lease. Throwing an exception does the same.
   */
  void onElected(Lease lease);

  /**
   * The term is over: stop the leader's work. It comes after {@link #onElected} has returned; a
   * thread that is still in there is interrupted. The candidate stands again when this returns.
   */
  void onLost(Lease lease, LossReason reason);
}
