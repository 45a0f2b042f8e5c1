package dev.redlock.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SentinelsTest {
  @RegisterExtension final RedisNodesExtension redis = new RedisNodesExtension(1);

  @Test
  void aPlannedFailoverPromotesTheReplicaBehindSentinelsWithAPassword(RedisNodes nodes)
      throws IOException {
    RedisNode replica = nodes.startReplica(nodes.node(0));
    Sentinels sentinels = nodes.startSentinels("main", nodes.node(0), 1, "a&b");

    assertThat(sentinels.uri())
        .isEqualTo(
            "redis-sentinel://" + sentinels.getFirst().address() + "?sentinelPassword=a%26b#main");
    try (Wire wire = new Wire(sentinels.getFirst().port())) {
      assertThat(wire.call("PING")).startsWith("-NOAUTH");
    }
    assertThat(sentinels.failOver()).isEqualTo(replica);
    assertThat(replica.info("role")).isEqualTo("master");
  }

  @Test
  void sentinelsThatAreLockedOutLeaveTwoPrimaries(RedisNodes nodes) {
    RedisNode old = nodes.node(0);
    nodes.startReplica(old);
    Sentinels sentinels = nodes.startSentinels("main", old, 1);

    sentinels.lockOutOf(old);

    assertThat(sentinels.awaitSuccessor(old).call("SET", "k", "new")).isEqualTo("OK");
    assertThat(old.call("SET", "k", "old")).isEqualTo("OK");
  }
}
