package dev.redlock.shedlock;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.redlock.LockStatus;
import dev.redlock.NodeStatus;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNodesExtension;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import net.javacrumbs.shedlock.core.ExtensibleLockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import net.javacrumbs.shedlock.spring.annotation.EnableSchedulerLock;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import net.javacrumbs.shedlock.test.support.AbstractExtensibleLockProviderIntegrationTest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** ShedLock's own 15 tests, of which one has a longer lease, and ours. */
class RedlockLockProviderTest extends AbstractExtensibleLockProviderIntegrationTest {
  @RegisterExtension static final RedisNodesExtension redis = new RedisNodesExtension(3);

  private static final Duration LEASE = ofMillis(1500);

  private static Redlock redlock;

  @BeforeAll
  static void connect() {
    redlock = client(redis.nodes().uris());
    // The suite has leases of 50 ms, which must not pay for loading classes.
    redlock.lock("first").tryAcquire().orElseThrow().close();
  }

  @AfterAll
  static void disconnect() {
    redlock.close();
  }

  private static Redlock client(List<String> uris) {
    Redlock client = Redlock.builder().nodes(uris).maxLeaseTime(LEASE).build();
    awaitVoting(client);
    return client;
  }

  private static void awaitVoting(Redlock client) {
    await()
        .until(() -> client.nodes().stream().allMatch(n -> n.state() == NodeStatus.State.VOTING));
  }

  @Override
  protected ExtensibleLockProvider getLockProvider() {
    return new RedlockLockProvider(redlock);
  }

  @Override
  protected void assertUnlocked(String name) {
    assertThat(redlock.inspect(name).state()).isEqualTo(LockStatus.State.FREE);
  }

  @Override
  protected void assertLocked(String name) {
    assertThat(redlock.inspect(name).state()).isEqualTo(LockStatus.State.HELD);
  }

  /** ShedLock asks for 2 ms, all of which the drift allowance would take. This uses 300 ms. */
  @Test
  @Override
  public void shouldNotBeAbleToExtendExpiredLock() {
    SimpleLock lock =
        getLockProvider().lock(lockConfig(LOCK_NAME1, ofMillis(300), ZERO)).orElseThrow();
    sleepFor(ofMillis(600));

    assertThat(lock.extend(ofSeconds(10), ZERO)).isEmpty();
    assertUnlocked(LOCK_NAME1);
  }

  @EnableSchedulerLock(defaultLockAtMostFor = "1m")
  static class Scheduling {}

  static class Tasks {
    @SchedulerLock(name = "report")
    public void report(Runnable body) {
      body.run();
    }
  }

  @Test
  void aSchedulerLockMethodRunsUnderTheLockAndIsSkippedWhileAnotherHasIt() {
    try (var context = new AnnotationConfigApplicationContext()) {
      context.registerBean(RedlockLockProvider.class, () -> new RedlockLockProvider(redlock));
      context.register(Scheduling.class, Tasks.class);
      context.refresh();
      Tasks tasks = context.getBean(Tasks.class);
      AtomicInteger runs = new AtomicInteger();

      tasks.report(() -> {
        assertLocked("report");
        runs.incrementAndGet();
      });
      assertUnlocked("report");
      SimpleLock other = getLockProvider().lock(lockConfig("report")).orElseThrow();
      tasks.report(runs::incrementAndGet);
      other.unlock();

      assertThat(runs).hasValue(1);
    }
  }

  @Test
  void aPrefixKeepsApplicationsApart() {
    SimpleLock lock =
        new RedlockLockProvider(redlock, "billing:").lock(lockConfig(LOCK_NAME1)).orElseThrow();

    assertLocked("billing:" + LOCK_NAME1);
    assertUnlocked(LOCK_NAME1);
    lock.unlock();
  }

  @Test
  void anOutageIsAnErrorAndNotASkippedTask() {
    try (Links links = redis.nodes().newLinks();
        Redlock cutOff = client(links.uris())) {
      links.cut(0, 1);

      assertThatThrownBy(() -> new RedlockLockProvider(cutOff).lock(lockConfig(LOCK_NAME1)))
          .isInstanceOf(QuorumUnavailableException.class);
    }
  }

  @Test
  void aTaskThatIsCutOffKeepsOthersOutUntilItEnds() {
    try (Links links = redis.nodes().newLinks();
        Redlock cutOff = client(links.uris())) {
      SimpleLock task =
          new RedlockLockProvider(cutOff)
              .lock(lockConfig("cut off", ofMinutes(10), ZERO))
              .orElseThrow();
      links.cut(0, 1, 2);

      assertKeptOut("cut off", LEASE.multipliedBy(2));

      links.heal();
      awaitVoting(cutOff);
      task.unlock();
      await().untilAsserted(() -> assertUnlocked("cut off"));
    }
  }

  @Test
  void anInstanceThatVanishesKeepsTheLockForTheExtendedTimeAndNoLonger() {
    try (Redlock vanishing = client(redis.nodes().uris())) {
      SimpleLock task =
          new RedlockLockProvider(vanishing)
              .lock(lockConfig("vanished", ofSeconds(2), ZERO))
              .orElseThrow();
      assertThat(task.extend(ofSeconds(5), ZERO)).isPresent();
    }

    assertKeptOut("vanished", ofMillis(2500));
    await().untilAsserted(() -> assertUnlocked("vanished"));
  }

  @Test
  void anUnlockShortensTheTermToLockAtLeastFor() {
    getLockProvider().lock(lockConfig("short", ofMinutes(10), ofSeconds(2))).orElseThrow().unlock();

    assertLocked("short");
    await().untilAsserted(() -> assertUnlocked("short"));
  }

  private void assertKeptOut(String name, Duration time) {
    await().during(time).until(() -> getLockProvider().lock(lockConfig(name)).isEmpty());
  }
}
