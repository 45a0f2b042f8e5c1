package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import dev.redlock.LossReason;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Hold;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Outcome;
import dev.redlock.internal.protocol.Times;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One thread of an application. It makes the calls that the public API makes, and reports them to
 * the checks and the trace. Call its methods only inside a step of its process.
 */
final class Caller {

  final ClientProcess process;

  private final World world;
  private final String name;

  Caller(World world, ClientProcess process, String name) {
    this.world = world;
    this.process = process;
    this.name = name;
  }

  /** {@code then} gets the lease, or null if the call ends without one. */
  Call acquire(LockSpec spec, Limits limits, long wait, Consumer<@Nullable Lease> then) {
    Call call = new Call(this, spec, limits, world.now());
    world.note(() -> this + " calls for " + Describe.of(spec) + Describe.of(limits, wait));
    world.service.called(call, wait);
    call.waiter =
        process.client.acquire(spec, limits, wait, outcome -> then.accept(conclude(call, outcome)));
    return call;
  }

  /** Returns false if the call had already ended. */
  boolean cancel(Call call) {
    if (call.waiter == null || !call.waiter.cancel()) {
      return false;
    }
    world.note(() -> call + " is cancelled");
    world.counts.count(Counts.Event.CANCELLATIONS);
    world.service.cancelled(call);
    return true;
  }

  void changeLimits(Lease lease, Limits limits, Runnable done) {
    world.note(() -> lease + " gets new limits" + Describe.of(limits, Times.FOREVER));
    world.safety.changesLimits(lease, limits);
    lease.hold.changeLimits(limits, causes -> done.run());
  }

  void release(Lease lease, Runnable done) {
    world.note(() -> says("releases", lease));
    world.service.released(lease);
    lease.termUntil = 0;
    world.safety.ended(lease, lease.hold.release(done));
  }

  void detach(Lease lease) {
    world.note(() -> says("detaches", lease));
    world.counts.count(Counts.Event.DETACHED_LEASES);
    lease.handleKeepsUntil = world.now() + lease.hold.atLeastLeft();
    world.service.detached(lease);
    world.safety.ended(lease, lease.hold.detach());
  }

  /** Does what {@code Redlock.release(handle)} does, if the two processes' wall clocks agree. */
  void releaseByHandle(Lease lease, Runnable done) {
    world.note(() -> this + " uses the handle of " + lease);
    world.counts.count(Counts.Event.RELEASES_BY_HANDLE);
    long keep = Math.max(0, lease.handleKeepsUntil - world.now()) / MILLI;
    long ttl = Math.max(keep, process.group.restartWaitMillis());
    lease.termUntil = 0;
    lease.keptUntil = Math.min(lease.keptUntil, world.now() + SafetyChecks.surely(keep * MILLI));
    world.service.releasedByHandle(lease, keep * MILLI);
    process.client.askAll(new Op.Revoke(lease.hold.holder(), ttl), round -> {});
    process.client.askAll(new Op.Release(lease.hold.holder(), keep, ""), round -> done.run());
  }

  /** Does what {@code RedlockAdmin.revoke} does. {@code recorded} runs if a quorum answers. */
  void revoke(Lease lease, Runnable recorded) {
    long sentAt = world.now();
    lease.keptUntil = 0;
    lease.termUntil = 0;
    process.client.askAll(
        new Op.Revoke(lease.hold.holder(), process.group.restartWaitMillis()),
        round -> {
          if (round.answers() > world.nodes.size() / 2) {
            world.safety.revoked(lease, sentAt);
            recorded.run();
          }
        });
  }

  private @Nullable Lease conclude(Call call, Outcome outcome) {
    if (!(outcome instanceof Outcome.Acquired acquired)) {
      world.note(() -> this + " does not get " + Describe.of(call.spec) + Describe.of(outcome));
      world.service.refused(call, outcome);
      return null;
    }
    Lease lease = world.safety.acquired(call, acquired.hold());
    lease.hold.observe(
        new Hold.Observer() {
          @Override
          public void renewalFailed(List<Health> nodes) {
            world.note(() -> says("fails to renew", lease));
          }

          @Override
          public void lost(LossReason loss) {
            world.note(() -> name + " loses " + Describe.of(call.spec) + ": " + Describe.of(loss));
            world.safety.lost(lease);
            world.service.lost(lease, loss);
          }
        });
    return lease;
  }

  String says(String verb, Lease lease) {
    return "%s %s %s (%s, valid for %s)"
        .formatted(
            name,
            verb,
            Describe.of(lease.call.spec),
            Describe.token(lease.hold.token()),
            Describe.millis(lease.hold.remaining()));
  }

  @Override
  public String toString() {
    return name;
  }
}
