package dev.redlock.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("contract")
class RedisNodesTest {
  @RegisterExtension static final RedisNodesExtension redis = new RedisNodesExtension(2);

  @Test
  void aRestartKeepsThePortAndLosesTheData(RedisNodes nodes) {
    RedisNode node = nodes.node(0);
    String uri = node.uri();
    node.call("SET", "k", "v");
    node.call("SAVE");

    node.restart();

    assertThat(node.uri()).isEqualTo(uri);
    assertThat(node.keys()).isEmpty();
  }

  @Test
  void aRestartFromASnapshotBringsOldDataBack(RedisNodes nodes) {
    RedisNode node = nodes.node(0);
    node.call("SET", "k", "old");
    node.snapshot();
    node.call("SET", "k", "new");

    node.restartFromSnapshot();

    assertThat(node.call("GET", "k")).isEqualTo("old");
  }

  @Test
  void aFrozenNodeAnswersOnlyOnceItIsThawed(RedisNodes nodes) throws IOException {
    try (Wire wire = new Wire(nodes.node(0).port())) {
      nodes.node(0).freeze();
      wire.send("PING");
      wire.assertSilent();

      nodes.node(0).thaw();
      assertThat(wire.read()).isEqualTo("+PONG");
    }
  }

  @Test
  void restoringBringsBackDeadAndFrozenNodesAndEndsReplicas(RedisNodes nodes) {
    RedisNode replica = nodes.startReplica(nodes.node(0));
    nodes.node(0).kill();
    nodes.node(1).freeze();
    assertThatThrownBy(() -> new Wire(nodes.node(0).port()).close())
        .isInstanceOf(IOException.class);

    nodes.restore();

    assertThat(nodes).allSatisfy(node -> assertThat(node.call("PING")).isEqualTo("PONG"));
    assertThat(replica.isAlive()).isFalse();
  }

  @Test
  void aClockJumpsBothWays() {
    try (RedisNodes nodes = RedisNodes.builder(1).shiftableClocks().start()) {
      RedisNode node = nodes.node(0);
      node.call("SET", "k", "v", "EX", 600);

      node.shiftClock(Duration.ofHours(1));
      assertThat(secondsAhead(node)).isBetween(3595L, 3601L);
      assertThat(node.call("GET", "k")).isNull();

      node.shiftClock(Duration.ofHours(-2));
      assertThat(secondsAhead(node)).isBetween(-3605L, -3599L);
    }
  }

  @Test
  void anAclUserIsInTheUriAndTheDefaultUserIsLockedOut() throws IOException {
    try (RedisNodes nodes = RedisNodes.builder(1).user("app", "p@ss/\"1", "~a:* +get").start();
        Wire wire = new Wire(nodes.node(0).port())) {
      assertThat(nodes.uris())
          .containsExactly("redis://app:p%40ss%2F%221@" + nodes.node(0).address());
      assertThat(wire.call("GET a:1")).startsWith("-NOAUTH");
      assertThat(wire.call("AUTH app 'p@ss/\"1'")).isEqualTo("+OK");
      assertThat(wire.call("GET b:1")).startsWith("-NOPERM");
    }
  }

  @Test
  void sentinelsPromoteTheReplicaOfADeadPrimaryOverMutualTls() {
    try (RedisNodes nodes = RedisNodes.builder(1).mutualTls().password("a b").start()) {
      nodes.node(0).call("SET", "k", "v");
      RedisNode replica = nodes.startReplica(nodes.node(0));
      Sentinels sentinels = nodes.startSentinels("main", nodes.node(0), 1);

      nodes.node(0).kill();

      assertThat(sentinels.awaitSuccessor(nodes.node(0))).isEqualTo(replica);
      assertThat(replica.info("role")).isEqualTo("master");
      assertThat(replica.call("GET", "k")).isEqualTo("v");
    }
  }

  @Test
  void aServerThatCannotStartSaysWhy() {
    assertThatThrownBy(() -> RedisNodes.builder(2).config("no-such-setting", "1").start())
        .hasMessageContaining("ended at its start")
        .hasMessageContaining("no-such-setting");
  }

  private static long secondsAhead(RedisNode node) {
    long seconds = Long.parseLong((String) ((List<?>) node.call("TIME")).getFirst());
    return seconds - System.currentTimeMillis() / 1000;
  }
}
