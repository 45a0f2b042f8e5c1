package dev.redlock;

import static dev.redlock.Checks.awaitStates;
import static dev.redlock.Checks.skippingTheWait;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.NodeStatus.State.RESTART_WAIT;
import static dev.redlock.NodeStatus.State.VOTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.internal.transport.ClusterSlots;
import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import dev.redlock.testkit.SlotMove;
import java.time.Duration;
import java.util.List;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Three shards with a replica each, whose primaries are replaced and whose slots move. */
class ClusterFailoverTest {
  private static final List<Integer> SLOTS = ClusterSlots.of("lock:");
  private static final Duration LEASE = Duration.ofSeconds(5);

  private RedisCluster cluster;
  private Redlock holder;
  private Redlock rival;

  @BeforeEach
  void start() {
    cluster = RedisNodes.builder(3).config("cluster-node-timeout", "2000").startCluster(1);
    // The only seed is the first primary to fail.
    String uri = cluster.uri(cluster.primaryOf(SLOTS.get(0)));
    RedlockBuilder builder = skippingTheWait(Redlock.builder().nodes(uri).maxLeaseTime(LEASE));
    holder = builder.build();
    rival = builder.build();
    awaitAllVoting();
  }

  @AfterEach
  void stop() {
    holder.close();
    rival.close();
    cluster.close();
  }

  @Test
  void locksGoOnWhileAPrimaryIsKilledAndThenASlotMoves() throws Exception {
    cluster.stallReplication();
    underLoad(
        List.of(0, 1), node -> List.<IntConsumer>of(this::kill, this::move).get(node).accept(node));
  }

  @Test
  @Tag("slow")
  void locksGoOnWhileEachPrimaryIsKilledInTurn() throws Exception {
    cluster.stallReplication();
    underLoad(List.of(0, 1, 2), this::kill);
  }

  @Test
  @Tag("slow")
  void locksGoOnWhileEachSlotMovesInTurn() throws Exception {
    underLoad(List.of(0, 1, 2), this::move);
  }

  @Test
  @Tag("slow")
  void locksGoOnWhileEachPrimaryIsFrozenReplacedAndWoken() throws Exception {
    cluster.stallReplication();
    underLoad(List.of(0, 1, 2), this::freeze);
  }

  @Test
  void aFrozenPrimaryIsLeftAndSoIsOneThatNeverHearsOfItsSuccessor() throws Exception {
    cluster.stallReplication();
    underLoad(List.of(0), this::freeze);

    int slot = SLOTS.get(1);
    RedisNode old = cluster.primaryOf(slot);
    RedisNode successor = cluster.replicasOf(slot).get(0);
    old.call("CONFIG", "SET", "cluster-require-full-coverage", "no");
    for (RedisNode member : cluster.members()) {
      if (!member.equals(old)) {
        old.call("CLUSTER", "FORGET", member.call("CLUSTER", "MYID"));
      }
    }
    successor.call("CLUSTER", "FAILOVER", "TAKEOVER");

    awaitStates(holder, VOTING, RESTART_WAIT, VOTING);
    String key = ClusterSlots.taggedPrefix("lock:", slot) + "job";
    assertThat(old.call("SET", key + "-probe", "it still takes writes")).isEqualTo("OK");
    try (Lease lease = holder.lock("job").acquire(PATIENCE)) {
      await().until(() -> successor.keys().contains(key));
      assertThat(old.keys()).doesNotContain(key);
      assertThat(lease.isValid()).isTrue();
    }
  }

  /** Applies a fault to each of these nodes, more than a restart wait apart. */
  private void underLoad(List<Integer> nodes, IntConsumer fault) throws Exception {
    try (ClusterLoad load = new ClusterLoad(cluster, holder, rival)) {
      for (int node : nodes) {
        fault.accept(node);
        await().until(() -> holder.nodes().get(node).state() == RESTART_WAIT);
        awaitAllVoting();
      }
      Duration longestWait = load.finish();
      System.out.println("The longest wait for another name: " + longestWait);
      assertThat(longestWait).isLessThan(Duration.ofSeconds(1));
    }
  }

  private void kill(int node) {
    cluster.killPrimary(SLOTS.get(node));
  }

  private void freeze(int node) {
    RedisNode old = cluster.primaryOf(SLOTS.get(node));
    cluster.freezePrimary(SLOTS.get(node));
    old.thaw();
  }

  /** Stays half done for a while, so that the old owner answers with ASK and TRYAGAIN. */
  private void move(int node) {
    int slot = SLOTS.get(node);
    SlotMove move = cluster.startMove(slot, (cluster.shardOf(slot) + 1) % 3);
    move.moveKeys(1);
    await().during(Duration.ofMillis(1500)).until(() -> !rival.inspect("held").holders().isEmpty());
    move.finish();
  }

  private void awaitAllVoting() {
    Deployment.awaitAllVoting(holder);
    Deployment.awaitAllVoting(rival);
  }
}
