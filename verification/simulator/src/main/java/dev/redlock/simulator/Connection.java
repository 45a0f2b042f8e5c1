package dev.redlock.simulator;

import dev.redlock.NodeStatus;
import dev.redlock.internal.node.Wire;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Reply;
import dev.redlock.internal.script.Batch;
import dev.redlock.internal.script.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A client's two connections to one server: one for commands and one for wake-ups. */
final class Connection implements Wire {

  private static final Pattern INJECTED_ERRORS =
      Pattern.compile("NOSCRIPT|OOM|READONLY|MOVED|ASK|TRYAGAIN|CLUSTERDOWN");

  final Host host;

  private final World world;
  private final NetworkPath path;
  private final Pipe requests;
  private final Pipe replies;
  private final Pipe wakeUps;
  private boolean subscribed;
  private boolean closed;
  private boolean broken;

  Connection(World world, NetworkPath path, Host host) {
    this.world = world;
    this.path = path;
    this.host = host;
    this.requests = path.pipeTo(host);
    this.replies = path.pipeToClient();
    this.wakeUps = path.pipeToClient();
    path.node.connections.add(this);
    world.timeline.after(path.latency(), this::subscribe);
  }

  @Override
  public void send(Batch batch) {
    world.counts.count(Counts.Event.BATCHES);
    world.safety.sent(batch.ops());
    if (broken) {
      return;
    }
    List<List<byte[]>> commands = batch.commands(World.KEYS);
    List<Object> raw = new ArrayList<>(commands.size());
    long latency = world.network.latency(path);
    for (List<byte[]> command : commands) {
      requests.send(
          latency + world.network.delay(),
          () -> {
            raw.add(path.node.execute(host, command));
            if (raw.size() == 1) {
              host.workOn(batch.ops().size(), world.now());
            }
            if (raw.size() == commands.size()) {
              answer(batch, Response.decode(batch, raw));
            }
            if (!batch.ops().isEmpty()) {
              world.network.afterCommand(path);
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
      path.node.connections.remove(this);
      path.reconnect();
    }
  }

  /** Breaks the connection. If a proxy did that, the requests past it still arrive. */
  void reset(boolean requestsArrive) {
    if (!requestsArrive) {
      requests.clear();
    }
    if (broken || closed) {
      return;
    }
    broken = true;
    replies.clear();
    toClient(replies, () -> drop("was reset"));
  }

  /** The client's transport gives this connection up. */
  void drop(String why) {
    path.link.disconnected(this, new Health(NodeStatus.State.UNREACHABLE, why));
    close();
  }

  void publish(String channel, String waiter) {
    if (subscribed
        && !broken
        && channel.equals(path.process.channel)
        && !world.network.losesWakeUp()) {
      world.detail(() -> path.node + " wakes " + path.process + " (" + waiter + ')');
      toClient(wakeUps, () -> path.process.client.wake(waiter));
    }
  }

  private void subscribe() {
    subscribed = true;
    toClient(wakeUps, path.process.client::wakeAll);
  }

  private void answer(Batch batch, Response response) {
    if (world.tracesMessages()) {
      trace(batch.ops(), response);
    }
    requireSoundScript(response);
    if (response instanceof Response.Report report) {
      world.service.executed(path.node, batch.ops(), report.replies());
    }
    if (!broken) {
      toClient(
          replies,
          () -> {
            path.hears(response);
            path.link.received(this, response);
          });
    }
  }

  private void trace(List<Op> ops, Response response) {
    for (int i = 0; i < ops.size(); i++) {
      String exchange =
          response instanceof Response.Report report
              ? Describe.of(ops.get(i), report.replies().get(i))
              : Describe.of(ops.get(i)) + ": error (" + response + ')';
      world.detail(() -> path.process + " asks " + path.node + " to " + exchange);
    }
  }

  private void toClient(Pipe pipe, Runnable step) {
    if (!closed) {
      pipe.send(path.latency(), () -> path.process.step(step));
    }
  }

  /** The client takes an error in the Lua for a failing node, which would hide it. */
  private static void requireSoundScript(Response response) {
    if (response instanceof Response.Rejected rejected) {
      requireInjected(rejected.error().message());
    } else if (response instanceof Response.Report report) {
      if (!report.writeError().isEmpty()) {
        requireInjected(report.writeError());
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
    if (!INJECTED_ERRORS.matcher(error).find()) {
      throw new IllegalStateException("The script failed: " + error);
    }
  }
}
