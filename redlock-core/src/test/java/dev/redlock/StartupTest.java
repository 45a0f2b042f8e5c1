package dev.redlock;

import static dev.redlock.Checks.tokenOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Diagnosis.Finding;
import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code build()} refuses, and what it waits for. */
class StartupTest {
  @RegisterExtension static final Deployment deployment = new Deployment(3);

  @Test
  void aServerWithoutAReplicationIdIsRefusedAloneOrAmongOthers() throws Exception {
    try (RewritingProxy hosted =
        new RewritingProxy(
            deployment.node(0), reply -> reply.replace("master_replid", "hidden_field_"))) {
      assertRefused(List.of(hosted.uri()), "unsupported", "master_replid");
      assertRefused(
          List.of(deployment.node(1).uri(), hosted.uri(), deployment.node(2).uri()),
          "unsupported",
          "master_replid");
    }
  }

  /** The test scripts fetch no server this old, so a real one's answer gets another number. */
  @ParameterizedTest
  @ValueSource(strings = {"5.0", "6.0", "6.2", "9.0"})
  void aVersionBelowSixTwoIsRefused(String version) throws Exception {
    try (RewritingProxy server =
        new RewritingProxy(
            deployment.node(0),
            reply -> reply.replaceAll("(?<=redis_version:)\\d\\.\\d", version))) {
      if (version.compareTo("6.2") < 0) {
        assertRefused(List.of(server.uri()), "version", "6.2 or later");
      } else {
        Redlock client = deployment.client(Deployment.builder(List.of(server.uri())));
        assertThat(tokenOf(client.lock("job"))).isPositive();
      }
    }
  }

  @Test
  void aShardedProxyIsRefusedUntilThePrefixHasAHashTag() throws Exception {
    try (RedisCluster cluster = RedisCluster.start(1, 0);
        RewritingProxy proxy =
            new RewritingProxy(
                cluster.primaryOf(0), reply -> reply.replace("_mode:cluster", "_mode:proxied"))) {
      assertRefused(List.of(proxy.uri()), "sharded-proxy", "{lock}:");

      try (Redlock cured = Deployment.builder(List.of(proxy.uri())).keyPrefix("{lock}:").build()) {
        assertThat(tokenOf(cured.multiLock("a", "b"))).isPositive();
        assertThat(cured.diagnose().isSafe()).isTrue();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"INFO", "EVAL"})
  void aServerThatLacksACommandIsRefused(String command) {
    try (RedisNodes nodes = RedisNodes.builder(1).config("rename-command", command, "X").start()) {
      assertRefused(nodes.uris(), "unsupported", "llow " + command);
    }
  }

  @Test
  void aPlainServerBehindAClusterOrSentinelUriIsRefused() {
    String address = deployment.node(0).address();

    assertRefused(List.of("redis-cluster://" + address), "unsupported", "-cluster out of");
    assertRefused(
        List.of("redis-sentinel://" + address + "#m"), "unsupported", "ist the Sentinels");
  }

  @Test
  void aFirstReplyThatMissesTheNodeTimeoutIsWaitedFor() throws Exception {
    deployment.client().close();
    AtomicInteger replies = new AtomicInteger();
    try (RewritingProxy late =
        new RewritingProxy(
            deployment.node(0),
            reply -> {
              // The first belongs to the greeting, which has a longer timeout.
              if (reply.contains("master_replid") && replies.incrementAndGet() == 2) {
                LockSupport.parkNanos(Duration.ofMillis(1400).toNanos());
              }
              return reply;
            })) {
      Redlock client = deployment.build(Deployment.builder(List.of(late.uri())));

      assertThat(client.lock("job").tryAcquire().orElseThrow().release()).isTrue();
    }
  }

  @Test
  void aClusterThatIsDownDoesNotHoldUpTheStart() {
    try (RedisCluster cluster = RedisCluster.start(1, 0)) {
      cluster.primaryOf(0).call("CLUSTER", "DELSLOTS", 0);
      RedlockBuilder builder = Deployment.builder(List.of(cluster.uri()));
      Deployment.await()
          .until(
              () -> cluster.members().get(0).call("CLUSTER", "INFO").toString().contains(":fail"));

      assertThat(Checks.timed(() -> builder.build().close())).isLessThan(Duration.ofSeconds(10));
    }
  }

  /** Both the error and the doctor's finding give the cure. */
  private static void assertRefused(List<String> uris, String code, String cure) {
    assertThatThrownBy(() -> deployment.build(Deployment.builder(uris)))
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContaining(cure);
    try (RedlockAdmin admin = Deployment.builder(uris).buildAdmin()) {
      Deployment.await()
          .untilAsserted(() ->
              assertThat(admin.diagnose().findings())
                  .filteredOn(finding -> finding.severity() == Diagnosis.Severity.UNSAFE)
                  .filteredOn(finding -> finding.code().equals(code))
                  .extracting(Finding::cure)
                  .anyMatch(text -> text.contains(cure)));
    }
  }
}
