package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import dev.redlock.NodeStatus;
import dev.redlock.internal.node.Endorsement;
import dev.redlock.internal.node.NodeLink;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.script.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The network between one client and one node. It also does the transport's job: it keeps the two
 * connected, and asks the node's watchers which server acts as the node.
 */
final class NetworkPath {

  private static final long WATCH_INTERVAL = 1000 * MILLI;

  /** As in the transport, only a connection that lasted this long is replaced without a pause. */
  private static final long STABLE_CONNECTION = 100 * MILLI;

  final ClientProcess process;
  final Node node;
  final NodeLink link;

  private final World world;
  private final List<Pipe> pipes = new ArrayList<>();
  private @Nullable Connection connection;
  private @Nullable Endorsement lastWord;
  private long requestsHeldUntil;
  private long repliesHeldUntil;
  private long cutUntil;
  private long watchersCutUntil;
  private long connectedAt;
  private long pause;
  private boolean hasHeardNode;

  NetworkPath(World world, ClientProcess process, Node node, NodeLink link) {
    this.world = world;
    this.process = process;
    this.node = node;
    this.link = link;
  }

  void start() {
    reconnect();
    if (world.setup.isWatched()) {
      process.later(WATCH_INTERVAL, this::watch);
    }
  }

  long latency() {
    return world.network.latency(this) + world.network.delay();
  }

  Pipe pipeTo(Host host) {
    return pipe(() -> Math.max(requestsHeldUntil, frozenUntil(host)));
  }

  Pipe pipeToClient() {
    return pipe(() -> Math.max(repliesHeldUntil, process.pausedUntil()));
  }

  /** Holds messages back. They arrive afterwards. */
  void hold(boolean requests, boolean replies, long until) {
    requestsHeldUntil = Math.max(requestsHeldUntil, requests ? until : 0);
    repliesHeldUntil = Math.max(repliesHeldUntil, replies ? until : 0);
  }

  /** Resets the connection, and refuses new ones. */
  void cut(long until, boolean requestsArrive) {
    cutUntil = Math.max(cutUntil, until);
    if (connection != null) {
      connection.reset(requestsArrive);
    }
  }

  void cutOffWatchers(long until) {
    watchersCutUntil = Math.max(watchersCutUntil, until);
  }

  /** Ends every fault on this path now. */
  void heal() {
    requestsHeldUntil = 0;
    repliesHeldUntil = 0;
    cutUntil = 0;
    watchersCutUntil = 0;
    List.copyOf(pipes).forEach(Pipe::resume);
  }

  void hears(Response response) {
    if (!hasHeardNode && response instanceof Response.Report) {
      hasHeardNode = true;
      if (node.hasLeapt()) {
        world.assumptions.breakTiming();
      }
    }
  }

  void reconnect() {
    if (connection != null && world.now() - connectedAt >= STABLE_CONNECTION) {
      pause = 0;
    }
    connection = null;
    askWatchers();
    process.later(world.dice.between(pause / 2, pause) + 3 * world.setup.latency(), this::connect);
    pause = Math.min(2 * pause + 10 * MILLI, Math.max(process.nodeTimeout / 2, 50 * MILLI));
  }

  /** Like the transport, it goes by the watchers' last word, which may be out of date. */
  private void connect() {
    long now = world.now();
    Endorsement word = lastWord;
    Host host = word == null ? node.primary() : node.hostAt(word.server());
    if (now < cutUntil || now < host.downUntil || (word == null && world.setup.isWatched())) {
      fail("cannot be reached");
    } else if (now < Math.max(requestsHeldUntil, repliesHeldUntil) || now < frozenUntil(host)) {
      process.later(process.nodeTimeout, () -> fail("does not answer"));
    } else {
      connectedAt = now;
      Connection opened = new Connection(world, this, host);
      connection = opened;
      link.connected(opened, host.server.runId());
      if (word != null) {
        link.endorsed(opened, word);
      }
    }
  }

  private void watch() {
    process.later(WATCH_INTERVAL, this::watch);
    askWatchers();
  }

  /** Their word is true at some moment between the question and the answer. */
  private void askWatchers() {
    if (!world.setup.isWatched() || world.now() < watchersCutUntil) {
      return;
    }
    long askedAt = process.nanos();
    world.timeline.after(
        latency(),
        () -> {
          Endorsement word = new Endorsement(node.primary().address, node.epoch(), askedAt);
          process.later(latency(), () -> follow(word));
        });
  }

  private void follow(Endorsement word) {
    if (lastWord != null && word.askedAt() < lastWord.askedAt()) {
      return;
    }
    lastWord = word;
    Connection current = connection;
    if (current != null && current.host.address.equals(word.server())) {
      link.endorsed(current, word);
    } else if (current != null) {
      current.drop("has been replaced by another server");
    }
  }

  private long frozenUntil(Host host) {
    return node.isDead() ? Timeline.NEVER : host.frozenUntil;
  }

  private Pipe pipe(LongSupplier heldUntil) {
    Pipe pipe = new Pipe(world, heldUntil);
    pipes.add(pipe);
    return pipe;
  }

  private void fail(String why) {
    link.unreachable(new Health(NodeStatus.State.UNREACHABLE, why));
    reconnect();
  }
}
