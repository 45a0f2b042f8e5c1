package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.kinds.Observe.awaitQueued;
import static dev.redlock.kinds.Observe.passThrough;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LockTimeoutException;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.testkit.Links;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

@SuppressWarnings({"FutureReturnValueIgnored", "LockNotBeforeTry"}) // Such callers are under test.
class WithLockAsyncTest extends TwoClients {
  private final CompletableFuture<Lease> started = new CompletableFuture<>();
  private final CompletableFuture<String> work = new CompletableFuture<>();

  private CompletionStage<String> startWork(Lease lease) {
    started.complete(lease);
    return work;
  }

  private static CompletionStage<Long> token(Lease lease) {
    return completedFuture(lease.token());
  }

  @TestFactory
  Stream<DynamicTest> theLockIsHeldUntilTheStageEndsAndIsFreeBeforeTheResult() {
    return Task.forEachKind(kind -> {
      CompletableFuture<String> own = new CompletableFuture<>();
      DistributedLock rival = kind.rival(b, kind.name());
      var result = kind.of(a, kind.name()).withLockAsync(PATIENCE, lease -> own);
      await().until(() -> own.getNumberOfDependents() > 0);

      assertThat(rival.tryAcquire()).isEmpty();
      own.complete("done");

      assertThat(Task.result(result)).isEqualTo("done");
      passThrough(rival, Duration.ZERO);
    });
  }

  @Test
  void everyKindOfFailureReleases() throws Exception {
    Error failure = new StackOverflowError();
    Function<Lease, CompletionStage<String>> throwing =
        lease -> {
          throw failure;
        };
    DistributedLock lock = a.lock("order");

    assertThatThrownBy(() -> Task.result(lock.withLockAsync(PATIENCE, throwing))).isSameAs(failure);
    assertThatThrownBy(() -> Task.result(lock.tryWithLockAsync(lease -> failedFuture(failure))))
        .isSameAs(failure);
    assertThatThrownBy(() -> Task.result(lock.withLockAsync(PATIENCE, lease -> null)))
        .hasMessageContaining("null instead of a stage");

    passThrough(b.lock("order"), Duration.ZERO);
  }

  @Test
  void onlyThisLockBeingBusyIsASkip() throws Exception {
    DistributedLock busy = a.lock("busy");
    Lease holder = b.lock("busy").acquire(PATIENCE);
    Links links = deployment.nodes().newLinks();
    DistributedLock cutOff = deployment.client(links).lock("free");
    links.cut(0, 1);

    assertThat(Task.result(busy.tryWithLockAsync(this::startWork))).isEmpty();
    assertThatThrownBy(() ->
            Task.result(
                a.lock("other")
                    .tryWithLockAsync(x -> busy.withLockAsync(Duration.ZERO, this::startWork))))
        .isInstanceOf(LockTimeoutException.class);
    assertThatThrownBy(() -> Task.result(cutOff.tryWithLockAsync(this::startWork)))
        .isInstanceOf(QuorumUnavailableException.class);

    assertThat(started).isNotDone();
    holder.close();
  }

  @Test
  void cancellingAWaitLeavesTheQueueAndSkipsTheBody() throws Exception {
    Lease holder = b.lock("order").acquire(PATIENCE);
    var result = a.lock("order").withLockAsync(PATIENCE, this::startWork);
    awaitQueued(b, "order", 1);

    result.cancel(false);

    awaitQueued(b, "order", 0);
    holder.close();
    passThrough(a.lock("order"), PATIENCE);
    assertThat(started).isNotDone();
  }

  @Test
  void cancellingDoesNotFreeTheLockUnderRunningWork() throws Exception {
    var result = a.lock("order").withLockAsync(PATIENCE, this::startWork);
    Task.result(started);

    result.cancel(true);

    assertThat(b.lock("order").tryAcquire(Duration.ofMillis(300))).isEmpty();
    work.complete("done");
    passThrough(b.lock("order"), PATIENCE);
  }

  @Test
  void aLossFailsTheResultWhileTheWorkIsStillRunning() throws Exception {
    var result = a.lock("order").withLockAsync(PATIENCE, this::startWork);
    Task.result(started);

    b.revoke("order");

    assertThatThrownBy(() -> Task.result(result)).isInstanceOf(LeaseLostException.class);
    work.complete("too late");
  }

  @Test
  void everyFormReentersInsideTheBodyAndNoneOutsideIt() throws Exception {
    DistributedLock lock = a.lock("order");
    var result =
        lock.withLockAsync(
            PATIENCE,
            lease -> {
              assertThat(lock.tryWithLock(Lease::token)).contains(lease.token());
              assertThat(lock.withLockAsync(Duration.ZERO, WithLockAsyncTest::token))
                  .isCompletedWithValue(lease.token());
              assertThat(lock.asJavaLock().tryLock()).isTrue();
              lock.asJavaLock().unlock();
              return startWork(lease);
            });
    CompletableFuture.anyOf(started, result).join();

    assertThat(lock.tryWithLock(Lease::token)).isEmpty();
    assertThat(Task.result(lock.tryWithLockAsync(WithLockAsyncTest::token))).isEmpty();
    work.complete("done");
    assertThat(Task.result(result)).isEqualTo("done");
  }

