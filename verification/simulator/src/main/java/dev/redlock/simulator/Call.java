package dev.redlock.simulator;

import dev.redlock.LockMode;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Waiter;
import org.jspecify.annotations.Nullable;

/** One acquisition, as its caller sees it. Times are true times. */
final class Call {

  final Caller caller;
  final ClientProcess process;
  final LockSpec spec;
  final Limits limits;
  final long calledAt;

  @Nullable Waiter waiter;

  /** Since when its client has had waiters for this lock without a break. They share a ticket. */
  long queuedSince;

  /** Whether it stands in the nodes' queues itself, and not behind others of its client. */
  boolean queuesItself;

  Call(Caller caller, LockSpec spec, Limits limits, long calledAt) {
    this.caller = caller;
    this.process = caller.process;
    this.spec = spec;
    this.limits = limits;
    this.calledAt = calledAt;
  }

  /** Whether the two cannot both be served, leaving aside how many permits there are. */
  boolean excludes(Call other) {
    boolean share =
        spec.mode() != LockMode.EXCLUSIVE
            && spec.mode() == other.spec.mode()
            && spec.capacity() == other.spec.capacity();
    return !share && spec.names().stream().anyMatch(other.spec.names()::contains);
  }

  @Override
  public String toString() {
    return caller + "'s " + Describe.of(spec);
  }
}
