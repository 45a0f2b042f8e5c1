package dev.redlock;

import static dev.redlock.Checks.assertKeptOut;
import static dev.redlock.Checks.lossOf;
import static dev.redlock.Checks.refusal;
import static dev.redlock.Checks.skippingTheWait;
import static dev.redlock.Checks.tokenOf;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Diagnosis.Finding;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import dev.redlock.testkit.Sentinels;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** A node that is a primary with a replica, behind Sentinels. */
class SentinelTest {
  @RegisterExtension
  static final Deployment deployment = new Deployment(RedisNodes.builder(1).password("hush"));

  @Test
  void theClientFollowsAFailoverAndTokensRise() throws Exception {
    RedisNode primary = deployment.node(0);
    RedisNode replica = deployment.nodes().startReplica(primary);
    List<RedisNode> sentinels = deployment.nodes().startSentinels("locks", primary, 3);
    sentinels.get(0).kill();
    Redlock client = deployment.client(through(sentinels, "locks"));
    long before = tokenOf(client.lock("job"));

    primary.kill();
    // A promotion closes every connection to the replica, this one too.
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreException(JedisConnectionException.class)
        .until(() -> replica.info("role").equals("master"));

    try (Lease lease = client.lock("job").acquire(PATIENCE)) {
      assertThat(lease.token()).isGreaterThan(before);
      assertThat(replica.keys()).contains("lock:job");
    }
  }

  @Test
  void aPlannedFailoverLeavesOneHolderWhoKeepsItsLease() throws Exception {
    assertHolderOutlasts(Duration.ofSeconds(6), Sentinels::failOver);
  }

  @Test
  void aSplitBrainLeavesOneHolderWhoKeepsItsLease() throws Exception {
    assertHolderOutlasts(
        Duration.ofSeconds(6),
        sentinels -> {
          RedisNode old = sentinels.primary();
          sentinels.lockOutOf(old);
          sentinels.awaitSuccessor(old);
          assertThat(old.info("role")).isEqualTo("master");
        });
  }

  @Test
  @Tag("slow")
  void aHolderKeepsItsLeaseIfACrashedPrimaryIsReplacedInTime() throws Exception {
    assertHolderOutlasts(
        Duration.ofSeconds(12),
        sentinels -> {
          RedisNode old = sentinels.primary();
          old.kill();
          sentinels.awaitSuccessor(old);
        });
  }

  @Test
  void sentinelsThatAreSetUpAnewMayCountTheirEpochsFromZero() throws Exception {
    try (RedisNodes nodes = RedisNodes.start(1)) {
      RedisNode replica = nodes.startReplica(nodes.node(0));
      Sentinels first = nodes.startSentinels("locks", nodes.node(0), 1);
      first.failOver();
      long before;
      try (Redlock client = skippingTheWait(Deployment.builder(List.of(first.uri()))).build()) {
        before = tokenOf(client.lock("job"));
      }
      first.get(0).kill();

      Sentinels second = nodes.startSentinels("locks", replica, 1);

      try (Redlock client = Deployment.builder(List.of(second.uri())).build()) {
        assertThat(tokenOf(client.lock("job"))).isGreaterThan(before);
      }
    }
  }

  @Test
  void aFrozenSentinelCostsNothingAndAMajorityOfThemCostsTheVote() throws Exception {
    Sentinels sentinels = deployment.nodes().startSentinels("locks", deployment.node(0), 3);
    NodeChanges changes = new NodeChanges();
    Redlock client = deployment.client(through(sentinels, "locks").listener(changes));
    assertThat(client.diagnose().findings())
        .extracting(Finding::code)
        .containsExactly("single-node", "margin");
    Lease lease = client.lock("job").acquire(PATIENCE);
    changes.startRecording();

    sentinels.get(0).freeze();
    assertKeptOut(lease, client.fairLock("job"), Duration.ofSeconds(3));
    assertThat(changes.dropouts()).isEmpty();
    await()
        .untilAsserted(() ->
            assertThat(client.diagnose().findings())
                .extracting(Finding::code)
                .contains("sentinel-down"));

    sentinels.get(1).kill();
    assertThat(lossOf(lease)).isEqualTo(LossReason.QUORUM_UNAVAILABLE);
    lease.release();
    refusal(client.lock("other"));
    assertThat(client.diagnose().nodes().get(0).detail()).contains(sentinels.get(1).address());

    sentinels.get(0).thaw();
    assertThat(tokenOf(client.lock("job"))).isGreaterThan(lease.token());
  }

