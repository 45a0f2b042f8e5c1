package dev.redlock;

import static dev.redlock.Checks.lossOf;
import static dev.redlock.Checks.takeOver;
import static dev.redlock.Deployment.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.testkit.Links;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RevokeTest {
  @RegisterExtension static final Deployment deployment = new Deployment(3);

  @Test
  @Tag("contract")
  void theHolderIsToldBeforeTheNextOneAcquiresAndMayAcquireAgain() throws Exception {
    DistributedLock lock = deployment.client().lock("job");
    DistributedLock rival = deployment.client().lock("job");
    Lease stuck = lock.acquire(PATIENCE);

    assertThat(revoke(deployment.nodes().uris()))
        .extracting(holder -> holder.details().orElseThrow().token())
        .containsExactly(stuck.token());
    takeOver(stuck, rival).close();
    assertThat(lossOf(stuck)).isEqualTo(LossReason.REVOKED);
    try (Lease again = lock.acquire(PATIENCE)) {
      Checks.assertKeptOut(again, rival, Deployment.LEASE);
    }
  }

  @Test
  void aHolderThatCannotHearOfItKeepsOthersOutForItsValidity() throws Exception {
    Links links = deployment.nodes().newLinks();
    DistributedLock rival = deployment.client().lock("job");
    Lease stuck = deployment.client(links).lock("job").acquire(PATIENCE);
    links.silence();

    assertThat(revoke(deployment.nodes().uris())).hasSize(1);
    takeOver(stuck, rival).close();
  }

  @Test
  void aRevocationOnABareQuorumIsNotHealedAway() throws Exception {
    DistributedLock rival = deployment.client().lock("job");
    Lease stuck = deployment.client().lock("job").acquire(PATIENCE);
    Links links = deployment.nodes().newLinks();
    links.cut(0);
    deployment.node(1).call("DEL", "lock:job");

    assertThat(revoke(links.uris())).hasSize(1);
    assertThat(lossOf(stuck)).isEqualTo(LossReason.REVOKED);
    rival.acquire(PATIENCE).close();
  }

  @Test
  void endsEveryReader() throws Exception {
    Redlock client = deployment.client();
    Lease first = client.readWriteLock("job").readLock().acquire(PATIENCE);
    Lease second = client.readWriteLock("job").readLock().acquire(PATIENCE);

    assertThat(client.revoke("job")).hasSize(2);
    assertThat(List.of(lossOf(first), lossOf(second))).containsOnly(LossReason.REVOKED);
    client.lock("job").acquire(PATIENCE).close();
  }

  @Test
  void endsAHoldAtLeastWithinOneRestartWait() throws Exception {
    DistributedLock lock = deployment.client().lock("job");
    lock.holdAtLeast(Duration.ofHours(1)).acquire(PATIENCE).close();

    assertThat(revoke(deployment.nodes().uris())).hasSize(1);
    assertThat(deployment.node(0).callForLong("PTTL", "lock:job"))
        .isLessThan(Deployment.LEASE.plusMillis(20).toMillis());
    lock.acquire(PATIENCE).close();
  }

  @Test
  void refusesWithoutAQuorumOrForAnotherKindOfClient() {
    deployment.client();
    assertThat(revoke(deployment.nodes().uris())).isEmpty();
    Links links = deployment.nodes().newLinks();
    links.cut(0, 1);
    assertThatThrownBy(() -> revoke(links.uris())).isInstanceOf(QuorumUnavailableException.class);

    deployment.nodes().forEach(node -> node.call("SET", "lock:job", "somebody"));
    assertThatThrownBy(() -> revoke(deployment.nodes().uris()))
        .isInstanceOf(ForeignHolderException.class)
        .hasMessageContaining("another kind of client");
    assertThat(deployment.node(0).callForLong("PTTL", "lock:job")).isEqualTo(-1);
    deployment.nodes().forEach(node -> node.call("DEL", "lock:job"));
  }

  /** With default times, as an operator would who does not know the deployment's. */
  private static List<LockStatus.Holder> revoke(List<String> uris) {
    try (RedlockAdmin admin = Redlock.builder().nodes(uris).buildAdmin()) {
      return admin.revoke("job");
    }
  }
}
