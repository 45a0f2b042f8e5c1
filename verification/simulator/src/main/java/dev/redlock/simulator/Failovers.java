package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import java.util.List;

/** The faults that move a node to another host: failovers, split brains and moves of a slot. */
final class Failovers {

  private static final List<String> SLOT_ERRORS =
      List.of("ASK 1 elsewhere:6379", "TRYAGAIN Multiple keys request", "CLUSTERDOWN It is down");

  private final RandomRun run;
  private final Plan plan;
  private final Dice dice;

  Failovers(RandomRun run, Plan plan, Dice dice) {
    this.run = run;
    this.plan = plan;
    this.dice = dice;
  }

  String failOver(Node node, long untilBack) {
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
  String splitBrain(ClientProcess process, Node node, long span) {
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
  void splitUnder(ClientProcess holder) {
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

  String moveSlot(Node node, long span) {
    return refuseFor(node, span, () -> node.moveSlot(clockOffset()));
  }

  String refuseFor(Node node, long span, Runnable then) {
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

  private World world() {
    return run.world;
  }
}
