package dev.redlock.simulator;

import dev.redlock.LockMode;
import dev.redlock.internal.protocol.Hold;

/** What is remembered of a lease, for the whole run. Times are true times unless they say so. */
final class Lease {

  final Call call;
  final Hold hold;

  /** When its caller had called and its grant had left the client. */
  final long askedAt;

  final long acquiredAt;

  /** The end of its validity as last seen, on its client's clock. */
  long end;

  /** When validity must have ended, on its client's clock. */
  long limit;

  /** Until when its "hold at least" keeps others out for sure. */
  long keptUntil;

  /** Until when its fixed term keeps others out for sure, or 0 once it has been released. */
  long termUntil;

  /** When its handle says that its "hold at least" ends. */
  long handleKeepsUntil;

  /** When its release has freed the lock at the latest, if the network is sound. */
  long goneBy = Timeline.NEVER;

  /** When a quorum had recorded its revocation, on its client's clock. */
  long revokedAt = Timeline.NEVER;

  /** Until when that record lasts for sure. */
  long revokedUntil;

  /** Whether its limit was raised with too little validity left for a renewal to come back. */
  boolean prolongedTooLate;

  boolean over;
  boolean toldOfLoss;

  Lease(Call call, Hold hold, long askedAt, long acquiredAt) {
    this.call = call;
    this.hold = hold;
    this.askedAt = askedAt;
    this.acquiredAt = acquiredAt;
  }

  /** Asks the production code. A crash is a pause that never ends, so it changes nothing here. */
  boolean isValid() {
    return !over && hold.remaining() > 0;
  }

  boolean sharesSemaphoreWith(Lease other) {
    return call.spec.mode() == LockMode.PERMIT && call.spec.equals(other.call.spec);
  }

  boolean conflictsWith(Lease other) {
    return call.excludes(other.call)
        || (sharesSemaphoreWith(other) && hold.holder().slot() == other.hold.holder().slot());
  }

  @Override
  public String toString() {
    int slot = hold.holder().slot();
    return call
        + (slot < 0 ? "" : ", slot " + slot + ",")
        + " with "
        + Describe.token(hold.token());
  }
}
