package dev.redlock.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RedisClusterTest {
  private static RedisCluster cluster;
  private static int slot;

  @BeforeAll
  static void start() {
    cluster = RedisNodes.builder(3).user("app", "a b", "~* +@all").startCluster(1);
    slot = cluster.slotOf("{k}");
  }

  @AfterEach
  void restore() {
    cluster.restore();
    cluster.primaries().forEach(RedisNode::flush);
  }

  @AfterAll
  static void close() {
    cluster.close();
  }

  @Test
  void theUriListsEveryMemberAndSlotsAreSplitAsUsual() {
    assertThat(cluster.uri())
        .startsWith("redis-cluster://app:a%20b@127.0.0.1:")
        .contains(cluster.members().stream().map(RedisNode::address).toList());
    assertThat(IntStream.of(0, 5460, 5461, 10922, 10923, 16383).map(cluster::shardOf))
        .containsExactly(0, 0, 1, 1, 2, 2);
  }

  @Test
  void aStalledReplicaReplacesItsKilledPrimaryWithOldData() {
    RedisNode old = cluster.primaryOf(slot);
    cluster.stallReplication();
    old.call("SET", "{k}:late", "lost");

    RedisNode successor = cluster.killPrimary(slot);

    assertThat(successor.call("GET", "{k}:late")).isNull();
    cluster.heal();
    assertThat(cluster.replicasOf(slot)).containsExactly(old);
    assertThat(old.info("master_link_status")).isEqualTo("up");
  }

  @Test
  void aPlannedFailoverKeepsTheData() {
    RedisNode old = cluster.primaryOf(slot);
    old.call("SET", "{k}", "kept");

    assertThat(cluster.failOver(slot).call("GET", "{k}")).isEqualTo("kept");
    assertThat(old.info("role")).isEqualTo("slave");
  }

  @Test
  void aSlotStopsHalfWayAndIsRestoredWithKeysThatAreNotText() {
    int home = cluster.shardOf(slot);
    RedisNode source = cluster.primaryOf(slot);
    byte[] binary = {'{', 'k', '}', (byte) 0xFF};
    source.call("MSET", "{k}", "1", binary, "2");

    SlotMove move = cluster.startMove(slot, (home + 1) % 3);
    assertThat(move.moveKeys(1)).isEqualTo(1);
    assertThatThrownBy(() -> source.call("MGET", "{k}", binary))
        .hasMessageMatching("(ASK|TRYAGAIN) .*");
    move.finish();

    assertThatThrownBy(() -> source.call("GET", "{k}")).hasMessageStartingWith("MOVED");
    assertThat(cluster.primaryOf(slot).call("GET", binary)).isEqualTo("2");
    cluster.restore();
    assertThat(source.call("GET", binary)).isEqualTo("2");
  }

  @Test
  @Tag("slow")
  void overTlsAFrozenPrimaryIsReplacedAndStalledShardsMoveSlotsAndFailOver() {
    try (RedisCluster secure = RedisNodes.builder(3).mutualTls().startCluster(1)) {
      assertThat(secure.uri()).startsWith("rediss-cluster://127.0.0.1:");
      RedisNode old = secure.primaryOf(slot);
      assertThat(secure.freezePrimary(slot)).isNotEqualTo(old);
      secure.heal();

      secure.stallReplication();
      secure.primaryOf(slot).call("SET", "{k}", "v");
      secure.moveSlot(slot, 0);
      assertThat(secure.primaryOf(slot).call("GET", "{k}")).isEqualTo("v");
      assertThat(secure.failOver(slot).call("GET", "{k}")).isNull();
      secure.restore();
    }
  }
}
