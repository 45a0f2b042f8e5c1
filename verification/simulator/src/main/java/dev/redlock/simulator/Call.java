package dev.redlock.simulator;

import dev.redlock.LockMode;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;

/** One acquisition, as its caller sees it. Times are true times. */
final class Call {

  final ClientProcess process;
  final LockSpec claim;
  final Limits limits;
  final long calledAt;

  /** Since when its client has had waiters for this claim without a break. They share a ticket. */
  long lineSince;

  /** Whether it stands in the nodes' queues itself, and not behind others of its client. */
  boolean queuesItself;

  Call(ClientProcess process, LockSpec claim, Limits limits, long calledAt) {
    this.process = process;
    this.claim = claim;
    this.limits = limits;
    this.calledAt = calledAt;
  }

  /** Whether the two cannot both be served, leaving aside how many permits there are. */
  boolean excludes(Call other) {
    boolean share =
        claim.mode() != LockMode.EXCLUSIVE
            && claim.mode() == other.claim.mode()
            && claim.capacity() == other.claim.capacity();
    return !share && claim.names().stream().anyMatch(other.claim.names()::contains);
  }

  @Override
  public String toString() {
    return process + "'s " + Words.of(claim);
  }
}
