package dev.redlock.compatibility;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.redlock.Lease;
import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import dev.redlock.RedlockBuilder;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** The three releases of docs/migrating.md. Redisson's server is also one of the nodes. */
class RedissonRollOverTest {
  private static final String NAME = "order:1001";
  private static final Duration WAIT = Duration.ofSeconds(30);

  private static RedisNodes nodes;
  private static RedissonClient redisson;
  private static Redlock redlock;

  private interface Release {
    void locked(Runnable work) throws InterruptedException;
  }

  private static final Release OLD =
      work -> {
        RLock old = redisson.getLock(NAME);
        assertThat(old.tryLock(WAIT.toSeconds(), SECONDS)).isTrue();
        try {
          work.run();
        } finally {
          old.unlock();
        }
      };

  private static final Release NEW =
      work -> {
        try (Lease _ = redlock.lock(NAME).acquire(WAIT)) {
          work.run();
        }
      };

  private static final Release BOTH = work -> NEW.locked(() -> holding(OLD, work));

  @BeforeAll
  static void start() {
    nodes = RedisNodes.start(3);
    Config config = new Config();
    config.useSingleServer().setAddress(nodes.node(0).uri()).setConnectionMinimumIdleSize(2);
    redisson = Redisson.create(config);
    redlock = builder().build();
    await()
        .until(() -> redlock.nodes().stream().allMatch(n -> n.state() == NodeStatus.State.VOTING));
  }

  @AfterAll
  static void stop() {
    redlock.close();
    redisson.shutdown(0, 5, SECONDS);
    nodes.close();
  }

  private static RedlockBuilder builder() {
    return Redlock.builder().nodes(nodes.uris()).maxLeaseTime(Duration.ofMillis(1500));
  }

  @Test
  void neighbouringReleasesNeverOverlap() throws Exception {
    assertThat(overlaps(OLD, BOTH)).isZero();
    assertThat(overlaps(BOTH, NEW)).isZero();
  }

  @Test
  void skippingTheMiddleReleaseGivesTwoHolders() throws Exception {
    assertThat(overlaps(OLD, NEW)).isPositive();
  }

  @Test
  void oneKeyForBothLibrariesDoesNotWork() throws InterruptedException {
    try (Redlock sameKeys = builder().keyPrefix("").build();
        Lease _ = sameKeys.lock("shared").acquire(WAIT)) {
      await().until(() -> nodes.node(0).keys().contains("shared"));

      assertThatThrownBy(redisson.getLock("shared")::tryLock).hasMessageContaining("WRONGTYPE");
    }
  }

  /** Four threads of each release enter 50 times each. Counts the entries that met a holder. */
  private static int overlaps(Release one, Release other) throws Exception {
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger overlaps = new AtomicInteger();
    Runnable work =
        () -> {
          if (inside.incrementAndGet() > 1) {
            overlaps.incrementAndGet();
          }
          LockSupport.parkNanos(MILLISECONDS.toNanos(1));
          inside.decrementAndGet();
        };
    List<Callable<Object>> instances = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      Release release = i % 2 == 0 ? one : other;
      instances.add(
          Executors.callable(() -> {
            for (int entry = 0; entry < 50; entry++) {
              holding(release, work);
            }
          }));
    }
    ExecutorService threads = Executors.newFixedThreadPool(instances.size());
    try {
      for (Future<Object> instance : threads.invokeAll(instances)) {
        instance.get();
      }
    } finally {
      threads.shutdownNow();
    }
    return overlaps.get();
  }

  private static void holding(Release release, Runnable work) {
    try {
      release.locked(work);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
