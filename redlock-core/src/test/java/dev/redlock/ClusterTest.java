package dev.redlock;

import static dev.redlock.Checks.assertKeptOut;
import static dev.redlock.Checks.skippingTheWait;
import static dev.redlock.Checks.tokenOf;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.Deployment.awaitAllVoting;
import static dev.redlock.Deployment.clientThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Diagnosis.Finding;
import dev.redlock.internal.script.Script;
import dev.redlock.internal.transport.ClusterSlots;
import dev.redlock.testkit.Certificates;
import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A Redis Cluster that does not replace its primaries. {@link ClusterFailoverTest} has the rest.
 */
class ClusterTest {
  private static final List<Integer> SLOTS = ClusterSlots.of("lock:");
  private static final Duration LEASE = Duration.ofSeconds(3);

  /** Longer than an endorsement lasts. */
  private static final Duration FREEZE = Duration.ofSeconds(3);

  private static RedisCluster cluster;

  @BeforeAll
  static void start() {
    cluster = patient(3).password("hush").startCluster(0);
  }

  @AfterEach
  void noThreadIsLeft() {
    cluster.heal();
    await().untilAsserted(() -> assertThat(clientThreads()).isEmpty());
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  @Tag("contract")
  void aLockIsOnThreePrimariesWhateverItsNameAndCanBeListed() throws Exception {
    try (Redlock client = builder(cluster.uri(cluster.members().get(2))).build()) {
      // The first try, as build() has sat out the longer wait of a watched node.
      Lease lease = client.multiLock("{x}job", "y").tryAcquire().orElseThrow();
      awaitAllVoting(client);

      for (int slot : SLOTS) {
        String key = ClusterSlots.taggedPrefix("lock:", slot) + "{x}job";
        await().until(() -> cluster.primaryOf(slot).keys().contains(key));
        await()
            .until(
                () -> ((List<?>) cluster.primaryOf(slot).call("PUBSUB", "CHANNELS")).size() == 1);
      }
      assertThat(SLOTS.stream().map(cluster::primaryOf)).doesNotHaveDuplicates();
      assertThat(client.inspectAll()).extracting(LockStatus::name).containsExactly("y", "{x}job");
      assertThat(client.diagnose().findings())
          .extracting(Finding::code)
          .containsExactlyInAnyOrder("same-host", "no-replica", "margin");
      assertThat(lease.release()).isTrue();
    }
  }

  @Test
  void aFrozenSeedCostsOnlyItsOwnVote() throws Exception {
    RedisNode seed = cluster.primaryOf(SLOTS.get(0));
    NodeChanges changes = new NodeChanges();
    try (Redlock client = builder(cluster.uri(seed)).listener(changes).build()) {
      awaitAllVoting(client);
      Lease lease = client.lock("job").acquire(PATIENCE);
      changes.startRecording();

      seed.freeze();

      assertKeptOut(lease, client.fairLock("job"), FREEZE.multipliedBy(2));
      assertThat(changes.dropouts())
          .extracting(NodeStatus::node)
          .containsOnly(client.nodes().get(0).node());
      assertThat(lease.release()).isTrue();
    }
  }

  @Test
  void seedsThatAreDownDoNotStopTheStart() throws Exception {
    builder(cluster.uri()).build().close();
    try (RedisNodes dead = RedisNodes.start(4)) {
      dead.forEach(RedisNode::kill);
      List<String> seeds = dead.all().stream().map(RedisNode::address).toList();
      String uri =
          "redis-cluster://:hush@%s,localhost:%d"
              .formatted(String.join(",", seeds), cluster.members().get(0).port());

      try (Redlock client = builder(uri).build()) {
        assertThat(client.lock("job").tryAcquire().orElseThrow().release()).isTrue();
      }
    }
  }

  @Test
  void oneShardWorksWhileItsReplicaIsFrozenAndGetsAWarning() throws Exception {
    NodeChanges changes = new NodeChanges();
    try (RedisCluster small = patient(1).startCluster(1);
        Redlock client = skippingTheWait(builder(small.uri())).listener(changes).build()) {
      awaitAllVoting(client);
      assertThat(client.diagnose().findings())
          .extracting(Finding::code)
          .containsExactly("shared-primary", "margin");
      Lease lease = client.lock("job").acquire(PATIENCE);
      changes.startRecording();

      small.replicasOf(0).get(0).freeze();

      assertKeptOut(lease, client.fairLock("job"), FREEZE);
      assertThat(changes.dropouts()).isEmpty();
      assertThat(lease.release()).isTrue();
    }
  }

  @Test
  void aWrongPasswordOrAMissingRightIsNamed() {
    String seed = cluster.members().get(0).address();
    String rights = "SETUSER app on >pw ~lock:* resetchannels &lock:* " + Script.ACL_COMMANDS;
    cluster.members().forEach(member -> member.call("ACL", (Object[]) rights.split(" ", -1)));

    assertThatThrownBy(builder("redis-cluster://:s3cr3t@" + seed)::build)
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContainingAll(seed, "password")
        .hasMessageNotContaining("s3cr3t");
    assertThatThrownBy(builder("redis-cluster://app:pw@" + seed)::build)
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContaining("+cluster|slots");
  }

  @Test
  void aPlainUriGetsTheUriToWrite() {
    RedisNode member = cluster.members().get(1);

    for (String uri : List.of(member.uri(), member.uri() + "/2")) {
      assertThatThrownBy(builder(uri)::build)
          .isInstanceOf(ConfigurationException.class)
          .hasMessageContaining("redis-cluster://" + member.address())
          .hasMessageNotContaining("hush");
    }
  }

  @Test
  void tlsWorksWithACertificateForTheAnnouncedAddresses() throws Exception {
    try (RedisCluster secure = patient(3).tls().password("hush").startCluster(0);
        Redlock client =
            Deployment.builder(List.of(secure.uri(secure.members().get(0))))
                .sslContext(Certificates.shared().sslContext())
                .build()) {
      awaitAllVoting(client);
      assertThat(tokenOf(client.lock("job"))).isPositive();
    }
  }

  private static RedisNodes.Builder patient(int shards) {
    return RedisNodes.builder(shards).config("cluster-node-timeout", "60000");
  }

  private static RedlockBuilder builder(String uri) {
    return Redlock.builder().nodes(uri).maxLeaseTime(LEASE).nodeTimeout(LEASE);
  }
}
