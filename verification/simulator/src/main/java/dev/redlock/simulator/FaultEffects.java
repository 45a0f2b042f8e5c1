package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import dev.redlock.testkit.standin.Keyspace;
import dev.redlock.testkit.standin.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Does what each fault does to the clients, the nodes and the network. */
final class FaultEffects {

  private static final long HOUR = 3_600_000 * MILLI;

  private final RandomRun run;
  private final Plan plan;
  private final Dice dice;
  private final Failovers failovers;
  private final Consumer<Lease> afterRevocation;

  FaultEffects(
      RandomRun run, Plan plan, Dice dice, Failovers failovers, Consumer<Lease> afterRevocation) {
    this.run = run;
    this.plan = plan;
    this.dice = dice;
    this.failovers = failovers;
    this.afterRevocation = afterRevocation;
  }

  /** Returns what was hit, or nothing if the fault cannot happen now. */
  String apply(Fault fault, ClientProcess process, Node node, long span) {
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
      case FAILOVER -> failovers.failOver(node, dice.anyScale(span));
      case SPLIT_BRAIN -> failovers.splitBrain(process, node, span);
      case SLOT_MOVE -> failovers.moveSlot(node, dice.anyScale(span));
      case SLOT_REFUSAL -> failovers.refuseFor(node, dice.anyScale(span), () -> {});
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

  private World world() {
    return run.world;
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
    operator.process.later(0, () -> operator.revoke(lease, () -> afterRevocation.accept(lease)));
    return lease.toString();
  }
}
