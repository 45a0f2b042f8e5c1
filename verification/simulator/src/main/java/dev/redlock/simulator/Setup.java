package dev.redlock.simulator;

import dev.redlock.internal.protocol.Times;

/**
 * What a {@link World} must know in advance. Times are in nanoseconds.
 *
 * @param lease the longest lease time of any client, and the least maxLeaseTime
 * @param latency the most that a message takes without a fault
 */
record Setup(int nodes, Deployment deployment, long lease, long latency, Expectation expectation) {

  /** Who says which server acts as a node. */
  enum Deployment {
    /** Nobody: the node is an address, and a server that was replaced stops taking writes. */
    PLAIN,
    SENTINEL,
    CLUSTER
  }

  /** What is promised beyond safety, which depends on the faults that will happen. */
  enum Expectation {
    SAFETY_ONLY,
    /** Nodes lose data, but are back in time, so no lease may be lost. */
    LEASES_SURVIVE,
    /** Nothing fails, so waiters are also served in order and promptly. */
    FULL_SERVICE
  }

  boolean isWatched() {
    return deployment != Deployment.PLAIN;
  }

  long restartWait() {
    return Times.restartWaitMillis(lease) * Times.MILLI;
  }
}
