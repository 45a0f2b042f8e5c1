package dev.redlock;

import static dev.redlock.Checks.assertKeptOut;
import static dev.redlock.Checks.awaitStates;
import static dev.redlock.Checks.takeOver;
import static dev.redlock.Checks.tokenOf;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.Deployment.awaitAllVoting;
import static dev.redlock.Deployment.lockKeys;
import static dev.redlock.NodeStatus.State.RESTART_WAIT;
import static dev.redlock.NodeStatus.State.VOTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A majority forgets a lock. The holder is cut off each time, so that no renewal puts the key back
 * and only the restart wait stands between the rival and a second lease.
 */
class ForgettingTest {
  @RegisterExtension
  static final Deployment deployment = new Deployment(RedisNodes.builder(3), Duration.ofSeconds(3));

  private final List<RedisNode> majority = deployment.nodes().all().subList(0, 2);
  private Links holderLinks;
  private Links rivalLinks;
  private Redlock holder;
  private Redlock rival;

  @BeforeEach
  void connect() {
    holderLinks = deployment.nodes().newLinks();
    rivalLinks = deployment.nodes().newLinks();
    holder = deployment.client(holderLinks);
    rival = deployment.client(rivalLinks);
  }

  @Test
  @Tag("contract")
  void aRestartLetsNobodyElseIn() {
    Lease lease = holdAndCutOff();

    majority.forEach(RedisNode::restart);

    assertExcluded(lease, majority);
  }

  @Test
  void aRestartLetsInNoClientThatConnectsOnlyAfterIt() {
    Lease lease = holdAndCutOff();
    rival.close();
    majority.forEach(RedisNode::restart);
    assertThat(lease.isValid()).isTrue();

    Redlock newcomer = deployment.build(deployment.builder());

    try (Lease next = newcomer.lock("job").tryAcquire().orElseThrow()) {
      assertThat(lease.isValid()).isFalse();
      assertThat(next.token()).isGreaterThan(lease.token());
    }
  }

  @Test
  @Tag("contract")
  void anOldSnapshotLetsNobodyElseIn() {
    majority.forEach(RedisNode::snapshot);
    Lease lease = holdAndCutOff();

    majority.forEach(RedisNode::restartFromSnapshot);

    assertThat(majority).allSatisfy(node -> assertThat(node.keys()).as("the old state").hasSize(1));
    assertExcluded(lease, majority);
  }

  @Test
  void aFlushLetsNobodyElseIn() {
    Lease lease = holdAndCutOff();

    majority.forEach(RedisNode::flush);

    assertExcluded(lease, majority);
  }

  @Test
  @Tag("contract")
  void anEvictionLetsNobodyElseIn() {
    Lease lease = holdAndCutOff();

    majority.forEach(ForgettingTest::evictAll);

    assertThat(majority).allSatisfy(node -> assertThat(lockKeys(node)).isEmpty());
    assertThat(rival.lock("job").tryAcquire()).isEmpty();
    assertThat(rival.nodes()).allMatch(node -> node.state() == VOTING);
    takeOver(lease, rival.lock("job")).close();
  }

  @Test
  void aNodeThatKeepsEvictingStillVotes() {
    RedisNode node = deployment.node(0);
    deployment.node(1).kill();

    for (int round = 0; round < 10; round++) {
      node.call("SET", "cached", "page", "EX", 60);
      evictAll(node);
      rival.lock("job").tryAcquire().orElseThrow().close();
    }
  }

  @Test
  void aFailoverToALaggingReplicaLetsNobodyElseIn() throws Exception {
    List<RedisNode> replicas = laggingReplicas();
    Lease lease = holdAndCutOff();

    for (int i = 0; i < replicas.size(); i++) {
      majority.get(i).kill();
      replicas.get(i).promote();
      rivalLinks.link(i).redirect(replicas.get(i));
    }

    assertExcluded(lease, replicas);
  }

  @Test
  void aFailBackToTheSameProcessLetsNobodyElseIn() throws Exception {
    List<RedisNode> replicas = laggingReplicas();
    Lease lease = holdAndCutOff();

    // The rival hears nothing meanwhile, so it cannot go by having seen a replica.
    rivalLinks.silence();
    for (int i = 0; i < replicas.size(); i++) {
      replicas.get(i).promote();
      majority.get(i).replicate(replicas.get(i));
      majority.get(i).promote();
    }
    rivalLinks.heal();

    assertExcluded(lease, majority);
  }

  @Test
  void aClientWithAShorterLeaseTimeWaitsOutTheLongerOneThatItHasSeen() {
    Redlock hasty =
        deployment.client(
            Deployment.builder(deployment.nodes().uris())
                .leaseTime(Duration.ofSeconds(1))
                .maxLeaseTime(Duration.ofSeconds(1)));
    rival.close();
    Lease lease = holdAndCutOff();

    deployment.nodes().forEach(RedisNode::restart);

    takeOver(lease, hasty.lock("job")).close();
  }

  private static void evictAll(RedisNode node) {
    node.call("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
    node.call("CONFIG", "SET", "maxmemory", 1);
    await().until(() -> lockKeys(node).isEmpty());
    node.call("CONFIG", "SET", "maxmemory", 0);
    node.call("CONFIG", "SET", "maxmemory-policy", "noeviction");
  }

  /** Replicas with their primaries' state, which get nothing that is written from now on. */
  private List<RedisNode> laggingReplicas() throws InterruptedException {
    List<RedisNode> replicas = majority.stream().map(deployment.nodes()::startReplica).toList();
    // A first replica changes its primary's identity, which starts a restart wait.
    tokenOf(holder.lock("before"));
    awaitAllVoting(holder);
    awaitAllVoting(rival);
    for (int i = 0; i < replicas.size(); i++) {
      assertThat(majority.get(i).callForLong("WAIT", 1, PATIENCE.toMillis())).isEqualTo(1);
      Links dead = deployment.nodes().newLinks();
      dead.cut();
      replicas.get(i).call("REPLICAOF", "127.0.0.1", dead.link(i).port());
    }
    return replicas;
  }

  private Lease holdAndCutOff() {
    Lease lease = holder.lock("job").tryAcquire().orElseThrow();
    await().until(() -> deployment.nodes().all().stream().allMatch(n -> !lockKeys(n).isEmpty()));
    holderLinks.cut();
    return lease;
  }

  private void assertExcluded(Lease lease, List<RedisNode> forgetful) {
    assertThat(forgetful).allSatisfy(node -> assertThat(lockKeys(node)).isEmpty());
    assertKeptOut(lease, rival.lock("job"), Duration.ZERO);
    awaitStates(rival, RESTART_WAIT, RESTART_WAIT, VOTING);
    takeOver(lease, rival.lock("job")).close();
  }
}
