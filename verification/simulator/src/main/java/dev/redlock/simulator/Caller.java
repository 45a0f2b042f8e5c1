package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import dev.redlock.LossReason;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Hold;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.Outcome;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.protocol.Waiter;
import java.util.List;

/** One thread of an application: it thinks, acquires, works and releases, over and over. */
final class Caller {

  private final World world;
  private final Plan plan;
  private final Dice dice;
  private final ClientProcess process;
  private String activity = "thinks";
  private boolean done;

  Caller(World world, ClientProcess process) {
    this.world = world;
    this.plan = world.plan;
    this.dice = world.dice;
    this.process = process;
  }

  void start(long delay) {
    activity = "thinks";
    process.later(delay + dice.anyScale(plan.longestThought), this::acquire);
  }

  boolean isDone() {
    return done || process.isCrashed();
  }

  private void acquire() {
    if (!process.isRunning() || !world.takeCall()) {
      done = true;
      return;
    }
    Call call = new Call(process, dice.pick(plan.claims), limits(), world.now());
    long wait = patience();
    activity = "waits for a lock";
    world.note(() -> process + " asks for " + Words.of(call.claim) + Words.of(call.limits, wait));
    world.service.called(call, wait);
    Waiter waiter = process.client.acquire(call.claim, call.limits, wait, o -> conclude(call, o));
    if (plan.impatient && dice.oneIn(5)) {
      process.later(dice.anyScale(plan.longestWork), () -> cancel(call, waiter));
    }
  }

  private long patience() {
    if (plan.storm) {
      return 0;
    }
    return plan.impatient
        ? dice.pick(List.of(0L, 1 + dice.anyScale(2 * plan.lease), Times.FOREVER))
        : Times.FOREVER;
  }

  private Limits limits() {
    if (!plan.usesLimits || dice.oneIn(3)) {
      return Limits.NONE;
    }
    long atMost = dice.oneIn(2) ? Times.FOREVER : dice.between(50 * MILLI, 2 * plan.lease);
    long atLeast = dice.oneIn(3) ? 0 : dice.between(MILLI, Math.min(atMost, 3 * plan.lease));
    return new Limits(atLeast, atMost);
  }

  private void cancel(Call call, Waiter waiter) {
    if (waiter.cancel()) {
      world.note(() -> call + " is cancelled");
      world.tally.count(Tally.Event.CANCELLATIONS);
      world.service.cancelled(call);
      start(0);
    }
  }

  private void conclude(Call call, Outcome outcome) {
    if (!(outcome instanceof Outcome.Acquired acquired)) {
      world.note(() -> call + " ends as " + outcome.getClass().getSimpleName());
      world.service.refused(call, outcome);
      start(0);
      return;
    }
    Lease lease = world.promises.acquired(call, acquired.hold());
    lease.hold.observe(observer(lease));
    activity = "works";
    long work = dice.oneIn(2) ? dice.between(0, plan.longestWork) : dice.anyScale(plan.longestWork);
    process.later(work, () -> afterWork(lease));
    world.nemesis.afterAcquisition(process);
  }

  private void afterWork(Lease lease) {
    if (!plan.usesLimits || !dice.oneIn(4)) {
      release(lease);
      return;
    }
    Limits limits = limits();
    activity = "changes its limits";
    world.note(() -> lease + " changes its limits" + Words.of(limits, Times.FOREVER));
    world.promises.changesLimits(lease, limits);
    lease.hold.changeLimits(
        limits, causes -> process.later(dice.anyScale(plan.longestWork), () -> release(lease)));
  }

  private void release(Lease lease) {
    activity = "releases";
    world.note(() -> lease + " is released");
    world.service.released(lease);
    boolean valid = lease.hold.release(() -> start(0));
    world.promises.released(lease, valid);
  }

  private Hold.Observer observer(Lease lease) {
    return new Hold.Observer() {
      @Override
      public void renewalFailed(List<Health> nodes) {
        world.note(() -> lease + " fails to renew");
      }

      @Override
      public void lost(LossReason loss) {
        world.note(() -> lease + " is lost: " + loss);
        world.promises.lost(lease);
        world.service.lost(lease, loss);
      }
    };
  }

  @Override
  public String toString() {
    return "a thread of " + process + " still " + activity;
  }
}