  @Test
  void sentinelsThatWantAPasswordAreToldFromTheServer() throws Exception {
    Sentinels sentinels = deployment.nodes().startSentinels("locks", deployment.node(0), 1, "own");

    for (String uri :
        List.of(sentinels.uri().replaceAll("\\?.*#", "#"), sentinels.uri().replace("own", "bad"))) {
      assertThatThrownBy(Deployment.builder(List.of(uri))::build)
          .isInstanceOf(ConfigurationException.class)
          .hasMessageContaining("sentinelPassword");
    }
    Redlock client = deployment.build(Deployment.builder(List.of(sentinels.uri())));
    assertThat(client.lock("job").tryAcquire().orElseThrow().release()).isTrue();
    assertThat(client.diagnose().findings()).extracting(Finding::code).contains("few-sentinels");
  }

  @Test
  @Tag("contract")
  void theClientLeavesAPrimaryThatIsDemotedWhileItRuns() throws Exception {
    RedisNode primary = deployment.node(0);
    RedisNode replica = deployment.nodes().startReplica(primary);
    List<RedisNode> sentinels = deployment.nodes().startSentinels("locks", primary, 1);
    Redlock client = deployment.client(through(sentinels, "locks"));

    sentinels.get(0).call("SENTINEL", "FAILOVER", "locks");
    await().until(() -> sentinels.get(0).info("master0").contains(replica.address()));
    // The Sentinel would do this itself, some seconds later.
    primary.replicate(replica);

    try (Lease lease = client.lock("job").acquire(PATIENCE)) {
      assertThat(lease.isValid()).isTrue();
      assertThat(replica.keys()).contains("lock:job");
    } finally {
      primary.kill();
    }
  }

  @Test
  void aNameThatTheSentinelsDoNotKnowIsNamedInTheError() {
    List<RedisNode> sentinels = deployment.nodes().startSentinels("locks", deployment.node(0), 1);

    assertThatThrownBy(() -> deployment.build(through(sentinels, "lokcs")).lock("job").tryAcquire())
        .isInstanceOf(RedlockException.class)
        .hasMessageContaining("lokcs")
        .hasMessageNotContaining("hush");
  }

  @Test
  void aSentinelListedAsANodeIsRefused() {
    RedisNode sentinel = deployment.nodes().startSentinels("locks", deployment.node(0), 1).get(0);

    assertThatThrownBy(Deployment.builder(List.of(sentinel.uri()))::build)
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContaining("redis-sentinel://");
  }

  /** The new primary lacks the lock, and a rival starts as soon as the Sentinels name it. */
  private static void assertHolderOutlasts(Duration lease, Consumer<Sentinels> failover)
      throws Exception {
    try (RedisNodes nodes = RedisNodes.start(1)) {
      RedisNode replica = nodes.startReplica(nodes.node(0));
      Sentinels sentinels = nodes.startSentinels("locks", nodes.node(0), 3);
      RedlockBuilder builder = Redlock.builder().nodes(sentinels.uri()).maxLeaseTime(lease);
      try (Redlock a = skippingTheWait(builder).build()) {
        replica.stallReplication();
        Lease held = a.lock("job").tryAcquire().orElseThrow();

        failover.accept(sentinels);

        try (Redlock b = builder.build()) {
          assertThat(b.nodes()).allMatch(node -> node.state() == NodeStatus.State.VOTING);
          assertKeptOut(held, b.lock("job"), Duration.ofSeconds(1));
          assertThat(replica.keys()).contains("lock:job");
          assertThat(held.release()).isTrue();
          assertThat(tokenOf(b.lock("job"))).isGreaterThan(held.token());
        }
      }
    }
  }

  private static RedlockBuilder through(List<RedisNode> sentinels, String name) {
    String hosts = String.join(",", sentinels.stream().map(RedisNode::address).toList());
    return Deployment.builder(List.of("redis-sentinel://:hush@" + hosts + "#" + name));
  }
}
