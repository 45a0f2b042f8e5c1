package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import dev.redlock.NodeStatus;
import dev.redlock.internal.node.NodeLink;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.script.Response;
import org.jspecify.annotations.Nullable;

/** The network between one client and one node, and the loop that keeps them connected. */
final class Route {

  final ClientProcess process;
  final Node node;
  final NodeLink link;

  private final World world;
  private final long usualLatency;
  private @Nullable Connection connection;
  private long requestsSilentUntil;
  private long repliesSilentUntil;
  private long cutUntil;
  private long pause;
  private boolean acquainted;

  Route(World world, ClientProcess process, Node node, NodeLink link) {
    this.world = world;
    this.process = process;
    this.node = node;
    this.link = link;
    this.usualLatency = world.dice.between(0, world.plan.latency / 2);
  }

  long latency() {
    return usualLatency + world.dice.between(1, world.plan.latency / 2);
  }

  long requestsHeldUntil() {
    return Math.max(requestsSilentUntil, node.frozenUntil());
  }

  long repliesHeldUntil() {
    return Math.max(repliesSilentUntil, process.pausedUntil());
  }

  void silence(boolean requests, boolean replies, long until) {
    requestsSilentUntil = Math.max(requestsSilentUntil, requests ? until : 0);
    repliesSilentUntil = Math.max(repliesSilentUntil, replies ? until : 0);
  }

  void cut(long until) {
    cutUntil = Math.max(cutUntil, until);
    if (connection != null) {
      connection.reset(world.dice.oneIn(2));
    }
  }

  void hears(Response response) {
    if (!acquainted && response instanceof Response.Report) {
      acquainted = true;
      if (node.hasLeapt()) {
        world.assumptions.breakTiming();
      }
    }
  }

  void reconnect() {
    connection = null;
    process.later(world.dice.between(pause / 2, pause) + 2 * latency(), this::connect);
    pause = Math.min(2 * pause + 10 * MILLI, Math.max(process.nodeTimeout / 2, 50 * MILLI));
  }

  private void connect() {
    long now = world.now();
    if (now < cutUntil || node.isDown()) {
      fail("refuses connections");
    } else if (now < requestsHeldUntil() || now < repliesSilentUntil) {
      process.later(process.nodeTimeout, () -> fail("does not answer"));
    } else {
      pause = 0;
      connection = new Connection(world, this, node.primary());
      link.connected(connection, node.primary().runId());
    }
  }

  private void fail(String why) {
    link.unreachable(new Health(NodeStatus.State.UNREACHABLE, why));
    reconnect();
  }
}
