package dev.redlock.simulator;

import dev.redlock.simulator.Setup.Expectation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Decides when a plan's faults happen. Commands and acquisitions set them off, rather than the
 * clock, so they fall where they hurt: inside a round, between a script and its INFO, or on a
 * holder.
 */
final class FaultInjector implements Network {

  private final RandomRun run;
  private final Plan plan;
  private final Dice dice;
  private final Failovers failovers;
  private final FaultEffects effects;
  private final List<Fault> kinds;
  private final boolean delays;
  private final boolean losesWakeUps;
  private final Map<NetworkPath, Long> usualLatency = new HashMap<>();
  private int budget;
  private long pausedUntil;

  FaultInjector(RandomRun run, Plan plan, Dice dice) {
    this.run = run;
    this.plan = plan;
    this.dice = dice;
    this.failovers = new Failovers(run, plan, dice);
    this.effects = new FaultEffects(run, plan, dice, failovers, this::evictUnder);
    this.kinds = new ArrayList<>(plan.faults);
    this.delays = kinds.removeIf(Fault.DELAY::equals);
    this.losesWakeUps = kinds.removeIf(Fault.LOST_WAKE_UP::equals);
    this.budget =
        kinds.isEmpty() || plan.raceOnLosingNode || plan.splitsUnderHolders ? 0 : plan.faultBudget;
  }

  @Override
  public long latency(NetworkPath path) {
    long usual = usualLatency.computeIfAbsent(path, key -> dice.between(0, plan.latency / 2));
    return usual + dice.between(1, plan.latency / 2);
  }

  @Override
  public long delay() {
    if (!delays || !run.allowsFaults() || !dice.oneIn(plan.faultOdds)) {
      return 0;
    }
    world().counts.count(Fault.DELAY);
    return dice.anyScale(plan.longestDelay * (dice.oneIn(8) ? 8 : 1));
  }

  @Override
  public boolean losesWakeUp() {
    boolean lost = losesWakeUps && run.allowsFaults() && dice.oneIn(2);
    if (lost) {
      world().counts.count(Fault.LOST_WAKE_UP);
    }
    return lost;
  }

  @Override
  public void afterCommand(NetworkPath path) {
    if (plan.raceOnLosingNode) {
      if (path.node == world().nodes.getFirst() && dice.oneIn(plan.faultOdds)) {
        inject(dice.pick(kinds), path);
      }
      return;
    }
    if (budget > 0 && dice.oneIn(12)) {
      path.node.save();
    }
    if (budget > 0 && dice.oneIn(plan.faultOdds * plan.nodes)) {
      budget--;
      if (dice.oneIn(2)) {
        inject(dice.pick(kinds), path);
      } else {
        injectAfter(dice.anyScale(8 * plan.latency), dice.pick(kinds), path);
      }
    }
  }

  void afterAcquisition(ClientProcess holder) {
    if (plan.splitsUnderHolders && !dice.oneIn(4)) {
      world().timeline.after(dice.between(0, plan.lease / 2), () -> failovers.splitUnder(holder));
    }
    while (budget > 0 && dice.oneIn(3)) {
      budget--;
      injectAfter(dice.anyScale(plan.lease), dice.pick(kinds), dice.pick(holder.paths));
    }
  }

  private World world() {
    return run.world;
  }

  private void injectAfter(long delay, Fault fault, NetworkPath path) {
    world().timeline.after(delay, () -> inject(fault, path));
  }

  private void inject(Fault fault, NetworkPath path) {
    if (!run.allowsFaults() || world().now() < pausedUntil) {
      return;
    }
    long span = dice.oneIn(2) ? dice.between(0, 2 * plan.lease) : dice.anyScale(2 * plan.lease);
    if (plan.expectation == Expectation.LEASES_SURVIVE
        && (fault != Fault.EVICTION || plan.evictsState)) {
      // The node is back in time for the shortest lease, and the next outage leaves room to renew.
      span /= 60;
      pausedUntil = world().now() + plan.lease / 2;
    }
    String target = effects.apply(fault, path.process, path.node, span);
    if (!target.isEmpty()) {
      world().counts.count(fault);
      world().note(() -> "! " + Describe.of(fault) + ": " + target);
    }
  }

  /** The next renewal is the moment at which a forgotten revocation would show. */
  private void evictUnder(Lease revoked) {
    if (kinds.contains(Fault.EVICTION)) {
      revoked.call.process.paths.forEach(path -> injectAfter(0, Fault.EVICTION, path));
    }
  }
}
