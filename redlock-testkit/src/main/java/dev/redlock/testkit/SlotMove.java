package dev.redlock.testkit;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;

/**
 * A hash slot on its way to another shard, from {@link RedisCluster#startMove}. Until {@link
 * #finish}, the old primary answers ASK or TRYAGAIN for keys that it does not have. Thread-safe.
 */
public final class SlotMove {
  private static final int TIMEOUT_MILLIS = 10_000;

  private final RedisCluster cluster;
  private final int slot;
  private final int from;
  private final int to;
  private boolean finished;

  SlotMove(RedisCluster cluster, int slot, int to) {
    this.cluster = cluster;
    this.slot = slot;
    this.from = cluster.shardOf(slot);
    this.to = to;
    if (from == to) {
      throw new IllegalArgumentException("Slot " + slot + " is already on shard " + to);
    }
    open();
  }

  /** Moves up to this many of the slot's keys, and returns how many it found. */
  public synchronized int moveKeys(int count) {
    RedisNode source = cluster.primaryOfShard(from);
    int targetPort = cluster.primaryOfShard(to).port();
    String password = source.settings().password();
    return Commands.connected(
        source.settings(),
        source.port(),
        connection -> {
          // The keys stay bytes, because not all of them are UTF-8.
          Object reply = Commands.send(connection, "CLUSTER", "GETKEYSINSLOT", slot, count);
          List<?> keys = (List<?>) requireNonNull(reply);
          if (!keys.isEmpty()) {
            List<Object> words =
                new ArrayList<>(List.of(Io.LOOPBACK, targetPort, "", 0, TIMEOUT_MILLIS, "REPLACE"));
            words.addAll(password == null ? List.of("KEYS") : List.of("AUTH", password, "KEYS"));
            words.addAll(keys);
            Commands.send(connection, "MIGRATE", words.toArray());
          }
          return keys.size();
        });
  }

  /** Moves the remaining keys, and waits until all running members know the slot's new owner. */
  public synchronized void finish() {
    if (finished) {
      return;
    }
    // A failover or a restart may have made a shard forget the move.
    open();
    int moved;
    do {
      moved = moveKeys(1000);
    } while (moved > 0);
    RedisNode source = cluster.primaryOfShard(from);
    RedisNode target = cluster.primaryOfShard(to);
    String targetId = ClusterView.idOf(target);
    target.call("CLUSTER", "SETSLOT", slot, "NODE", targetId);
    source.call("CLUSTER", "SETSLOT", slot, "NODE", targetId);
    finished = true;
    cluster.awaitSuccessor(slot, source);
  }

  int slot() {
    return slot;
  }

  private void open() {
    RedisNode source = cluster.primaryOfShard(from);
    RedisNode target = cluster.primaryOfShard(to);
    target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", ClusterView.idOf(source));
    source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", ClusterView.idOf(target));
  }
}
