package dev.redlock.kinds;

import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.kinds.Observe.awaitQueued;
import static dev.redlock.kinds.Observe.passThrough;
import static dev.redlock.kinds.Observe.since;
import static dev.redlock.kinds.Observe.throughout;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.LeaderElection;
import dev.redlock.LeaderListener;
import dev.redlock.Lease;
import dev.redlock.LockStatus;
import dev.redlock.LossReason;
import dev.redlock.Redlock;
import dev.redlock.testkit.Links;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaderElectionTest {

  @RegisterExtension static final Deployment deployment = new Deployment(3);

  /** Runs its hooks, and records each call as it ends. */
  private static final class Terms implements LeaderListener {
    final BlockingQueue<Lease> elected = new LinkedBlockingQueue<>();
    final List<LossReason> losses = new CopyOnWriteArrayList<>();
    volatile Consumer<Lease> whenElected = lease -> {};
    volatile Consumer<Lease> whenLost = lease -> {};

    @Override
    public void onElected(Lease lease) {
      try {
        whenElected.accept(lease);
      } finally {
        elected.add(lease);
      }
    }

    @Override
    public void onLost(Lease lease, LossReason reason) {
      try {
        whenLost.accept(lease);
      } finally {
        losses.add(reason);
      }
    }

    Lease next() throws InterruptedException {
      Lease lease = elected.poll(PATIENCE.toSeconds(), SECONDS);
      assertThat(lease).as("the next term").isNotNull();
      return lease;
    }
  }

  private final Terms first = new Terms();
  private final Terms second = new Terms();
  private Redlock a;
  private Redlock b;

  @BeforeEach
  void connect() {
    a = deployment.client();
    b = deployment.client();
  }

  @Test
  void aLeaderThatThrowsOnItsInterruptKeepsTheLockUntilItHasStopped() throws Exception {
    CompletableFuture<Void> working = new CompletableFuture<>();
    CompletableFuture<LockStatus.State> whileStopping = new CompletableFuture<>();
    first.whenElected =
        lease -> {
          working.complete(null);
          while (!Thread.currentThread().isInterrupted()) {
            LockSupport.park();
          }
          throw new IllegalStateException("interrupted");
        };
    first.whenLost = lease -> whileStopping.complete(b.inspect("boss").state());
    LeaderElection leader = a.leaderElection("boss", first);
    working.get();

    leader.close();

    assertThat(whileStopping.get()).isEqualTo(LockStatus.State.HELD);
  }

  @Test
  void oneCandidateLeadsForAsLongAsItLives() throws Exception {
    try (LeaderElection leader = a.leaderElection("boss", first)) {
      Lease term = first.next();
      try (LeaderElection remote = b.leaderElection("boss", second);
          LeaderElection local = a.leaderElection("boss", second)) {
        throughout(
            LEASE.plusMillis(300),
            () -> {
              assertThat(leader.lease()).containsSame(term);
              assertThat(remote.isLeader() || local.isLeader()).isFalse();
            });
        assertThat(b.lock("boss").tryAcquire()).isEmpty();
      }
      assertThat(first.losses).isEmpty();
    }
    passThrough(b.lock("boss"), PATIENCE);
    assertThat(second.elected).isEmpty();
  }

  @Test
  void aLeaderThatIsCutOffStepsDownFirstAndStandsAgainOnceHealed() throws Exception {
    Links links = deployment.nodes().newLinks();
    try (LeaderElection cutOff = deployment.client(links).leaderElection("boss", first)) {
      Lease old = first.next();
      CompletableFuture<Boolean> twoLeaders = new CompletableFuture<>();
      second.whenElected = lease -> twoLeaders.complete(cutOff.isLeader());
      LeaderElection successor = b.leaderElection("boss", second);

      links.cut();

      Lease next = second.next();
      assertThat(twoLeaders).isCompletedWithValue(false);
      assertThat(next.token()).isGreaterThan(old.token());
      await().until(() -> first.losses.size() == 1);
      links.heal();
      awaitQueued(a, "boss", 1);
      assertThat(cutOff.isLeader()).isFalse();
      successor.close();
      assertThat(first.next().token()).isGreaterThan(next.token());
    }
  }

  @Test
  void aClosedLeaderHasStoppedBeforeTheNextStarts() throws Exception {
    LeaderElection leader = a.leaderElection("boss", first);
    first.next();
    first.whenLost = lease -> LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
    CompletableFuture<List<LossReason>> heard = new CompletableFuture<>();
    second.whenElected = lease -> heard.complete(List.copyOf(first.losses));
    try (LeaderElection successor = b.leaderElection("boss", second)) {
      awaitQueued(a, "boss", 1);

      leader.close();
      leader.close();

      assertThat(leader.isLeader()).isFalse();
      assertThat(Task.result(heard)).containsExactly(LossReason.CLOSED);
      assertThat(successor.isLeader()).isTrue();
    }
    passThrough(b.lock("boss"), PATIENCE);
    assertThat(first.elected).isEmpty();
  }

  @Test
  void aLeaderThatReleasesGoesToTheBackOfTheQueue() throws Exception {
    try (LeaderElection one = a.leaderElection("boss", first)) {
      Lease term = first.next();
      try (LeaderElection two = b.leaderElection("boss", second)) {
        awaitQueued(a, "boss", 1);

        term.release();

        Lease next = second.next();
        assertThat(two.isLeader() && !one.isLeader()).isTrue();
        awaitQueued(b, "boss", 1);
        next.release();
        assertThat(first.next().token()).isGreaterThan(next.token());
        assertThat(first.losses).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLeaderThatThrowsStepsDownAndStandsAgainAfterAPause(boolean error) throws Exception {
    first.whenElected =
        lease -> {
          first.whenElected = later -> {};
          if (error) {
            throw new NoClassDefFoundError("cannot start");
          }
          throw new IllegalStateException("cannot start");
        };
    long began = System.nanoTime();
    try (LeaderElection candidate = a.leaderElection("boss", first)) {
      Lease failed = first.next();

      Lease again = first.next();

      assertThat(since(began)).isGreaterThan(Duration.ofSeconds(1));
      assertThat(again.token()).isGreaterThan(failed.token());
      assertThat(failed.isValid()).isFalse();
      assertThat(candidate.lease()).containsSame(again);
    }
  }

  @Test
  void aLossInterruptsOnElectedAndOnLostFollowsItEvenWhereThatThrows() throws Exception {
    CompletableFuture<Boolean> inOrder = new CompletableFuture<>();
    first.whenElected =
        lease -> {
          first.whenElected = later -> {};
          b.revoke("boss");
          while (!Thread.currentThread().isInterrupted()) {
            LockSupport.park();
          }
        };
    first.whenLost =
        lease -> {
          inOrder.complete(first.elected.contains(lease));
          throw new IllegalStateException("cannot stop");
        };
    try (LeaderElection candidate = a.leaderElection("boss", first)) {
      assertThat(Task.result(inOrder)).isTrue();

      assertThat(first.next().token()).isLessThan(first.next().token());
      assertThat(first.losses).containsExactly(LossReason.REVOKED);
      assertThat(candidate.isLeader()).isTrue();
    }
  }

  @Test
  void aLeaderMayWithdrawFromItsOwnListener() throws Exception {
    Lease gate = b.lock("boss").acquire(PATIENCE);
    LeaderElection candidate = a.leaderElection("boss", first);
    CompletableFuture<Duration> took = new CompletableFuture<>();
    first.whenElected =
        lease -> {
          long began = System.nanoTime();
          candidate.close();
          took.complete(since(began));
        };

    gate.close();

    assertThat(Task.result(took))
        .as("close does not wait for itself")
        .isLessThan(Duration.ofSeconds(1));
    await().until(() -> first.losses.equals(List.of(LossReason.CLOSED)));
    passThrough(b.lock("boss"), PATIENCE);
    assertThat(first.elected).hasSize(1);
  }

  @Test
  void closingAtAnyMomentLeavesNoLeader() throws Exception {
    for (long micros = 0; micros < 3000; micros += 50) {
      LeaderElection candidate = a.leaderElection("boss", first);
      LockSupport.parkNanos(micros * 1000);

      candidate.close();

      passThrough(b.lock("boss"), PATIENCE);
      assertThat(candidate.isLeader()).isFalse();
    }
    assertThat(first.losses).hasSameSizeAs(first.elected);
  }

  @Test
  void closingTheClientEndsTheTermAndTheCandidacy() throws Exception {
    LeaderElection leader = a.leaderElection("boss", first);
    LeaderElection follower = a.leaderElection("boss", first);
    first.next();

    a.close();

    await().until(() -> first.losses.equals(List.of(LossReason.CLOSED)));
    passThrough(b.lock("boss"), PATIENCE);
    assertThat(leader.isLeader() || follower.isLeader()).isFalse();
    assertThat(first.elected).isEmpty();
  }

  @Test
  void aCandidateThatStartsInAnOutageIsElectedAfterIt() throws Exception {
    Links links = deployment.nodes().newLinks();
    Redlock client = deployment.client(links);
    links.cut(0, 1);
    try (LeaderElection candidate = client.leaderElection("boss", first)) {
      throughout(Duration.ofMillis(300), () -> assertThat(candidate.isLeader()).isFalse());

      links.heal();

      assertThat(first.next().isValid()).isTrue();
    }
  }
}
