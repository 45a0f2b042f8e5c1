package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Reply;
import dev.redlock.testkit.standin.Keyspace;
import dev.redlock.testkit.standin.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Makes the plan's faults happen. They are set off by commands and acquisitions rather than by the
 * clock, so they fall where they hurt: inside a round, between a script and its INFO, on a holder.
 */
final class Nemesis {

  private static final long HOUR = 3_600_000 * MILLI;

  private final World world;
  private final Plan plan;
  private final Dice dice;
  private final List<Fault> strikes;
  private final boolean delays;
  private final boolean losesWakeUps;
  private int budget;

  Nemesis(World world, Plan plan, Dice dice) {
    this.world = world;
    this.plan = plan;
    this.dice = dice;
    this.strikes = new ArrayList<>(plan.faults);
    this.delays = strikes.removeIf(Fault.DELAY::equals);
    this.losesWakeUps = strikes.removeIf(Fault.LOST_WAKE_UP::equals);
    this.budget = strikes.isEmpty() || plan.storm ? 0 : plan.faultBudget;
  }

  /** What a message takes beyond its usual latency. */
  long delay() {
    if (!delays || !world.allowsFaults() || !dice.oneIn(plan.faultOdds)) {
      return 0;
    }
    world.tally.count(Fault.DELAY);
    return dice.anyScale(plan.longestDelay * (dice.oneIn(8) ? 8 : 1));
  }

  boolean losesWakeUp() {
    boolean lost = losesWakeUps && world.allowsFaults() && dice.oneIn(2);
    if (lost) {
      world.tally.count(Fault.LOST_WAKE_UP);
    }
    return lost;
  }

  void afterCommand(Route route) {
    if (plan.storm) {
      if (route.node == world.nodes.get(0) && dice.oneIn(plan.faultOdds)) {
        strike(route);
      }
      return;
    }
    if (budget > 0 && dice.oneIn(12)) {
      route.node.save();
    }
    if (budget > 0 && dice.oneIn(plan.faultOdds * plan.nodes)) {
      budget--;
      if (dice.oneIn(2)) {
        strike(route);
      } else {
        world.agenda.after(dice.anyScale(8 * plan.latency), () -> strike(route));
      }
    }
  }

  void afterAcquisition(ClientProcess holder) {
    while (budget > 0 && dice.oneIn(3)) {
      budget--;
      world.agenda.after(dice.anyScale(plan.lease), () -> strike(dice.pick(holder.routes)));
    }
  }

  private void strike(Route route) {
    strike(dice.pick(strikes), route);
  }

  private void afterRevocation(Fault loss, Lease lease) {
    world.agenda.after(0, () -> strike(loss, dice.pick(lease.call.process.routes)));
  }

  private void strike(Fault fault, Route route) {
    if (!world.allowsFaults()) {
      return;
    }
    long span = dice.oneIn(2) ? dice.between(0, 2 * plan.lease) : dice.anyScale(2 * plan.lease);
    String target = apply(fault, route.process, route.node, span);
    if (!target.isEmpty()) {
      world.tally.count(fault);
      world.note(() -> "! " + Words.of(fault) + ": " + target);
      if (Fault.DATA_LOSS.contains(fault)) {
        world.assumptions.loseData();
      }
    }
  }

  /** Returns what was hit, or nothing where the fault cannot happen now. */
  private String apply(Fault fault, ClientProcess process, Node node, long span) {
    long until = world.now() + span;
    String lasting = " for " + Words.millis(span);
    return switch (fault) {
      case DELAY, LOST_WAKE_UP -> throw new AssertionError("These hit single messages");
      case SILENCE, CUT -> partition(fault, process, until) + lasting;
      case CLIENT_PAUSE -> on(process + lasting, () -> process.pause(span, false));
      case CLIENT_SUSPEND -> untimely(process + lasting, () -> process.pause(span, true));
      case CLIENT_CRASH -> replace(process, span, process::crash);
      case CLIENT_CLOSE -> replace(process, span, process::close);
      case CLIENT_WALL_CLOCK_JUMP ->
          on(process, () -> process.shiftWallClock(dice.pick(-1, 1) * dice.anyScale(HOUR)));
      case NODE_FREEZE -> on(node + lasting, () -> node.freeze(until));
      case NODE_DEATH -> kill(node);
      case SCRIPT_FLUSH -> on(node, node.primary()::flushScripts);
      case OUT_OF_MEMORY -> on(node + lasting, () -> fill(node.primary(), until));
      case RESTART_EMPTY -> on(node, () -> node.restart(false, dice.anyScale(span)));
      case RESTART_FROM_SNAPSHOT -> on(node, () -> node.restart(true, dice.anyScale(span)));
      case FLUSH -> on(node, node.primary()::flushAll);
      case EVICTION -> evict(node);
      case FAILOVER -> failOver(node, dice.anyScale(span));
      case TOTAL_LOSS -> on("all nodes", () -> world.nodes.forEach(this::wipe));
      case NODE_CLOCK_BACK ->
          on(node + " by " + Words.millis(span / 2), () -> setBack(node, span / 2));
      case NODE_CLOCK_FORWARD ->
          oneOrAll(node, each -> each.clock.jump(span)) + " by " + Words.millis(span);
      case NODE_CLOCK_LEAP -> on(node, () -> leap(node));
      case NODE_CLOCK_BLIP -> oneOrAll(node, this::blip);
      case NODE_CLOCK_RATE ->
          untimely(node + lasting, () -> node.clock.runAt(dice.pick(50, 103, 300) / 100.0, span));
      case REVOCATION -> revoke();
    };
  }

