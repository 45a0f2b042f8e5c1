package dev.redlock.simulator;

import dev.redlock.testkit.standin.Keyspace;
import dev.redlock.testkit.standin.Server;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One address, its clock, and the servers that come and go behind it. */
final class Node {

  final Clock clock;
  final List<Connection> connections = new ArrayList<>();

  private final World world;
  private final String name;
  private Server primary;
  private @Nullable Server replica;

  /** What a restart or a promotion would find. */
  private Keyspace snapshot = new Keyspace();

  private long frozenUntil;
  private long downUntil;
  private boolean leapt;
  private int servers;

  Node(World world, String name, Clock clock) {
    this.world = world;
    this.name = name;
    this.clock = clock;
    this.primary = new Server(name + "s0", new Keyspace());
  }

  Server primary() {
    return primary;
  }

  long frozenUntil() {
    return frozenUntil;
  }

  boolean isDown() {
    return world.now() < downUntil;
  }

  boolean isDead() {
    return frozenUntil == Agenda.NEVER;
  }

  boolean hasLeapt() {
    return leapt;
  }

  /** A request that was on its way to a server which has since ended changes nothing that lasts. */
  Object execute(Server server, List<byte[]> command) {
    long now = clock.read();
    world.assumptions.nodeShows(now);
    return Replies.execute(
        server,
        command,
        now / 1000,
        (channel, message) -> {
          for (Connection connection : connections) {
            if (connection.server == server) {
              connection.publish(channel, message);
            }
          }
        });
  }

  List<Keyspace.Key> liveKeys() {
    return primary.keys().sweep(clock.read() / 1_000_000);
  }

  void save() {
    snapshot = primary.keys().copy();
  }

  void freeze(long until) {
    frozenUntil = Math.max(frozenUntil, until);
  }

  void leap(long by) {
    leapt = true;
    clock.jump(by);
  }

  void restart(boolean fromSnapshot, long downtime) {
    for (Connection connection : List.copyOf(connections)) {
      connection.reset(false);
    }
    primary = newServer(fromSnapshot ? snapshot.copy() : new Keyspace());
    downUntil = world.now() + downtime;
  }

  /** The old primary becomes the replica and keeps its clients. True for a fail-back. */
  boolean failOver() {
    Server old = primary;
    boolean back = replica != null;
    primary = replica == null ? newServer(new Keyspace()) : replica;
    primary.promote(snapshot.copy());
    old.replicate(primary);
    replica = old;
    return back;
  }

  private Server newServer(Keyspace keys) {
    return new Server(name + 's' + ++servers, keys);
  }

  @Override
  public String toString() {
    return name;
  }
}
