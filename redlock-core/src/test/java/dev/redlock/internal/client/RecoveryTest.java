package dev.redlock.internal.client;

import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.Deployment.awaitAllVoting;
import static dev.redlock.internal.client.ClientFaults.breakStep;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Deployment;
import dev.redlock.DistributedLock;
import dev.redlock.LeaderElection;
import dev.redlock.LeaderListener;
import dev.redlock.Lease;
import dev.redlock.LockListener;
import dev.redlock.LossReason;
import dev.redlock.NodeStatus;
import dev.redlock.NodeStatus.State;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.internal.runtime.ProtocolLoop;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A client whose own steps throw or stand still. */
class RecoveryTest {
  @RegisterExtension static final Deployment deployment = new Deployment(3);

  @Test
  void anErrorInAStepTellsHoldersFailsWaitersAndLeavesAWorkingClient() throws Exception {
    List<Object> heard = new CopyOnWriteArrayList<>();
    LockListener listener =
        new LockListener() {
          @Override
          public void onLost(Lease lease, LossReason reason, Duration held) {
            heard.add(reason);
          }

          @Override
          public void onNodeChanged(NodeStatus node) {
            heard.add(node.state());
          }
        };
    Redlock client = deployment.client(deployment.builder().listener(listener));
    Lease held = client.lock("job").acquire(PATIENCE);
    CompletableFuture<LossReason> loss = held.whenLost().toCompletableFuture();
    CompletableFuture<Lease> waiting = client.lock("job").acquireAsync(Duration.ofHours(1));
    FutureTask<Lease> blocked = new FutureTask<>(client.lock("job")::acquire);
    new Thread(blocked).start();
    await().until(() -> client.activity().waiters().size() == 2);

    breakStep(client);

    assertThat(loss.get(15, SECONDS)).isEqualTo(LossReason.CLIENT_FAILED);
    assertThat(held.isValid()).isFalse();
    assertThatThrownBy(() -> waiting.get(15, SECONDS))
        .hasCauseInstanceOf(QuorumUnavailableException.class)
        .hasMessageContaining("starting afresh");
    assertThatThrownBy(() -> blocked.get(15, SECONDS))
        .hasCauseInstanceOf(QuorumUnavailableException.class);
    awaitAllVoting(client);
    try (Lease next = client.lock("job").acquire(PATIENCE)) {
      assertThat(next.token()).isGreaterThan(held.token());
    }
    assertThat(client.waiterCount()).isZero();
    await()
        .untilAsserted(() ->
            assertThat(heard)
                .containsSubsequence(LossReason.CLIENT_FAILED, State.UNREACHABLE, State.VOTING));
  }

  @Test
  void aLeaseFromBeforeAFailureKeepsItsLockUntilItIsReleased() throws Exception {
    Redlock client = deployment.client();
    Lease held = client.lock("job").holdFor(Duration.ofHours(1)).acquire(PATIENCE);

    breakStep(client);
    awaitAllVoting(client);
    assertThat(client.lock("job").tryAcquire()).isEmpty();

    assertThat(held.releaseAsync().toCompletableFuture().get(15, SECONDS)).isFalse();
    client.lock("job").acquire(PATIENCE).close();
  }

  @Test
  void theRestartWaitOfOtherClientsIsKeptThroughAFailure() {
    Redlock client = deployment.client();
    Engine engine = ((DefaultRedlock) client).engine;
    deployment.nodes().forEach(node -> node.freeze());
    engine.loop.run(() -> engine.group.sawRestartWait(60_000));
    ProtocolLoop before = engine.loop;

    breakStep(client);

    await().until(() -> !engine.loop.equals(before));
    assertThat(engine.loop.call(engine.group::restartWaitMillis)).isEqualTo(60_000);
    client.close();
    // A node that had read the long wait would hold up the other tests.
    deployment.nodes().forEach(node -> node.restart());
  }

  @Test
  void leadersAndCandidatesStandAgainAfterAFailure() {
    Redlock client = deployment.client();
    List<LossReason> losses = new CopyOnWriteArrayList<>();
    LeaderListener listener =
        new LeaderListener() {
          @Override
          public void onElected(Lease lease) {}

          @Override
          public void onLost(Lease lease, LossReason reason) {
            losses.add(reason);
          }
        };
    LeaderElection first = client.leaderElection("boss", listener);
    await().until(first::isLeader);
    try (LeaderElection second = client.leaderElection("boss", listener)) {
      breakStep(client);

      await().until(() -> losses.contains(LossReason.CLIENT_FAILED));
      first.close();
      await().until(second::isLeader);
    }
  }

  @Test
  void whileNoStepCanRunCallsEndAndNodesShowIt() throws Exception {
    Redlock client = deployment.client();
    Engine engine = ((DefaultRedlock) client).engine;
    Lease held = client.lock("held").acquire(PATIENCE);
    Lease released = client.lock("released").acquire(PATIENCE);
    deployment.nodes().forEach(node -> node.freeze());
    FutureTask<Lease> sent = new FutureTask<>(() -> client.lock("sent").acquire(LEASE));
    new Thread(sent).start();
    await().until(() -> client.activity().waiters().size() == 1);
    try (ClientFaults.Fault _ = ClientFaults.stickInStep(client)) {
      deployment.nodes().forEach(node -> node.thaw());

      client.lock("cancelled").acquireAsync(PATIENCE).cancel(false);
      var _ = released.releaseAsync();
      assertThat(released.isValid()).isFalse();
      assertThat(held.whenLost().toCompletableFuture()).isNotDone();
      assertThatThrownBy(() -> client.lock("queued").acquire(Duration.ofMillis(100)))
          .isInstanceOf(QuorumUnavailableException.class)
          .hasMessageContaining("threads are not running");
      assertThatThrownBy(() -> sent.get(15, SECONDS))
          .hasCauseInstanceOf(QuorumUnavailableException.class);
      await().until(() -> client.nodes().stream().noneMatch(node -> node.state() == State.VOTING));
      assertThat(held.lossReason()).contains(LossReason.PROCESS_PAUSED);
    }

    awaitAllVoting(client);
    await().until(() -> engine.loop.call(engine.client::isIdle));
    client.lock("sent").acquire(PATIENCE).close();
    assertThat(client.waiterCount()).isZero();
  }

  @Test
  void aCallerThatOverflowsItsStackCostsNoOtherLease() throws Exception {
    Redlock client = deployment.client();
    Engine engine = ((DefaultRedlock) client).engine;
    try (Lease bystander = client.lock("bystander").acquire(PATIENCE)) {
      DistributedLock lock = client.lock("deep").holdAtMost(Duration.ofMillis(100));
      lock.acquire(PATIENCE).release();
      Thread thread = new Thread(null, () -> lockOnTheWayUp(lock), "deep", 256 * 1024);
      thread.start();
      thread.join();

      assertThat(engine.loop.failure()).isNull();
      assertThat(bystander.isValid()).isTrue();
    }
  }

  /** Tries the lock with ever more stack left, starting with none. Returns the tries still due. */
  @SuppressWarnings("InfiniteRecursion") // It ends with the stack.
  private static int lockOnTheWayUp(DistributedLock lock) {
    int due;
    try {
      due = lockOnTheWayUp(lock);
    } catch (StackOverflowError e) {
      due = 400;
    }
    try {
      if (due > 0) {
        lock.tryAcquire().ifPresent(Lease::release);
      }
    } catch (StackOverflowError _) {
      // This thread's own call may fail.
    }
    return due - 1;
  }
}
