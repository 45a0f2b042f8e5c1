package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import dev.redlock.simulator.Setup.Expectation;
import dev.redlock.testkit.standin.Keyspace;
import dev.redlock.testkit.standin.Server;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Makes a plan's faults happen. Commands and acquisitions set them off, rather than the clock, so
 * they fall where they hurt: inside a round, between a script and its INFO, or on a holder.
 */
final class FaultInjector implements Network {

  private static final long HOUR = 3_600_000 * MILLI;
  private static final List<String> SLOT_ERRORS =
      List.of("ASK 1 elsewhere:6379", "TRYAGAIN Multiple keys request", "CLUSTERDOWN It is down");

  private final RandomRun run;
  private final Plan plan;
  private final Dice dice;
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
      if (path.node == world().nodes.get(0) && dice.oneIn(plan.faultOdds)) {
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
      world().timeline.after(dice.between(0, plan.lease / 2), () -> splitUnder(holder));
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
    String target = apply(fault, path.process, path.node, span);
    if (!target.isEmpty()) {
      world().counts.count(fault);
      world().note(() -> "! " + Describe.of(fault) + ": " + target);
    }
  }

  /** Returns what was hit, or nothing if the fault cannot happen now. */
  private String apply(Fault fault, ClientProcess process, Node node, long span) {
    long until = world().now() + span;
    String lasting = " for " + Describe.millis(span);
    Host host = node.primary();
    return switch (fault) {
      case DELAY, LOST_WAKE_UP -> throw new AssertionError("These hit single messages");
      case SILENCE, CUT -> partition(fault, process, until) + lasting;
      case CLIENT_PAUSE -> on(process + lasting, () -> process.pause(span, false));
      case CLIENT_SUSPEND -> breakTiming(process + lasting, () -> process.pause(span, true));
      case CLIENT_CRASH -> replace(process, span, process::crash);
      case CLIENT_CLOSE -> replace(process, span, process::close);
      case CLIENT_WALL_CLOCK_JUMP ->
          on(process, () -> process.shiftWallClock(dice.pick(-1, 1) * dice.anyScale(HOUR)));
      case NODE_FREEZE -> on(node + lasting, () -> host.frozenUntil = until);
      case NODE_DEATH -> kill(node);
      case SCRIPT_FLUSH -> on(node, host.server::flushScripts);
      case OUT_OF_MEMORY -> on(node + lasting, () -> fill(host.server, until));
      case RESTART_EMPTY -> on(node, () -> node.restart(false, dice.anyScale(span)));
      case RESTART_FROM_SNAPSHOT -> on(node, () -> node.restart(true, dice.anyScale(span)));
      case FLUSH -> on(node, node::flush);
      case EVICTION -> evict(node);
      case FAILOVER -> failOver(node, dice.anyScale(span));
      case SPLIT_BRAIN -> splitBrain(process, node, span);
      case SLOT_MOVE -> refuseFor(node, dice.anyScale(span), () -> node.moveSlot(clockOffset()));
      case SLOT_REFUSAL -> refuseFor(node, dice.anyScale(span), () -> {});
      case TOTAL_LOSS -> on("all nodes", () -> world().nodes.forEach(this::wipe));
      case NODE_CLOCK_BACK ->
          on(node + " by " + Describe.millis(span / 2), () -> setBack(node, span / 2));
      case NODE_CLOCK_FORWARD ->
          oneOrAll(node, each -> each.clock.jump(span)) + " by " + Describe.millis(span);
      case NODE_CLOCK_LEAP -> on(node, () -> node.leap(HOUR));
      case NODE_CLOCK_BLIP ->
          oneOrAll(node, each -> each.blip(dice.oneIn(2) ? HOUR : plan.lease + MILLI));
      case NODE_CLOCK_RATE ->
          breakTiming(
              node + lasting, () -> node.clock.runAt(dice.pick(50, 103, 300) / 100.0, span));
      case BURST -> run.startBurst(process) ? process.toString() : "";
      case REVOCATION -> revoke();
    };
  }

  private static String on(Object target, Runnable fault) {
    fault.run();
    return target.toString();
  }

  private String breakTiming(String target, Runnable fault) {
    world().assumptions.breakTiming();
    return on(target, fault);
  }

  /** A bad time server steps every clock at once, which is the surest way to two holders. */
  private String oneOrAll(Node node, Consumer<Node> step) {
    List<Node> nodes = plan.raceOnLosingNode || dice.oneIn(3) ? List.of(node) : world().nodes;
    if (!plan.raceOnLosingNode) {
      // Waiters that sleep through the step would never notice the free lock.
      world().processes.forEach(process -> process.later(0, process.client::wakeAll));
    }
    return breakTiming(nodes.toString(), () -> nodes.forEach(step));
  }

