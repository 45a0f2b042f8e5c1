package dev.redlock;

import static dev.redlock.Checks.awaitReleased;
import static dev.redlock.Checks.expiredKeys;
import static dev.redlock.Checks.refusal;
import static dev.redlock.Checks.timed;
import static dev.redlock.Checks.tokenOf;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.awaitAllVoting;
import static dev.redlock.NodeStatus.State.UNREACHABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Nodes that are down, frozen or out of reach. */
class OutageTest {
  @RegisterExtension static final Deployment deployment = new Deployment(5);

  /** The default, and so what a call would cost that waited for a silent node. */
  private static final Duration NODE_TIMEOUT = Duration.ofMillis(500);

  @Test
  void noFrozenMinorityMakesACallWait() {
    Redlock client = deployment.client();
    List<Duration> times = new ArrayList<>();
    for (int first = 0; first < 5; first++) {
      for (int second = first + 1; second < 5; second++) {
        DistributedLock lock = client.lock("job" + first + second);
        deployment.node(first).freeze();
        deployment.node(second).freeze();

        times.add(timed(() -> lock.tryAcquire().orElseThrow().close()));

        deployment.nodes().forEach(RedisNode::thaw);
        awaitAllVoting(client);
      }
    }

    assertThat(times).allSatisfy(time -> assertThat(time).isLessThan(NODE_TIMEOUT));
  }

  @Test
  void moreBytesThanAFrozenNodesSocketTakesHoldNobodyUp() {
    Redlock client = deployment.client();
    deployment.node(0).freeze();

    for (int round = 0; round < 20; round++) {
      IntStream.range(0, 100)
          .mapToObj(i -> client.lock(i + "x".repeat(1000)).acquireAsync(PATIENCE))
          .toList()
          .forEach(lease -> assertThat(lease.join().release()).isTrue());
    }

    deployment.node(0).thaw();
    awaitAllVoting(client);
  }

  @Test
  void aClientStartsWithAMinorityDownAndTheyJoinLater() throws Exception {
    deployment.node(0).kill();
    deployment.node(1).freeze();

    Redlock client = deployment.build(deployment.builder());
    client.lock("job").tryAcquire().orElseThrow().close();

    deployment.nodes().restore();
    awaitAllVoting(client);
    deployment.node(2).kill();
    deployment.node(3).kill();
    assertThat(tokenOf(client.lock("job"))).isPositive();
  }

  @Test
  void aClientStartsWithAllNodesDownAndItsWaiterRidesThatOut() throws Exception {
    deployment.nodes().forEach(RedisNode::kill);

    DistributedLock lock = deployment.build(deployment.builder()).lock("job");
    assertThat(refusal(lock).nodes()).hasSize(5).allMatch(node -> node.state() == UNREACHABLE);
    CompletableFuture<Lease> waiting = lock.acquireAsync(PATIENCE);

    deployment.nodes().restore();
    assertThat(waiting.get().release()).isTrue();
  }

  @Test
  void onlyTheClientThatReachesThreeOfFiveAcquires() {
    Links two = deployment.nodes().newLinks();
    Links three = deployment.nodes().newLinks();
    DistributedLock a = deployment.client(two).lock("job");
    DistributedLock b = deployment.client(three).lock("job");
    two.cut(2, 3, 4);
    three.cut(0, 1);

    refusal(a);
    try (Lease lease = b.tryAcquire().orElseThrow()) {
      refusal(a);
      assertThat(lease.isValid()).isTrue();
    }
  }

  @Test
  void fourNodesSplitTwoAndTwoGrantNothingAndUndoTheirVotes() {
    Links left = deployment.nodes().newLinks();
    Links right = deployment.nodes().newLinks();
    Redlock a = deployment.client(Deployment.builder(left.uris().subList(0, 4)));
    Redlock b = deployment.client(Deployment.builder(right.uris().subList(0, 4)));
    long expired = expiredKeys(deployment.nodes());
    left.silence(2, 3);
    right.silence(0, 1);

    CompletableFuture<?> other = CompletableFuture.runAsync(() -> refusal(b.lock("job")));
    refusal(a.lock("job"));

    assertThat(other).succeedsWithin(PATIENCE);
    awaitReleased(deployment.nodes(), expired);
  }

  @Test
  void aShortWaitEndsOnTimeOnAHeldLockAndOnFrozenNodes() {
    Duration wait = Duration.ofMillis(500);
    Duration latest = wait.plus(NODE_TIMEOUT);
    DistributedLock lock = deployment.client().lock("job");

    try (Lease held = deployment.client().lock("job").tryAcquire().orElseThrow()) {
      assertThat(timed(() -> assertThat(lock.tryAcquire(wait)).isEmpty())).isBetween(wait, latest);
      assertThatThrownBy(() -> lock.acquire(wait))
          .isInstanceOf(LockTimeoutException.class)
          .hasMessageContaining("job")
          .hasMessageContaining(Long.toString(ProcessHandle.current().pid()));
      assertThat(held.isValid()).isTrue();
    }

    deployment.nodes().forEach(RedisNode::freeze);
    Duration onFrozenNodes =
        timed(() ->
            assertThatThrownBy(() -> lock.tryAcquire(wait))
                .isInstanceOf(QuorumUnavailableException.class));
    assertThat(onFrozenNodes).isBetween(wait, latest);
  }
}
