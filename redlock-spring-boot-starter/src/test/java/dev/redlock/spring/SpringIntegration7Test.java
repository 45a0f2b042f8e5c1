package dev.redlock.spring;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.redlock.JavaLock;
import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LossReason;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.integration.support.locks.DistributedLock;
import org.springframework.integration.support.locks.RenewableLockRegistry;

class SpringIntegration7Test {

  @Test
  // The registry has no generics, to run on version 6 too; assertEndsAtItsLimit unlocks.
  @SuppressWarnings({"unchecked", "LockNotBeforeTry"})
  void theRegistrysLocksTakeATimeToLive() throws InterruptedException {
    try (RedisNodes node = RedisNodes.start(1);
        Redlock redlock =
            Redlock.builder().nodes(node.uris()).maxLeaseTime(ofMillis(1500)).build()) {
      RenewableLockRegistry<DistributedLock> registry = new RedlockRegistry(redlock, "orders");
      DistributedLock lock = registry.obtain("1");

      lock.lock(ofMillis(500));
      assertEndsAtItsLimit(lock);

      assertThat(lock.tryLock(Duration.ofSeconds(10), ofMillis(500))).isTrue();
      assertEndsAtItsLimit(lock);

      lock.lock();
      registry.renewLock("1", ofMillis(500));
      assertEndsAtItsLimit(lock);

      assertThat(registry.executeLocked("1", () -> "ran")).isEqualTo("ran");
    }
  }

  private static void assertEndsAtItsLimit(DistributedLock lock) {
    Lease lease = ((JavaLock) lock).currentLease().orElseThrow();
    await().untilAsserted(() -> assertThat(lease.lossReason()).contains(LossReason.HOLD_LIMIT));
    assertThatThrownBy(lock::unlock).isInstanceOf(LeaseLostException.class);
  }
}
