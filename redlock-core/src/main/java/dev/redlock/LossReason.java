package dev.redlock;

/** Why a lease ended without a release. */
public enum LossReason {
  /** No quorum renewed it in time, though this process was running. */
  QUORUM_UNAVAILABLE,
  /** This process stood still (garbage collection, swap, a stop signal) and missed its renewal. */
  PROCESS_PAUSED,
  /** A majority of the nodes shows another owner. */
  TAKEN_OVER,
  /** An operator revoked it. */
  REVOKED,
  /** It reached its {@code holdAtMost}. */
  HOLD_LIMIT,
  /** Its client or its leader election was closed, or its thread ended without unlocking. */
  CLOSED,
  /** Its client failed inside, for example by running out of memory, and had to start afresh. */
  CLIENT_FAILED
}
