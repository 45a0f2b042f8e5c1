package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.NodeStatus.State.RESTART_WAIT;
import static dev.redlock.NodeStatus.State.VOTING;
import static dev.redlock.kinds.Observe.passThrough;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Deployment;
import dev.redlock.Lease;
import dev.redlock.LossReason;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.RedlockAdmin;
import dev.redlock.RedlockBuilder;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Leases outlive a loss of data on every node, and the restart wait can be skipped on purpose. */
class SurvivalTest {
  private static final Duration LEASE = Duration.ofSeconds(3);

  @RegisterExtension
  static final Deployment deployment = new Deployment(RedisNodes.builder(4), LEASE);

  private final Links links = deployment.nodes().newLinks();

  @Test
  @Tag("contract")
  void leasesOutliveARestartOfTheOnlyNodeAndOfAllNodes() throws Exception {
    assertLeasesOutlive(() -> deployment.nodes().forEach(RedisNode::restart));
  }

  @Test
  void leasesOutliveAFlushAndASecondOneInTheWait() throws Exception {
    assertLeasesOutlive(() -> {
      deployment.nodes().forEach(RedisNode::flush);
      await().until(() -> deployment.node(0).keys().contains("lock:MUTEX"));
      deployment.nodes().forEach(RedisNode::flush);
    });
  }

  @Test
  void leasesOutliveAFailoverToReplicasThatNeverSawThem() throws Exception {
    List<RedisNode> replicas =
        deployment.nodes().all().stream().map(deployment.nodes()::startReplica).toList();
    replicas.forEach(RedisNode::promote);
    assertLeasesOutlive(() -> {
      for (int i = 0; i < replicas.size(); i++) {
        links.link(i).redirect(replicas.get(i));
        deployment.node(i).kill();
      }
    });
  }

  @Test
  void aLeaseEndsIfItsNodeIsBackOnlyAfterItsValidity() throws Exception {
    Redlock client = skipping(builder(links.uris().subList(0, 1)));
    Lease lease = client.lock("job").acquire(PATIENCE);
    deployment.node(0).kill();

    assertThat(Task.result(lease.whenLost())).isEqualTo(LossReason.QUORUM_UNAVAILABLE);
  }

  @Test
  void theWaitIsSkippedOnceAndTokensStillRise() throws Exception {
    RedlockBuilder builder = Redlock.builder().nodes(deployment.nodes().uris().subList(1, 4));
    long token = 0;
    Redlock client = null;
    for (int round = 0; round < 3; round++) {
      deployment.nodes().forEach(RedisNode::restart);
      long began = System.nanoTime();
      try (RedlockAdmin admin = builder.buildAdmin()) {
        admin.skipRestartWait();
      }
      client = deployment.build(builder);
      long next = passThrough(client.lock("job"), Duration.ZERO);
      assertThat(Observe.since(began)).isLessThan(RedlockBuilder.DEFAULT_LEASE_TIME);
      assertThat(next).isGreaterThan(token);
      token = next;
    }
    Redlock last = client;
    last.skipRestartWait();

    deployment.nodes().forEach(RedisNode::flush);

    assertThatThrownBy(() -> last.lock("job").tryAcquire())
        .isInstanceOf(QuorumUnavailableException.class);
    await().until(() -> last.nodes().stream().allMatch(node -> node.state() == RESTART_WAIT));
    // The other tests need nodes that do not remember this restart wait.
    deployment.nodes().forEach(RedisNode::kill);
  }

  /** Holds every kind of lock on node 0 alone, and on the other three. */
  private void assertLeasesOutlive(Runnable fault) throws Exception {
    List<List<String>> layouts = List.of(links.uris().subList(0, 1), links.uris().subList(1, 4));
    List<Redlock> holders = layouts.stream().map(uris -> skipping(builder(uris))).toList();
    List<Redlock> rivals = layouts.stream().map(uris -> deployment.client(builder(uris))).toList();
    int count = Kind.values().length * layouts.size();
    List<Lease> leases =
        Task.atOnce(
            count,
            i ->
                Kind.cycling(i / 2)
                    .of(holders.get(i % 2), Kind.cycling(i / 2).name())
                    .acquire(PATIENCE));

    fault.run();

    for (Redlock rival : rivals) {
      await().until(() -> rival.nodes().stream().allMatch(node -> node.state() == RESTART_WAIT));
    }
    for (Redlock rival : rivals) {
      await().until(() -> rival.nodes().stream().allMatch(node -> node.state() == VOTING));
    }
    for (int i = 0; i < count; i++) {
      Kind kind = Kind.cycling(i / 2);
      Redlock rival = rivals.get(i % 2);
      assertThat(kind.rival(rival, kind.name()).tryAcquire()).as("%s", leases.get(i)).isEmpty();
      leases.get(i).close();
      assertThat(passThrough(kind.rival(rival, kind.name()), PATIENCE))
          .isGreaterThan(leases.get(i).token());
    }
  }

  private static RedlockBuilder builder(List<String> uris) {
    return Redlock.builder().nodes(uris).maxLeaseTime(LEASE);
  }

  private static Redlock skipping(RedlockBuilder builder) {
    try (RedlockAdmin admin = builder.buildAdmin()) {
      admin.skipRestartWait();
    }
    return deployment.client(builder);
  }
}