  @Test
  void aBodyOnAnotherThreadIsInsideTheLocksOfItsCaller() throws Exception {
    DistributedLock outer = a.lock("outer");
    outer.asJavaLock().lock();
    long token = outer.asJavaLock().currentLease().orElseThrow().token();

    var nested =
        a.lock("inner")
            .withLockAsync(
                PATIENCE, lease -> outer.withLockAsync(Duration.ZERO, WithLockAsyncTest::token));

    assertThat(Task.result(nested)).isEqualTo(token);
    outer.asJavaLock().unlock();
  }

  @Test
  void workThatOutlivesTheOuterCallKeepsTheLock() throws Exception {
    DistributedLock lock = a.lock("order");

    var inner = lock.withLock(PATIENCE, lease -> lock.withLockAsync(PATIENCE, this::startWork));

    assertThat(lock.tryWithLock(Lease::token)).isEmpty();
    assertThat(b.lock("order").tryAcquire()).isEmpty();
    work.complete("done");
    assertThat(Task.result(inner)).isEqualTo("done");
    passThrough(b.lock("order"), Duration.ZERO);
  }

  @Test
  void callsInsideOneLockTakeTurns() throws Exception {
    DistributedLock lock = a.lock("order");
    List<Integer> order = new ArrayList<>();
    lock.asJavaLock().lock();
    lock.withLockAsync(PATIENCE, this::startWork);

    assertThat(lock.tryWithLock(Lease::token)).isEmpty();
    assertThatThrownBy(() -> lock.withLock(Duration.ofMillis(20), Lease::token))
        .isInstanceOf(LockTimeoutException.class)
        .hasMessageContaining("earlier call");
    assertThatThrownBy(
            () -> Task.result(lock.withLockAsync(Duration.ofMillis(20), WithLockAsyncTest::token)))
        .isInstanceOf(LockTimeoutException.class);
    lock.withLockAsync(PATIENCE, lease -> completedFuture(order.add(-1))).cancel(false);
    for (int i = 0; i < 10_000; i++) {
      int index = i;
      lock.withLockAsync(PATIENCE, lease -> completedFuture(order.add(index)));
    }
    assertThat(order).isEmpty();
    work.complete("done");

    int finished = lock.withLock(PATIENCE, lease -> order.size());
    assertThat(finished).isEqualTo(10_000);
    assertThat(order).isSorted();
    lock.asJavaLock().unlock();
    passThrough(b.lock("order"), PATIENCE);
  }

  @Test
  void tenThousandRandomlyCancelledCallsLeaveNothingHeldAndNeverOverlap() throws Exception {
    int names = 16;
    Random random = new Random(1);
    AtomicIntegerArray inside = new AtomicIntegerArray(names);
    AtomicInteger overlaps = new AtomicInteger();
    AtomicInteger ran = new AtomicInteger();
    AtomicInteger cancelledWhileRunning = new AtomicInteger();
    Semaphore inFlight = new Semaphore(32);
    ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
    try {
      for (int i = 0; i < 10_000; i++) {
        int name = random.nextInt(names);
        int workMicros = random.nextInt(2000);
        CompletableFuture<Boolean> own = new CompletableFuture<>();
        inFlight.acquire();
        var result =
            (random.nextBoolean() ? a : b)
                .lock("n" + name)
                .withLockAsync(
                    PATIENCE,
                    lease -> {
                      ran.incrementAndGet();
                      overlaps.addAndGet(inside.getAndIncrement(name));
                      timer.schedule(
                          () -> own.complete(inside.decrementAndGet(name) == 0),
                          workMicros,
                          MICROSECONDS);
                      return own;
                    });
        result.whenComplete((value, failure) -> inFlight.release());
        timer.schedule(
            () -> {
              if (result.cancel(true) && own.getNumberOfDependents() > 0) {
                cancelledWhileRunning.incrementAndGet();
              }
            },
            random.nextInt(1 << random.nextInt(17)),
            MICROSECONDS);
      }
      inFlight.acquire(32);
      for (int name = 0; name < names; name++) {
        passThrough(b.lock("n" + name), PATIENCE);
      }
      await().until(() -> a.activity().leases().isEmpty() && b.activity().leases().isEmpty());
    } finally {
      timer.shutdown();
    }

    assertThat(overlaps).hasValue(0);
    assertThat(ran.get()).isBetween(1, 9_999);
    assertThat(cancelledWhileRunning).hasPositiveValue();
  }
}
