package dev.redlock.simulator;

import dev.redlock.NodeStatus;
import dev.redlock.internal.node.Wire;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Reply;
import dev.redlock.internal.script.Batch;
import dev.redlock.internal.script.Response;
import dev.redlock.testkit.standin.Server;
import java.util.ArrayList;
import java.util.List;

/** A client's two connections to one server: one for commands and one for wake-ups. */
final class Connection implements Wire {

  final Server server;

  private final World world;
  private final Route route;
  private final Pipe requests;
  private final Pipe replies;
  private final Pipe wakeUps;
  private boolean subscribed;
  private boolean closed;
  private boolean broken;

  Connection(World world, Route route, Server server) {
    this.world = world;
    this.route = route;
    this.server = server;
    this.requests = new Pipe(world, route::requestsHeldUntil);
    this.replies = new Pipe(world, route::repliesHeldUntil);
    this.wakeUps = new Pipe(world, route::repliesHeldUntil);
    route.node.connections.add(this);
    world.agenda.after(route.latency(), this::subscribe);
  }

  @Override
  public void send(Batch batch) {
    world.tally.count(Tally.Event.BATCHES);
    world.promises.sent(batch.ops());
    if (broken) {
      return;
    }
    List<List<byte[]>> commands = batch.commands(World.KEYS);
    List<Object> raw = new ArrayList<>(commands.size());
    long latency = route.latency();
    for (List<byte[]> command : commands) {
      requests.send(
          latency + world.nemesis.delay(),
          () -> {
            raw.add(route.node.execute(server, command));
            if (raw.size() == commands.size()) {
              answer(batch, Response.decode(batch, raw));
            }
            if (!batch.ops().isEmpty()) {
              world.nemesis.afterCommand(route);
            }
          });
    }
  }

  /** What was sent may still arrive, even behind what a newer connection sends. */
  @Override
  public void close() {
    if (!closed) {
      closed = true;
      replies.clear();
      wakeUps.clear();
      route.node.connections.remove(this);
      route.reconnect();
    }
  }

  /** Breaks the connection. Where a proxy did that, the requests past it still arrive. */
  void reset(boolean requestsArrive) {
    if (!requestsArrive) {
      requests.clear();
    }
    if (broken || closed) {
      return;
    }
    broken = true;
    replies.clear();
    toClient(
        replies,
        () -> {
          route.link.disconnected(this, new Health(NodeStatus.State.UNREACHABLE, "was reset"));
          close();
        });
  }

  void publish(String channel, String waiter) {
    if (subscribed
        && !broken
        && channel.equals(route.process.channel)
        && !world.nemesis.losesWakeUp()) {
      world.detail(() -> route.node + " wakes " + waiter);
      toClient(wakeUps, () -> route.process.client.wake(waiter));
    }
  }

  private void subscribe() {
    subscribed = true;
    toClient(wakeUps, route.process.client::wakeAll);
  }

  private void answer(Batch batch, Response response) {
    world.detail(() -> route.node + " to " + route.process + ": " + Words.of(batch, response));
    requireSoundScript(response);
    if (response instanceof Response.Report report) {
      world.service.executed(route.node, batch.ops(), report.replies());
    }
    if (!broken) {
      toClient(
          replies,
          () -> {
            route.hears(response);
            route.link.received(this, response);
          });
    }
  }

  private void toClient(Pipe pipe, Runnable step) {
    if (!closed) {
      pipe.send(route.latency() + world.nemesis.delay(), () -> route.process.step(step));
    }
  }

  /** The client takes an error in the Lua for a failing node, which would hide it. */
  private static void requireSoundScript(Response response) {
    if (response instanceof Response.Rejected rejected) {
      requireInjected(rejected.error().message());
    } else if (response instanceof Response.Report report) {
      if (!report.stateFailure().isEmpty()) {
        requireInjected(report.stateFailure());
      }
      for (Reply reply : report.replies()) {
        if (reply instanceof Reply.Failed failed
            && failed.cause().state() != NodeStatus.State.RESTART_WAIT) {
          requireInjected(failed.cause().detail());
        }
      }
    }
  }

  private static void requireInjected(String error) {
    if (!error.contains("NOSCRIPT") && !error.contains("OOM") && !error.contains("READONLY")) {
      throw new IllegalStateException("The script failed: " + error);
    }
  }
}