  private String partition(Fault fault, ClientProcess process, long until) {
    int which = 1 + dice.below((1 << plan.nodes) - 1);
    int ways = fault == Fault.CUT ? 0 : dice.below(3);
    List<Node> nodes = new ArrayList<>();
    for (int i = 0; i < plan.nodes; i++) {
      if ((which >> i & 1) == 1) {
        NetworkPath path = process.paths.get(i);
        nodes.add(path.node);
        if (fault == Fault.CUT) {
          path.cut(until, dice.oneIn(2));
        } else {
          path.hold(ways != 1, ways != 2, until);
        }
      }
    }
    return process + List.of(" and ", " from ", " to ").get(ways) + nodes;
  }

  private String replace(ClientProcess process, long span, Runnable end) {
    if (!process.isRunning()) {
      return "";
    }
    run.startClient(dice.anyScale(span));
    return on(process, end);
  }

  private String kill(Node node) {
    long dead = world().nodes.stream().filter(Node::isDead).count();
    return dead < (plan.nodes - 1) / 2 ? on(node, node::die) : "";
  }

  private void fill(Server server, long until) {
    server.setOutOfMemory(true);
    world().timeline.at(until, () -> server.setOutOfMemory(false));
  }

  private String evict(Node node) {
    List<Keyspace.Key> keys = new ArrayList<>(node.liveKeys());
    keys.removeIf(
        key -> dice.oneIn(2) || (key.name().equals(World.STATE_KEY) && !plan.evictsState));
    keys.forEach(node::evict);
    return keys.isEmpty() ? "" : keys.stream().map(Describe::of).toList() + " on " + node;
  }

  private String failOver(Node node, long untilBack) {
    boolean back = node.failOver(clockOffset());
    if (!dice.oneIn(3)) {
      world().timeline.after(dice.anyScale(2 * plan.lease), node::demoteFormer);
    }
    if (back) {
      world().counts.count(Counts.Event.FAIL_BACKS);
      return node + ", back";
    }
    if (dice.oneIn(2)) {
      world()
          .timeline
          .after(
              untilBack,
              () -> {
                String target = failOver(node, 0);
                world().note(() -> "! failover: " + target);
              });
    }
    return node.toString();
  }

  /** One client stays with the old primary, and hears nothing from the watchers. */
  private String splitBrain(ClientProcess process, Node node, long span) {
    List<Node> nodes = dice.oneIn(2) ? List.of(node) : world().nodes;
    for (NetworkPath path : process.paths) {
      if (nodes.contains(path.node)) {
        path.cutOffWatchers(world().now() + 3 * span);
        failOver(path.node, 2 * span);
      }
    }
    return nodes + ", with " + process + " on the old side";
  }

  /** Either the holder stays with the old primaries, or it follows late while another stays. */
  private void splitUnder(ClientProcess holder) {
    boolean followsLate = dice.oneIn(3);
    long delay = followsLate ? dice.between(plan.lease / 2, plan.lease) : 0;
    ClientProcess stays = followsLate ? dice.pick(world().processes) : holder;
    long cutUntil = world().now() + delay + 4 * plan.lease;
    if (followsLate) {
      holder.paths.forEach(path -> path.cut(world().now() + delay, false));
    }
    Runnable split =
        () -> {
          world().counts.count(Fault.SPLIT_BRAIN);
          world().note(() -> "! split brain: all nodes, with " + stays + " on the old side");
          stays.paths.forEach(path -> path.cutOffWatchers(cutUntil));
          world().nodes.forEach(node -> node.failOver(clockOffset()));
        };
    world().timeline.after(delay - plan.lease / 10, split);
  }

  private String refuseFor(Node node, long span, Runnable then) {
    Host host = node.primary();
    if (!host.redirection.isEmpty()) {
      return "";
    }
    String error = dice.pick(SLOT_ERRORS);
    host.redirection = error;
    world()
        .timeline
        .after(
            span,
            () -> {
              if (host.redirection.equals(error)) {
                host.redirection = "";
                then.run();
              }
            });
    return node + " answers " + error + " for " + Describe.millis(span);
  }

  /** Another host's clock differs a little. */
  private long clockOffset() {
    return dice.pick(-1, 1) * dice.anyScale(Math.min(plan.lease / 4, 400 * MILLI));
  }

  private void wipe(Node node) {
    if (dice.oneIn(2)) {
      node.flush();
    } else {
      node.restart(false, 0);
    }
  }

  private void setBack(Node node, long by) {
    if (dice.oneIn(2)) {
      // Otherwise keys that had expired unnoticed come back.
      node.liveKeys();
    }
    node.clock.jump(-by);
  }

  private String revoke() {
    List<Lease> valid = world().safety.leases.stream().filter(Lease::isValid).toList();
    if (valid.isEmpty()) {
      return "";
    }
    Lease lease = dice.pick(valid);
    Caller operator = run.anyOperator();
    // The next renewal is the moment at which a forgotten revocation would show.
    Runnable evict =
        () -> {
          if (kinds.contains(Fault.EVICTION)) {
            lease.call.process.paths.forEach(path -> injectAfter(0, Fault.EVICTION, path));
          }
        };
    operator.process.later(0, () -> operator.revoke(lease, evict));
    return lease.toString();
  }
}
