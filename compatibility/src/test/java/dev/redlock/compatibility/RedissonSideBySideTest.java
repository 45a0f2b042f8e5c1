package dev.redlock.compatibility;

import static dev.redlock.compatibility.LockLibrary.LEASE;
import static dev.redlock.compatibility.LockLibrary.WAIT;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.redlock.LeaseLostException;
import dev.redlock.NodeStatus;
import dev.redlock.compatibility.LockLibrary.WithRedisson;
import dev.redlock.compatibility.LockLibrary.WithRedlock;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.client.codec.StringCodec;

/** Runs each line of the Redisson tables in docs/migrating.md on both libraries. */
@SuppressWarnings("LockNotBeforeTry") // Each test has a name of its own, so none is left blocked.
class RedissonSideBySideTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private static RedisNodes nodes;
  private static WithRedisson redisson;
  private static WithRedisson otherRedisson;
  private static WithRedlock redlock;
  private static WithRedlock otherRedlock;

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private final String name = UUID.randomUUID().toString();

  /** What two clients of one library do. */
  private interface Scenario {
    void run(LockLibrary a, LockLibrary b) throws Exception;
  }

  @BeforeAll
  static void start() {
    nodes = RedisNodes.start(3);
    redlock = WithRedlock.connect(nodes.uris());
    otherRedlock = WithRedlock.connect(nodes.uris());
    redisson = WithRedisson.connect(nodes.node(0).uri());
    otherRedisson = WithRedisson.connect(nodes.node(0).uri());
    await()
        .until(() ->
            Stream.of(redlock, otherRedlock)
                .flatMap(client -> client.redlock().nodes().stream())
                .allMatch(node -> node.state() == NodeStatus.State.VOTING));
  }

  @AfterAll
  static void stop() {
    List.of(redlock, otherRedlock, redisson, otherRedisson).forEach(LockLibrary::close);
    nodes.close();
  }

  @Test
  void aLockIsReentrantAndBelongsToItsThread() throws Exception {
    onBoth((a, b) -> {
      a.lock(name).lock();
      assertThat(a.lock(name).tryLock()).isTrue();
      assertThat(threads.submit(() -> isFree(a.lock(name))).get()).isFalse();
      assertThat(threads.submit(() -> a.isHeldByCurrentThread(name)).get()).isFalse();
      assertThatThrownBy(threads.submit(a.lock(name)::unlock)::get)
          .hasCauseInstanceOf(IllegalMonitorStateException.class);

      a.lock(name).unlock();
      assertThat(a.isHeldByCurrentThread(name)).isTrue();
      assertThat(b.lock(name).tryLock(50, MILLISECONDS)).isFalse();
      a.lock(name).unlock();
      assertThat(a.isHeldByCurrentThread(name)).isFalse();
      assertThat(isFree(b.lock(name))).isTrue();
    });
  }

  @Test
  void aLockWithoutATermIsRenewedUntilItsClientIsGone() throws Exception {
    onBoth((a, b) -> {
      try (LockLibrary leaving = anotherLike(a)) {
        leaving.lock(name).lock();
        assertStaysLocked(b, LEASE.plusMillis(500));
        assertThat(b.timeToLive(name)).isPositive().isLessThanOrEqualTo(LEASE);
      }
      await().until(() -> isFree(b.lock(name)));
    });
  }

  @Test
  void aLockWithATermOutlivesItsClient() throws Exception {
    onBoth((a, b) -> {
      try (LockLibrary leaving = anotherLike(a)) {
        assertThat(leaving.tryLock(name, WAIT, MINUTE)).isTrue();
      }
      assertStaysLocked(b, LEASE.plusMillis(500));
      assertThat(b.tryLock(name, Duration.ofMillis(50), MINUTE)).isFalse();
      assertThat(b.timeToLive(name)).isBetween(Duration.ofSeconds(30), MINUTE);
    });
  }

  @Test
  void aTermEndsByItselfAndItsThreadCanLockAgainWithoutAnUnlock() throws Exception {
    onBoth((a, b) -> {
      a.lock(name, Duration.ofSeconds(1));
      await().until(() -> isFree(b.lock(name)));

      assertThat(a.tryLock(name, WAIT, MINUTE)).isTrue();
      assertThat(b.isLocked(name)).isTrue();
      a.lock(name).unlock();
      assertThat(isFree(b.lock(name))).isTrue();
    });
  }

  @Test
  void reentryStartsTheTermAnewAndTheLastUnlockEndsIt() throws Exception {
    onBoth((a, b) -> {
      a.lock(name, Duration.ofSeconds(20));
      assertThat(a.tryLock(name, Duration.ZERO, MINUTE)).isTrue();
      assertThat(b.timeToLive(name)).isGreaterThan(Duration.ofSeconds(30));

      a.lock(name).unlock();
      assertThat(b.isLocked(name)).isTrue();
      a.lock(name).unlock();
      assertThat(b.isLocked(name)).isFalse();
    });
  }

  @Test
  void reentryWithoutATermReplacesTheTermOnlyInRedisson() throws Exception {
    onBoth((a, b) -> {
      a.lock(name, MINUTE);
      a.lock(name).lock();
      assertThat(b.timeToLive(name).compareTo(LEASE) <= 0).isEqualTo(a instanceof WithRedisson);
      a.lock(name).unlock();
      a.lock(name).unlock();
    });
  }

  @Test
  void anAsynchronousLockIsUnlockedFromAnyThread() throws Exception {
    onBoth((a, b) -> {
      var unlock = a.lockAsync(name).toCompletableFuture().get();
      var next = b.lockAsync(name).toCompletableFuture();
      assertThat(isFree(b.lock(name))).isFalse();
      assertThat(next).isNotDone();

      threads.submit(unlock::get).get().toCompletableFuture().get();
      next.get().get().toCompletableFuture().get();
      assertThat(a.isLocked(name)).isFalse();
    });
  }

  @Test
  void tokensRiseFromHolderToHolder() throws Exception {
    onBoth((a, b) -> {
      List<Long> tokens = new ArrayList<>();
      for (LockLibrary holder : List.of(a, b, a, b)) {
        tokens.add(holder.lockAndGetToken(name));
        holder.lock(name).unlock();
      }
      assertThat(tokens).isSorted().doesNotHaveDuplicates();
      assertThat(tokens.getFirst() > Integer.MAX_VALUE).isEqualTo(a instanceof WithRedlock);
    });
  }

  @Test
  void aFairLockServesInTheOrderOfArrival() throws Exception {
    onBoth((a, b) -> {
      List<Integer> served = new CopyOnWriteArrayList<>();
      try (LockLibrary c = anotherLike(a)) {
        a.fairLock(name).lock();
        List<LockLibrary> waiters = List.of(b, c, a);
        for (int i = 0; i < waiters.size(); i++) {
          int place = i + 1;
          Lock lock = waiters.get(i).fairLock(name);
          threads.execute(() -> {
            lock.lock();
            try {
              served.add(place);
            } finally {
              lock.unlock();
            }
          });
          await().until(() -> fairWaiters(a) == place);
        }
        a.fairLock(name).unlock();
        await().untilAsserted(() -> assertThat(served).containsExactly(1, 2, 3));
      }
    });
  }

  @Test
  void readersShareAndAWriterMayAlsoRead() throws Exception {
    onBoth((a, b) -> {
      a.readWriteLock(name).readLock().lock();
      assertThat(isFree(b.readWriteLock(name).readLock())).isTrue();
      assertThat(isFree(b.readWriteLock(name).writeLock())).isFalse();
      a.readWriteLock(name).readLock().unlock();

      a.readWriteLock(name).writeLock().lock();
      assertThat(isFree(b.readWriteLock(name).readLock())).isFalse();
      assertThat(isFree(a.readWriteLock(name).readLock())).isTrue();
      a.readWriteLock(name).writeLock().unlock();
    });
  }

  @Test
  void aMultiLockTakesAllNamesOrNone() throws Exception {
    onBoth((a, b) -> {
      String second = name + ":2";
      b.lock(second).lock();
      assertThat(a.multiLock(name, second).tryLock()).isFalse();
      await().until(() -> isFree(b.lock(name)));
      b.lock(second).unlock();

      a.multiLock(name, second).lock();
      assertThat(List.of(name, second)).noneMatch(each -> isFree(b.lock(each)));
      a.multiLock(name, second).unlock();
      assertThat(List.of(name, second)).allMatch(each -> isFree(b.lock(each)));
    });
  }

  @Test
  void aSemaphoreAdmitsItsPermitsAndAnyClientReturnsOneByItsId() throws Exception {
    onBoth((a, b) -> {
      Runnable release = a.tryPermit(name, 2).orElseThrow();
      String id = a.tryPermit(name, 2, MINUTE).orElseThrow();
      assertThat(b.tryPermit(name, 2)).isEmpty();

      release.run();
      assertThat(b.tryPermit(name, 2, MINUTE)).isPresent();
      assertThat(b.tryPermit(name, 2)).isEmpty();

      assertThat(b.releasePermit(name, id)).isTrue();
      await().until(() -> b.tryPermit(name, 2, Duration.ofMillis(500)).isPresent());
      await().until(() -> a.tryPermit(name, 2, MINUTE).isPresent());
    });
  }

  @Test
  @SuppressWarnings("deprecation") // Redisson has deprecated it, and people still migrate from it.
  void aLockOnSeveralServersNeedsOnlyAMajority() throws Exception {
    try (WithRedisson second = WithRedisson.connect(nodes.node(1).uri());
        WithRedisson third = WithRedisson.connect(nodes.node(2).uri())) {
      RLock[] parts =
          Stream.of(redisson, second, third)
              .map(client -> client.redisson().getLock(name))
              .toArray(RLock[]::new);
      List<Lock> locks = List.of(new org.redisson.RedissonRedLock(parts), redlock.lock(name));

      for (WithRedisson server : List.of(second, third)) {
        // A stranger takes both libraries' keys on one more server.
        threads.submit(() -> server.lock(name, MINUTE)).get();
        server.redisson().getBucket("lock:" + name, StringCodec.INSTANCE).set("stranger", MINUTE);
        boolean majorityIsFree = server.equals(second);
        for (Lock lock : locks) {
          assertThat(isFree(lock)).as("%s", lock).isEqualTo(majorityIsFree);
        }
      }
    }
  }

  @Test
  void aLockThatWasTakenAwayFreesAndTheUsualFinallyBlockLeavesItsThreadUsable() throws Exception {
    onBoth((a, b) -> {
      a.lock(name).lock();
      b.forceUnlock(name);
      assertThat(b.lock(name).tryLock(WAIT.toSeconds(), SECONDS)).isTrue();

      // Here the two differ: Redisson's finally block hides the loss.
      assertThat(a.isHeldByCurrentThread(name)).isEqualTo(a instanceof WithRedlock);
      assertThatThrownBy(a.lock(name)::unlock).isInstanceOf(lateUnlockIn(a));

      assertThat(a.isHeldByCurrentThread(name)).isFalse();
      assertThat(isFree(a.lock(name))).isFalse();
      b.lock(name).unlock();
      assertThat(isFree(a.lock(name))).isTrue();
    });
  }

  @Test
  void anUnlockAfterTheTermThrowsAndLeavesTheNextHolderAlone() throws Exception {
    onBoth((a, b) -> {
      a.lock(name, Duration.ofSeconds(1));
      b.lock(name).lock();

      assertThat(a.isHeldByCurrentThread(name)).isEqualTo(a instanceof WithRedlock);
      assertThatThrownBy(a.lock(name)::unlock).isInstanceOf(lateUnlockIn(a));
      assertThat(a.isLocked(name)).isTrue();
      b.lock(name).unlock();
    });
  }

  @Test
  void anUpgradeFromReadToWriteIsRefusedWithAnExceptionOnlyHere() {
    redisson.readWriteLock(name).readLock().lock();
    assertThat(redisson.readWriteLock(name).writeLock().tryLock()).isFalse();
    redisson.readWriteLock(name).readLock().unlock();

    redlock.readWriteLock(name).readLock().lock();
    assertThatThrownBy(redlock.readWriteLock(name).writeLock()::tryLock)
        .isInstanceOf(IllegalStateException.class);
    redlock.readWriteLock(name).readLock().unlock();
  }

  @Test
  void aDowngradeFromWriteToReadAdmitsOtherReadersOnlyInRedisson() throws Exception {
    onBoth((a, b) -> {
      a.readWriteLock(name).writeLock().lock();
      a.readWriteLock(name).readLock().lock();
      a.readWriteLock(name).writeLock().unlock();

      assertThat(isFree(b.readWriteLock(name).readLock())).isEqualTo(a instanceof WithRedisson);
      a.readWriteLock(name).readLock().unlock();
    });
  }

  /** The two libraries use different keys, so they can run at the same time. */
  private void onBoth(Scenario scenario) throws Exception {
    List<Callable<Boolean>> runs =
        List.of(
            () -> run(scenario, redisson, otherRedisson),
            () -> run(scenario, redlock, otherRedlock));
    for (Future<Boolean> run : threads.invokeAll(runs, 60, SECONDS)) {
      run.get();
    }
  }

  private static boolean run(Scenario scenario, LockLibrary a, LockLibrary b) {
    try {
      scenario.run(a, b);
      return true;
    } catch (Exception | AssertionError e) {
      throw new AssertionError(a.getClass().getSimpleName() + ": " + e, e);
    }
  }

  private static LockLibrary anotherLike(LockLibrary client) {
    return client instanceof WithRedisson
        ? WithRedisson.connect(nodes.node(0).uri())
        : WithRedlock.connect(nodes.uris());
  }

  private static Class<? extends RuntimeException> lateUnlockIn(LockLibrary client) {
    return client instanceof WithRedisson
        ? IllegalMonitorStateException.class
        : LeaseLostException.class;
  }

  private int fairWaiters(LockLibrary client) {
    return client instanceof WithRedisson
        ? redisson.redisson().getList("redisson_lock_queue:{" + name + "}").size()
        : redlock.redlock().inspect(name).waiters();
  }

  private void assertStaysLocked(LockLibrary client, Duration time) {
    await().during(time).until(() -> client.isLocked(name) && !isFree(client.lock(name)));
  }

  private static boolean isFree(Lock lock) {
    boolean acquired = lock.tryLock();
    if (acquired) {
      lock.unlock();
    }
    return acquired;
  }
}
