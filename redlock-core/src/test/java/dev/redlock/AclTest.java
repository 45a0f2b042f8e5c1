package dev.redlock;

import static dev.redlock.Checks.lossOf;
import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.NodeStatus.State.VOTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.internal.script.Script;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A user who has only the key prefix and the documented commands. */
@Tag("contract")
class AclTest {
  private static final String RULES = "~lock:* resetchannels &lock:* -@all " + Script.ACL_COMMANDS;

  @RegisterExtension
  static final Deployment deployment =
      new Deployment(RedisNodes.builder(3).user("app", "hush", RULES));

  @BeforeEach
  void restoreTheRights() {
    changeRights(RULES);
    deployment.nodes().forEach(node -> node.call("ACL", "LOG", "RESET"));
  }

  @Test
  void everythingWorksAndNothingIsDenied() throws Exception {
    Redlock a = deployment.client();
    List<String> bare = deployment.nodes().all().stream().map(RedisNode::address).toList();
    Redlock b = deployment.client(Deployment.builder(bare).username("app").password("hush"));
    List<Lease> leases = new ArrayList<>();
    for (DistributedLock lock :
        List.of(
            a.lock("m").holdAtLeast(Duration.ofMillis(100)),
            a.fairLock("f"),
            a.readWriteLock("r").readLock(),
            a.semaphore("s", 1),
            a.multiLock("x", "y"))) {
      leases.add(lock.acquire(PATIENCE));
    }
    List<CompletableFuture<Lease>> waiters =
        Stream.of(b.lock("m"), b.fairLock("f"), b.lock("r"), b.semaphore("s", 1), b.lock("y"))
            .map(lock -> lock.acquireAsync(PATIENCE))
            .toList();

    await().during(LEASE).until(() -> leases.stream().allMatch(Lease::isValid));
    assertThat(b.inspectAll())
        .extracting(LockStatus::name)
        .containsExactly("f", "m", "r", "s", "x", "y");
    assertThat(b.diagnose().nodes()).allMatch(node -> node.state() == VOTING);
    assertThat(b.revoke("m")).hasSize(1);
    assertThat(lossOf(leases.get(0))).isEqualTo(LossReason.REVOKED);
    leases.forEach(Lease::release);
    waiters.forEach(waiter -> waiter.join().close());

    for (RedisNode node : deployment.nodes()) {
      assertThat(node.call("ACL", "LOG")).isEqualTo(List.of());
    }
  }

  @Test
  void aUserWithoutChannelsStillGetsTheLockAfterARelease() throws Exception {
    changeRights("resetchannels");
    Redlock a = deployment.client();
    Lease lease = a.lock("job").tryAcquire().orElseThrow();
    CompletableFuture<Lease> waiter = deployment.client().lock("job").acquireAsync(PATIENCE);
    await().until(() -> a.inspect("job").waiters() == 1);

    assertThat(lease.release()).isTrue();

    assertThat(waiter.get().release()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-info", "-evalsha -eval", "-time", "-set", "resetkeys ~other:*"})
  void aMissingRightIsAnErrorThatSaysSoAndNeverBusy(String change) {
    deployment.client().close();
    changeRights(change);

    assertThatThrownBy(() -> deployment.build(deployment.builder()).lock("job").tryAcquire())
        .isInstanceOf(RedlockException.class)
        .hasMessageContaining(deployment.node(0).address())
        .hasMessageMatching("(?is).*(permission|right|ACL|can't run).*")
        .hasMessageNotContaining("hush");
  }

  private static void changeRights(String rules) {
    Object[] words = ("SETUSER app " + rules).split(" ", -1);
    deployment.nodes().forEach(node -> node.call("ACL", words));
  }
}
