package dev.redlock.chaos;

import static dev.redlock.chaos.Chance.between;
import static dev.redlock.chaos.Chance.oneIn;
import static dev.redlock.chaos.Chance.sleep;

import dev.redlock.chaos.Fault.Kind;
import dev.redlock.internal.transport.ClusterSlots;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.SlotMove;
import java.util.List;
import java.util.Optional;

/**
 * A Redis Cluster of three shards with one replica each. One fault strikes at a time, and none is a
 * forced takeover during a partition, which the lock's promise leaves out.
 */
final class ClusterServers implements Servers {
  private static final int SHARDS = 3;

  private final RedisCluster cluster = RedisCluster.start(SHARDS, 1);
  private final List<Integer> slots = ClusterSlots.of(Worker.PREFIX);
  private int stalledFailovers;

  @Override
  public Setup setup() {
    return Setup.CLUSTER;
  }

  @Override
  public List<String> uris() {
    return List.of(cluster.uri());
  }

  @Override
  public Optional<Links> newLinks() {
    return Optional.empty();
  }

  @Override
  public Fault strike(Kind kind, int round) throws InterruptedException {
    int node = between(0, slots.size());
    int slot = slots.get(node);
    if (kind != Kind.WIPE && kind != Kind.MOVE && oneIn(2)) {
      // The successor will have old keys and old token counters.
      cluster.stallReplication();
      stalledFailovers++;
      sleep(100, 500);
    }
    long from = System.nanoTime();
    switch (kind) {
      case KILL -> cluster.killPrimary(slot);
      // When it wakes, it still believes that it is the primary, and runs what it has buffered.
      case FREEZE -> cluster.freezePrimary(slot);
      case FAILOVER -> cluster.failOver(slot);
      case WIPE -> cluster.primaryOf(slot).flush();
      case MOVE -> move(slot, node);
      default -> throw new IllegalArgumentException(kind + " does not strike a cluster");
    }
    cluster.heal();
    return new Fault(kind, List.of(node), from, System.nanoTime());
  }

  /** Away from its first shard or back to it, so that two slots share a primary at times. */
  private void move(int slot, int firstShard) throws InterruptedException {
    boolean away = cluster.shardOf(slot) != firstShard;
    SlotMove move =
        cluster.startMove(slot, away ? firstShard : (firstShard + between(1, SHARDS)) % SHARDS);
    sleep(0, 700);
    move.moveKeys(1);
    sleep(0, 700);
    move.finish();
  }

  @Override
  public List<Fault> forwardJumps() {
    return List.of();
  }

  @Override
  public List<String> figures() {
    return List.of("primaries replaced while replication was stalled: " + stalledFailovers);
  }

  @Override
  public void close() {
    cluster.close();
  }
}
