package dev.redlock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import dev.redlock.RedlockAdmin;
import dev.redlock.RedlockBuilder;
import dev.redlock.testkit.Certificates;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import dev.redlock.testkit.RedisNodesExtension;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestClassOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The test kit together with the core, which the kit's own module cannot depend on. */
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class TestKitTest {
  /** Outlives the class that made it, like a client in one of Spring's cached contexts. */
  private static Redlock cached;

  private static List<String> firstUris;

  @AfterAll
  static void closeTheCachedClient() {
    if (cached != null) {
      cached.close();
    }
  }

  @Test
  void newServersVoteAtOnceForEachPrefixWhateverTheirUsersRights() {
    try (RedisNodes nodes =
        RedisNodes.builder(1)
            .mutualTls()
            .user("app", "pw", "~* &* +@all")
            .keyPrefixes("a:", "b:")
            .start()) {
      RedlockBuilder builder =
          Redlock.builder()
              .nodes(nodes.uris())
              .sslContext(Certificates.shared().mutualSslContext());

      assertThat(stateOf(builder.keyPrefix("a:"))).isEqualTo(NodeStatus.State.VOTING);
      assertThat(stateOf(builder.keyPrefix("b:"))).isEqualTo(NodeStatus.State.VOTING);
      assertThat(stateOf(builder.keyPrefix("c:"))).isEqualTo(NodeStatus.State.RESTART_WAIT);
    }
  }

  @Test
  void untouchedServersAreEmptyAndARestartedOneWaits() {
    try (RedisNodes nodes = RedisNodes.builder(1).untouched().start()) {
      RedlockBuilder builder = Redlock.builder().nodes(nodes.uris());
      assertThat(nodes.node(0).keys()).isEmpty();

      nodes.skipRestartWait();
      assertThat(stateOf(builder)).isEqualTo(NodeStatus.State.VOTING);

      nodes.node(0).restart();
      assertThat(stateOf(builder)).isEqualTo(NodeStatus.State.RESTART_WAIT);
    }
  }

  private static NodeStatus.State stateOf(RedlockBuilder builder) {
    try (RedlockAdmin admin = builder.buildAdmin()) {
      return admin.nodes().getFirst().state();
    }
  }

  abstract static class SharedBase {
    @RegisterExtension static final RedisNodesExtension redis = new RedisNodesExtension(3);

    /** With this restart wait, no test could pass by sitting it out. */
    static Redlock connect() {
      firstUris = firstUris == null ? redis.nodes().uris() : firstUris;
      return Redlock.builder().nodes(firstUris).maxLeaseTime(Duration.ofHours(1)).build();
    }

    static void lockAndThenBreakAllNodes(RedisNodes nodes) {
      cached = cached == null ? connect() : cached;
      cached.lock("job").tryAcquire().orElseThrow().release();

      nodes.node(0).flush();
      nodes.node(1).kill();
      nodes.node(2).kill();
    }
  }

  @Nested
  @Order(1)
  class AClassThatClosesItsClient extends SharedBase {
    @Test
    void locks() {
      try (Redlock client = connect()) {
        assertThat(client.lock("job").tryAcquire().orElseThrow().release()).isTrue();
      }
    }
  }

  @Nested
  @Order(2)
  class AClassThatCachesItsClient extends SharedBase {
    @RepeatedTest(2)
    void getsVotingNodesOnTheSamePortsAfterEachOutage(RedisNodes nodes) {
      assertThat(nodes.all()).allMatch(RedisNode::isAlive);
      lockAndThenBreakAllNodes(nodes);
    }
  }

  @Nested
  @Order(3)
  class AnotherClassWithTheCachedClient extends SharedBase {
    @Test
    void getsVotingNodesToo(RedisNodes nodes) {
      assertThat(nodes.all()).allMatch(RedisNode::isAlive);
      lockAndThenBreakAllNodes(nodes);
    }
  }
}
