package dev.redlock.testkit;

import static dev.redlock.testkit.NodeSettings.line;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Joins new servers into a cluster, with the same layout as {@code redis-cli --cluster create}. */
final class ClusterSetup {
  static final int SLOTS = 16_384;

  static final List<String> CONFIGURATION =
      List.of(
          line("cluster-enabled", "yes"),
          line("cluster-node-timeout", 1000),
          // A replica takes over however old its data is.
          line("cluster-replica-validity-factor", 0),
          // Each server stays in its shard.
          line("cluster-allow-replica-migration", "no"),
          // CLUSTER SLOTS leaves out a replica until it has received something.
          line("repl-ping-replica-period", 1));

  private ClusterSetup() {}

  static int firstSlot(int shard, int shards) {
    return Math.round((float) shard * SLOTS / shards);
  }

  /** The first server of each shard becomes its primary. */
  static void join(List<List<RedisNode>> shards) {
    for (int shard = 0; shard < shards.size(); shard++) {
      RedisNode primary = shards.get(shard).getFirst();
      IntStream slots =
          IntStream.range(firstSlot(shard, shards.size()), firstSlot(shard + 1, shards.size()));
      primary.call("CLUSTER", Stream.concat(Stream.of("ADDSLOTS"), slots.boxed()).toArray());
    }
    List<RedisNode> members = shards.stream().flatMap(List::stream).toList();
    // Distinct epochs and direct introductions spare the members several rounds of gossip.
    for (int i = 0; i < members.size(); i++) {
      members.get(i).call("CLUSTER", "SET-CONFIG-EPOCH", i + 1);
      for (RedisNode earlier : members.subList(0, i)) {
        members.get(i).call("CLUSTER", "MEET", Io.LOOPBACK, earlier.port());
      }
    }
    for (List<RedisNode> shard : shards) {
      for (RedisNode replica : shard.subList(1, shard.size())) {
        Io.await(
            () -> ClusterView.of(replica).knowsAll(members.size()),
            () -> replica + " did not meet the other members:\n" + replica.log());
        replica.call("CLUSTER", "REPLICATE", ClusterView.idOf(shard.getFirst()));
      }
    }
  }
}