  private static String on(Object target, Runnable fault) {
    fault.run();
    return target.toString();
  }

  private String untimely(String target, Runnable fault) {
    world.assumptions.breakTiming();
    return on(target, fault);
  }

  /** A bad time server steps every clock at once, which is the surest way to two holders. */
  private String oneOrAll(Node node, Consumer<Node> step) {
    List<Node> nodes = plan.storm || dice.oneIn(3) ? List.of(node) : world.nodes;
    if (!plan.storm) {
      // Waiters that sleep through the step would never notice the free lock.
      world.processes.forEach(process -> process.later(0, process.client::wakeAll));
    }
    return untimely(nodes.toString(), () -> nodes.forEach(step));
  }

  private String partition(Fault fault, ClientProcess process, long until) {
    int which = 1 + dice.below((1 << plan.nodes) - 1);
    int ways = fault == Fault.CUT ? 0 : dice.below(3);
    List<Node> nodes = new ArrayList<>();
    for (int i = 0; i < plan.nodes; i++) {
      if ((which >> i & 1) == 1) {
        Route route = process.routes.get(i);
        nodes.add(route.node);
        if (fault == Fault.CUT) {
          route.cut(until);
        } else {
          route.silence(ways != 1, ways != 2, until);
        }
      }
    }
    return process + List.of(" and ", " from ", " to ").get(ways) + nodes;
  }

  private String replace(ClientProcess process, long span, Runnable end) {
    if (!process.isRunning()) {
      return "";
    }
    world.startClient(dice.anyScale(span));
    return on(process, end);
  }

  private String kill(Node node) {
    long dead = world.nodes.stream().filter(Node::isDead).count();
    return dead < (plan.nodes - 1) / 2 ? on(node, () -> node.freeze(Agenda.NEVER)) : "";
  }

  private void fill(Server server, long until) {
    server.setOutOfMemory(true);
    world.agenda.at(until, () -> server.setOutOfMemory(false));
  }

  private String evict(Node node) {
    List<Keyspace.Key> keys = node.liveKeys();
    if (keys.isEmpty()) {
      return "";
    }
    Keyspace.Key key = dice.pick(keys);
    node.primary().evict(key);
    return Words.of(key) + " on " + node;
  }

  private String failOver(Node node, long untilBack) {
    if (node.failOver()) {
      world.tally.count(Tally.Event.FAIL_BACKS);
      return node + ", back";
    }
    if (dice.oneIn(2)) {
      world.agenda.after(
          untilBack,
          () -> {
            String target = failOver(node, 0);
            world.note(() -> "! failover: " + target);
          });
    }
    return node.toString();
  }

  private void wipe(Node node) {
    if (dice.oneIn(2)) {
      node.primary().flushAll();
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

  private void leap(Node node) {
    world.assumptions.leap();
    node.leap(HOUR);
  }

  private void blip(Node node) {
    long by = dice.oneIn(2) ? HOUR : plan.lease + MILLI;
    node.clock.jump(by);
    node.liveKeys();
    node.clock.jump(-by);
  }

  private String revoke() {
    List<Lease> valid = world.promises.leases.stream().filter(Lease::isValid).toList();
    if (valid.isEmpty()) {
      return "";
    }
    Lease lease = dice.pick(valid);
    lease.keptUntil = 0;
    ClientProcess operator = dice.pick(world.processes);
    long sentAt = world.now();
    Op op = new Op.Revoke(lease.hold.holder(), operator.deployment.restartWaitMillis());
    operator.later(
        0,
        () ->
            operator.client.askAll(
                op,
                round -> {
                  if (round.answers() > plan.nodes / 2) {
                    world.promises.revoked(lease, sentAt);
                    // The next renewal is the moment at which a forgotten revocation would show.
                    strikes.stream()
                        .filter(Fault.DATA_LOSS::contains)
                        .forEach(loss -> afterRevocation(loss, lease));
                  }
                }));
    return lease.toString();
  }
}
