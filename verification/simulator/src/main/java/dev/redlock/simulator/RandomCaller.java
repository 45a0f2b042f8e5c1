package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.Times;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Drives a {@link Caller}: it thinks, acquires, works and lets go, over and over. */
final class RandomCaller {

  private final RandomRun run;
  private final Plan plan;
  private final Dice dice;
  private final Caller caller;
  private final ClientProcess process;
  private String activity = "thinks";
  private boolean done;

  RandomCaller(RandomRun run, Caller caller) {
    this.run = run;
    this.plan = run.plan;
    this.dice = run.dice;
    this.caller = caller;
    this.process = caller.process;
  }

  void start(long delay) {
    activity = "thinks";
    process.later(delay + dice.anyScale(plan.longestThought), this::acquire);
  }

  boolean isDone() {
    return done || process.isCrashed();
  }

  private void acquire() {
    if (!process.isRunning() || !run.takeCall()) {
      done = true;
      return;
    }
    activity = "waits for a lock";
    boolean fixedTerm = plan.usesLimits && dice.oneIn(3);
    Call call = caller.acquire(dice.pick(plan.specs), limits(fixedTerm), waitTime(), this::work);
    if (plan.impatient && dice.oneIn(5)) {
      process.later(
          dice.anyScale(plan.longestWork),
          () -> {
            if (caller.cancel(call)) {
              start(0);
            }
          });
    }
  }

  private long waitTime() {
    if (plan.raceOnLosingNode) {
      return 0;
    }
    return plan.impatient
        ? dice.pick(List.of(0L, 1 + dice.anyScale(2 * plan.lease), Times.FOREVER))
        : Times.FOREVER;
  }

  private Limits limits(boolean fixedTerm) {
    if (!fixedTerm && (!plan.usesLimits || dice.oneIn(3))) {
      return Limits.NONE;
    }
    long atMost =
        !fixedTerm && dice.oneIn(2) ? Times.FOREVER : dice.between(50 * MILLI, 3 * plan.lease);
    long atLeast = dice.oneIn(3) ? 0 : dice.between(MILLI, Math.min(atMost, 3 * plan.lease));
    return new Limits(atLeast, atMost, fixedTerm);
  }

  private void work(@Nullable Lease lease) {
    if (lease == null) {
      start(0);
      return;
    }
    activity = "works";
    long work =
        plan.splitsUnderHolders || dice.oneIn(2)
            ? dice.between(0, plan.longestWork)
            : dice.anyScale(plan.longestWork);
    process.later(work, () -> afterWork(lease));
    run.faults.afterAcquisition(process);
  }

  private void afterWork(Lease lease) {
    boolean fixedTerm = lease.call.limits.fixedTerm();
    // A lost lease gives no handle, so its holder releases it.
    if (fixedTerm && dice.oneIn(2) && lease.isValid()) {
      detach(lease);
    } else if (plan.usesLimits && dice.oneIn(4)) {
      activity = "changes its limits";
      caller.changeLimits(
          lease,
          limits(fixedTerm),
          () -> process.later(dice.anyScale(plan.longestWork), () -> release(lease)));
    } else {
      release(lease);
    }
  }

  private void detach(Lease lease) {
    caller.detach(lease);
    if (!dice.oneIn(3)) {
      Caller other = run.anyOperator();
      other.process.later(dice.anyScale(plan.lease), () -> other.releaseByHandle(lease, () -> {}));
    }
    start(0);
  }

  private void release(Lease lease) {
    activity = "releases";
    caller.release(lease, () -> start(0));
  }

  @Override
  public String toString() {
    return caller + " still " + activity;
  }
}
