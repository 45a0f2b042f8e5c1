package dev.redlock.kinds;

import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Deployment;
import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LossReason;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code holdFor}, {@code detach}, and a release by handle. */
class FixedTermTest {
  @RegisterExtension static final Deployment deployment = new Deployment(3);

  private static final Duration LONG_TERM = Duration.ofMinutes(10);

  private static final List<Function<Redlock, DistributedLock>> KINDS =
      List.of(
          client -> client.lock("job"),
          client -> client.fairLock("job"),
          client -> client.readWriteLock("job").readLock(),
          client -> client.semaphore("job", 3),
          client -> client.multiLock("job", "report"));

  private final Redlock other = deployment.client();

  @Test
  void theLockStaysTakenAfterItsHolderIsCutOffAndALateReleaseFreesIt() throws Exception {
    Links links = deployment.nodes().newLinks();
    Redlock holder = deployment.client(links);
    Lease lease = holder.lock("job").holdFor(LONG_TERM).acquire(PATIENCE);
    assertThat(lease.remaining()).isLessThanOrEqualTo(LEASE);

    links.cut();
    await().until(() -> !lease.isValid());

    assertThat(other.lock("job").tryAcquire(LEASE)).isEmpty();
    assertThatThrownBy(lease::detach).isInstanceOf(LeaseLostException.class);
    links.heal();
    Deployment.awaitAllVoting(holder);
    lease.release();
    other.lock("job").acquire(PATIENCE).close();
  }

  @Test
  void theLeaseAndTheLockEndWithTheTerm() throws Exception {
    Duration term = LEASE.multipliedBy(3).dividedBy(2);
    long began = System.nanoTime();
    Lease lease = deployment.client().lock("job").holdFor(term).acquire(PATIENCE);

    other.lock("job").acquire(PATIENCE).close();

    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThanOrEqualTo(term);
    assertThat(lease.lossReason()).contains(LossReason.HOLD_LIMIT);
  }

  @Test
  void aNodeThatRestartsGetsTheTermBack() throws Exception {
    try (Lease lease = other.lock("job").holdFor(LONG_TERM).acquire(PATIENCE)) {
      RedisNode node = deployment.node(0);
      node.restart();

      await().until(() -> node.callForLong("PTTL", "lock:job") > LONG_TERM.toMillis() / 2);
      assertThat(lease.isValid()).isTrue();
    }
  }

  @Test
  void aNodeThatRestartsGetsAHoldAtLeastBack() throws Exception {
    try (Lease lease = other.lock("job").holdAtLeast(LONG_TERM).acquire(PATIENCE)) {
      RedisNode node = deployment.node(0);
      node.restart();

      await().until(() -> node.callForLong("PTTL", "lock:job") > LONG_TERM.toMillis() / 2);
      assertThat(lease.changeHoldLimits(Duration.ZERO, LONG_TERM)).isTrue();
    }
  }

  @Test
  void aReleaseThatTheServersCouldNotWriteIsSentAgain() throws Exception {
    Lease lease = other.lock("job").holdFor(LONG_TERM).acquire(PATIENCE);
    deployment.nodes().forEach(node -> node.call("CONFIG", "SET", "min-replicas-to-write", 1));
    try {
      lease.release();
    } finally {
      deployment.nodes().forEach(node -> node.call("CONFIG", "SET", "min-replicas-to-write", 0));
    }

    other.lock("job").acquire(PATIENCE).close();
  }

  @Test
  void aHandleFreesItsOwnHoldOfAnyKindFromAnotherClient() throws Exception {
    for (Function<Redlock, DistributedLock> kind : KINDS) {
      Redlock holder = deployment.client();
      String handle;
      try (Lease lease = kind.apply(holder).holdFor(LONG_TERM).acquire(PATIENCE)) {
        handle = lease.detach();
        assertThat(lease.isValid()).isFalse();
        assertThat(lease.detach()).isEqualTo(handle);
      }
      holder.close();
      assertThat(other.lock("job").tryAcquire()).isEmpty();

      assertThat(other.release(" " + handle + "\n")).isTrue();

      try (Lease next = other.lock("job").tryAcquire().orElseThrow()) {
        assertThat(other.release(handle)).isFalse();
        assertThat(other.lock("job").tryAcquire()).isEmpty();
        assertThat(next.isValid()).isTrue();
      }
    }
  }

  @Test
  void aReleaseByHandleKeepsTheHoldAtLeast() throws Exception {
    long began = System.nanoTime();
    Lease lease = other.lock("job").holdFor(LONG_TERM).holdAtLeast(LEASE).acquire(PATIENCE);

    assertThat(other.release(lease.detach())).isTrue();

    other.lock("job").acquire(PATIENCE).close();
    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(LEASE.minusMillis(5));
  }

  @Test
  void aReleaseByHandleSaysWhenTooFewNodesAnswer() throws Exception {
    String handle = other.lock("job").holdFor(LONG_TERM).acquire(PATIENCE).detach();
    deployment.node(0).kill();
    deployment.node(1).kill();

    assertThatThrownBy(() -> other.release(handle)).isInstanceOf(QuorumUnavailableException.class);
  }

  @Test
  void onlyALeaseWithATermCanBeDetachedAndOnlyAWholeHandleIsTaken() throws Exception {
    try (Lease plain = other.lock("job").acquire(PATIENCE)) {
      assertThatThrownBy(plain::detach).hasMessageContaining("holdFor");
      assertThat(plain.isValid()).isTrue();
    }
    String handle = other.lock("job").holdFor(LONG_TERM).acquire(PATIENCE).detach();
    for (String bad : List.of("", "job", handle.substring(0, handle.length() - 3), handle + "AA")) {
      assertThatThrownBy(() -> other.release(bad))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("handle");
    }
    assertThat(other.release(handle)).isTrue();
  }
}
