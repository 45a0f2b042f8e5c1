package dev.redlock;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.Deployment.lockKeys;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.Optional;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Steps and assertions that many tests share. */
final class Checks {
  private Checks() {}

  /** One try, where "cannot tell" is as good as "busy". */
  static Optional<Lease> attempt(DistributedLock lock) {
    try {
      return lock.tryAcquire();
    } catch (QuorumUnavailableException e) {
      return Optional.empty();
    }
  }

  /**
   * Has a rival try without pause until it is granted. That must be after the lease has ended, and
   * with a higher token.
   */
  static Lease takeOver(Lease held, DistributedLock rival) {
    assertKeptOut(held, rival, Duration.ZERO);
    Lease next = await().until(() -> attempt(rival), Optional::isPresent).orElseThrow();
    assertThat(held.isValid()).as("the first lease is valid beside the second").isFalse();
    assertThat(next.token()).isGreaterThan(held.token());
    return next;
  }

  /** Has a rival try for this long, and once at least, while the lease stays valid. */
  static void assertKeptOut(Lease held, DistributedLock rival, Duration time) {
    long start = System.nanoTime();
    await()
        .until(() -> {
          Optional<Lease> second = attempt(rival);
          assertThat(held.isValid()).as("valid, not lost for %s", held.lossReason()).isTrue();
          assertThat(second).as("a second lease").isEmpty();
          return System.nanoTime() - start >= time.toNanos();
        });
  }

  /** Ends the first restart wait of servers that a test has just started. */
  static RedlockBuilder skippingTheWait(RedlockBuilder builder) {
    try (RedlockAdmin admin = builder.buildAdmin()) {
      admin.skipRestartWait();
    }
    return builder;
  }

  /** Acquires and releases. */
  static long tokenOf(DistributedLock lock) throws InterruptedException {
    try (Lease lease = lock.acquire(PATIENCE)) {
      return lease.token();
    }
  }

  static LossReason lossOf(Lease lease) throws Exception {
    return lease.whenLost().toCompletableFuture().get(PATIENCE.toSeconds(), SECONDS);
  }

  static QuorumUnavailableException refusal(DistributedLock lock) {
    Throwable thrown = catchThrowable(lock::tryAcquire);
    assertThat(thrown).isInstanceOf(QuorumUnavailableException.class);
    return (QuorumUnavailableException) thrown;
  }

  static void awaitStates(Redlock client, NodeStatus.State... states) {
    await()
        .untilAsserted(() ->
            assertThat(client.nodes())
                .extracting(NodeStatus::state)
                .as("%s", client.nodes())
                .containsExactly(states));
  }

  /** How many keys have ever run out on these nodes. */
  static long expiredKeys(RedisNodes nodes) {
    // A key that ran out is counted only once it is looked at, which SCAN does and KEYS does not.
    nodes.forEach(node -> node.call("SCAN", 0, "COUNT", 1_000_000));
    return nodes.all().stream().mapToLong(node -> Long.parseLong(node.info("expired_keys"))).sum();
  }

  /** Waits until no lock key is left, and checks that none went by running out. */
  static void awaitReleased(RedisNodes nodes, long expiredBefore) {
    await()
        .untilAsserted(() -> assertThat(nodes).allSatisfy(n -> assertThat(lockKeys(n)).isEmpty()));
    assertThat(expiredKeys(nodes)).as("keys that ran out").isEqualTo(expiredBefore);
  }

  static Duration timed(ThrowingCallable call) {
    long start = System.nanoTime();
    assertThat(catchThrowable(call)).isNull();
    return Duration.ofNanos(System.nanoTime() - start);
  }
}
