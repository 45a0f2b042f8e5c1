package dev.redlock.simulator;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.redlock.internal.script.Batch;
import dev.redlock.internal.script.ServerError;
import dev.redlock.simulator.Setup.Deployment;
import dev.redlock.testkit.standin.Keyspace;
import dev.redlock.testkit.standin.Server;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One vote, and the servers that come and go behind it. It also stands for the node's watchers (the
 * Sentinels, or the other members of a Cluster), who name {@link #primary} under {@link #epoch}.
 */
final class Node {

  private static final String MOVED = "MOVED 1 elsewhere:6379";

  final Clock clock;
  final List<Connection> connections = new ArrayList<>();

  private final World world;
  private final String name;
  private final Map<String, Host> hostsByAddress = new HashMap<>();
  private Host primary;

  /** The primary before the last failover. It takes writes until it is demoted. */
  private @Nullable Host former;

  /** The shard that had the slot before the last move. */
  private @Nullable Host otherShard;

  /** What a restart or a promotion would find. */
  private Keyspace snapshot = new Keyspace();

  private long epoch;
  private boolean dead;
  private boolean leapt;
  private int servers;

  Node(World world, String name, Clock clock) {
    this.world = world;
    this.name = name;
    this.clock = clock;
    this.primary = newHost(0);
  }

  Host primary() {
    return primary;
  }

  Host hostAt(String address) {
    return Objects.requireNonNull(hostsByAddress.get(address));
  }

  long epoch() {
    return epoch;
  }

  boolean isDead() {
    return dead;
  }

  boolean hasLeapt() {
    return leapt;
  }

  /** A request that was on its way to a server which has since ended changes nothing that lasts. */
  Object execute(Host host, List<byte[]> command) {
    if (!host.redirection.isEmpty()
        && new String(command.getFirst(), ISO_8859_1).startsWith("EVAL")) {
      return new ServerError(host.redirection);
    }
    long now = clock.read() + host.clockOffset;
    world.assumptions.nodeShows(now);
    return Replies.execute(
        host.server,
        command,
        now / 1000,
        (channel, message) -> {
          for (Connection connection : connections) {
            if (connection.host == host) {
              connection.publish(channel, message);
            }
          }
        });
  }

  long nowMillis() {
    return (clock.read() + primary.clockOffset) / 1_000_000;
  }

  List<Keyspace.Key> liveKeys() {
    return primary.server.keys().sweep(nowMillis());
  }

  void save() {
    snapshot = primary.server.keys().copy();
  }

  void die() {
    dead = true;
  }

  /** The clock jumps so far forward that every client which knew the node must notice. */
  void leap(long by) {
    world.assumptions.leap();
    leapt = true;
    clock.jump(by);
  }

  /** The clock jumps forward and back unseen. In between, keys expire and records are swept. */
  void blip(long by) {
    world.assumptions.breakTiming();
    clock.jump(by);
    liveKeys();
    List<byte[]> sweep =
        new Batch(List.of(), 0, "", false, true, true).commands(World.KEYS).getFirst();
    primary.server.execute(sweep, nowMillis() * 1000, (channel, message) -> {});
    clock.jump(-by);
  }

  void flush() {
    world.assumptions.loseData();
    primary.server.flushAll();
  }

  void evict(Keyspace.Key key) {
    if (key.name().equals(World.STATE_KEY)) {
      world.assumptions.loseData();
    } else {
      world.assumptions.evict();
    }
    primary.server.evict(key);
  }

  void restart(boolean fromSnapshot, long downtime) {
    world.assumptions.loseData();
    for (Connection connection : List.copyOf(connections)) {
      if (connection.host == primary) {
        connection.reset(false);
      }
    }
    Keyspace keys = fromSnapshot ? snapshot.copy() : new Keyspace();
    primary = new Host(primary.address, newServer(keys), primary.clockOffset);
    hostsByAddress.put(primary.address, primary);
    primary.downUntil = world.now() + downtime;
  }

  /**
   * Promotes a replica that has only the snapshot. The old primary keeps its clients, and takes
   * writes until {@link #demoteFormer}. Returns true if the node went back to the former server.
   */
  boolean failOver(long clockOffset) {
    world.assumptions.loseData();
    Deployment deployment = world.setup.deployment();
    if (deployment != Deployment.SENTINEL) {
      demoteFormer();
    }
    boolean back = former != null;
    Host next = former == null ? newHost(clockOffset) : former;
    // A primary that was never demoted goes on with its own data and its own replication id.
    if (!back || next.server.isReplica()) {
      next.server.promote(snapshot.copy());
      next.redirection = "";
    } else {
      world.counts.count(Counts.Event.RETURNS_TO_AN_UNDEMOTED_PRIMARY);
    }
    former = primary;
    primary = next;
    epoch += deployment == Deployment.SENTINEL ? 1 : 0;
    if (deployment == Deployment.PLAIN) {
      demoteFormer();
    }
    return back;
  }

  void demoteFormer() {
    if (former != null && !former.server.isReplica()) {
      former.server.replicate(primary.server);
      former.redirection = world.setup.deployment() == Deployment.CLUSTER ? MOVED : "";
    }
  }

  /** The slot, with all its keys, goes to another shard, or back to the one that had it. */
  void moveSlot(long clockOffset) {
    world.assumptions.changeClock();
    Host next = otherShard == null ? newHost(clockOffset) : otherShard;
    next.server.importKeys(primary.server);
    next.redirection = "";
    primary.redirection = MOVED;
    otherShard = primary;
    primary = next;
  }

  private Host newHost(long clockOffset) {
    Server server = newServer(new Keyspace());
    Host host = new Host(server.runId(), server, clockOffset);
    hostsByAddress.put(host.address, host);
    return host;
  }

  private Server newServer(Keyspace keys) {
    return new Server(name + 's' + servers++, keys).strict();
  }

  @Override
  public String toString() {
    return name;
  }
}
