package dev.redlock.reactor;

import static dev.redlock.reactor.ReactorLocks.currentLease;
import static dev.redlock.reactor.ReactorLocks.tryWithLock;
import static dev.redlock.reactor.ReactorLocks.withLock;
import static dev.redlock.reactor.ReactorLocks.withLockMany;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LockTimeoutException;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class ReactorLocksTest {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final Duration BRIEFLY = Duration.ofMillis(200);
  private static final RedisNodes NODES = RedisNodes.start(3);
  private static final Redlock A = client();
  private static final Redlock B = client();

  private final CompletableFuture<Lease> started = new CompletableFuture<>();
  private final CompletableFuture<String> work = new CompletableFuture<>();
  private String name;
  private DistributedLock lock;
  private DistributedLock rival;

  private static Redlock client() {
    return Redlock.builder().nodes(NODES.uris()).maxLeaseTime(Duration.ofSeconds(2)).build();
  }

  @BeforeEach
  void name(TestInfo test) {
    name = test.getDisplayName();
    lock = A.lock(name);
    rival = B.lock(name);
  }

  @AfterEach
  void nothingStaysHeld() {
    work.complete("end");
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(PATIENCE)
        .until(() -> List.of(A, B).stream().allMatch(ReactorLocksTest::isIdle));
  }

  private static boolean isIdle(Redlock client) {
    return client.activity().leases().isEmpty() && client.waiterCount() == 0;
  }

  @AfterAll
  static void close() {
    A.close();
    B.close();
    NODES.close();
  }

  /** Deaf to cancellation, as a JDBC call is. */
  private Mono<String> blockingWork(Lease lease) {
    return Mono.fromCallable(
        () -> {
          started.complete(lease);
          return work.join();
        });
  }

  @Test
  void eachSubscriptionHoldsTheLockAndTheValueComesAfterTheRelease() {
    Mono<Long> token =
        withLock(
            lock,
            PATIENCE,
            lease ->
                currentLease()
                    .doOnNext(found -> assertThat(found).isSameAs(lease))
                    .doOnNext(found -> assertThat(rival.tryAcquire()).isEmpty())
                    .map(Lease::token));
    assertThat(A.waiterCount()).isZero();

    long first = token.doOnNext(x -> rival.tryAcquire().orElseThrow().close()).block(PATIENCE);

    assertThat(token.block(PATIENCE)).isGreaterThan(first);
    assertThatThrownBy(() -> token.then(currentLease()).block(PATIENCE))
        .hasMessageContaining("inside no lock");
  }

  @Test
  void aFluxRespectsDemandAndHoldsTheLockUntilItIsCancelled() {
    AtomicInteger made = new AtomicInteger();

    List<Integer> values =
        withLockMany(lock, PATIENCE, x -> Flux.range(0, 1000).doOnNext(i -> made.incrementAndGet()))
            .doOnNext(i -> assertThat(rival.tryAcquire()).isEmpty())
            .take(3)
            .collectList()
            .block(PATIENCE);

    assertThat(values).containsExactly(0, 1, 2);
    assertThat(made).hasValue(3);
  }

  @Test
  void everyKindOfFailureReleases() {
    RuntimeException failure = new IllegalStateException("own");
    Function<Lease, Mono<String>> throwing =
        lease -> {
          throw failure;
        };

    assertThatThrownBy(() -> withLock(lock, PATIENCE, throwing).block()).isSameAs(failure);
    assertThatThrownBy(() -> tryWithLock(lock, x -> Mono.error(failure)).block()).isSameAs(failure);
    assertThatThrownBy(() -> withLock(lock, PATIENCE, x -> null).block())
        .hasMessageContaining("null instead of a publisher");
    rival.tryAcquire().orElseThrow().close();
  }

  @Test
  void onlyThisLockBeingBusyIsASkip() throws Exception {
    Mono<String> impatient = withLock(lock, Duration.ZERO, this::blockingWork);
    Lease holder = rival.acquire(PATIENCE);

    assertThat(tryWithLock(lock, this::blockingWork).block(PATIENCE)).isNull();
    assertThatThrownBy(() -> tryWithLock(A.lock("other"), x -> impatient).block(PATIENCE))
        .isInstanceOf(LockTimeoutException.class);

    holder.close();
    assertThat(started).isNotDone();
  }

  @Test
  void aLossCancelsThePublisherAndFailsTheSubscriber() {
    AtomicBoolean cancelled = new AtomicBoolean();
    Mono<Object> endless =
        Mono.never().doOnSubscribe(x -> B.revoke(name)).doOnCancel(() -> cancelled.set(true));

    assertThatThrownBy(() -> withLock(lock, PATIENCE, x -> endless).block(PATIENCE))
        .isInstanceOf(LeaseLostException.class);
    await().untilTrue(cancelled);
  }

  @Test
  void cancellingKeepsTheLockWhileTheSubscribingThreadWorks() throws Exception {
    assertHeldAfterCancelling(this::blockingWork);
  }

  @Test
  void cancellingKeepsTheLockWhileAScheduledTaskWorks() throws Exception {
    assertHeldAfterCancelling(
        lease ->
            Mono.delay(Duration.ofMillis(1))
                .then(blockingWork(lease).subscribeOn(Schedulers.boundedElastic())));
  }

  @Test
  void cancellingKeepsTheLockWhileATaskWorksUnderAnInnerLock() throws Exception {
    assertHeldAfterCancelling(
        outer ->
            withLock(
                A.lock("inner"),
                PATIENCE,
                inner -> blockingWork(inner).subscribeOn(Schedulers.boundedElastic())));
  }

  private void assertHeldAfterCancelling(Function<Lease, Mono<String>> body) throws Exception {
    Lease holder = rival.acquire(PATIENCE);
    Disposable subscription = withLockMany(lock, PATIENCE, body).subscribe();
    holder.close();
    assertThat(started).succeedsWithin(PATIENCE);

    subscription.dispose();

    assertThat(rival.tryAcquire(BRIEFLY).map(Lease::release)).isEmpty();
    work.complete("done");
    rival.acquire(PATIENCE).close();
  }

  /** Work that Reactor cannot see, like a statement that the database is running. */
  private Mono<String> remoteWork(Lease lease) {
    return Mono.fromFuture(work, true).doOnSubscribe(x -> started.complete(lease));
  }

  @Test
  void aCancelledMonoKeepsTheLockUntilItEnds() throws Exception {
    Disposable subscription = withLock(lock, PATIENCE, this::remoteWork).subscribe();
    assertThat(started).succeedsWithin(PATIENCE);

    subscription.dispose();

    assertThat(rival.tryAcquire(BRIEFLY).map(Lease::release)).isEmpty();
    work.complete("done");
    rival.acquire(Duration.ofSeconds(3)).close();
  }

  @Test
  void aCancelledFluxKeepsTheLockUntilALockedMonoInsideItEnds() throws Exception {
    assertHeldAfterCancelling(outer -> withLock(lock, PATIENCE, this::remoteWork));
  }

  @Test
  void aCancelledMonoThatNeverEndsIsCancelledAfterAWhile() throws Exception {
    AtomicBoolean cancelled = new AtomicBoolean();
    Disposable subscription =
        withLock(lock, PATIENCE, x -> remoteWork(x).doOnCancel(() -> cancelled.set(true)))
            .subscribe();
    assertThat(started).succeedsWithin(PATIENCE);

    subscription.dispose();

    rival.acquire(PATIENCE).close();
    assertThat(cancelled).isTrue();
  }

  @Test
  void aLossCancelsAMonoUnderAnInnerLockAtOnce() {
    AtomicBoolean cancelled = new AtomicBoolean();
    Mono<Object> endless =
        Mono.never().doOnRequest(x -> B.revoke(name)).doOnCancel(() -> cancelled.set(true));
    Mono<Object> inner = withLock(A.lock("inner"), PATIENCE, x -> endless);

    assertThatThrownBy(() -> withLock(lock, PATIENCE, x -> inner).block(PATIENCE))
        .isInstanceOf(LeaseLostException.class);
    await().atMost(Duration.ofSeconds(3)).untilTrue(cancelled);
  }

  @Test
  void aTaskThatTheBodyOnlySetOffDoesNotDelayItsResult() {
    Function<Lease, Mono<Lease>> body =
        lease -> {
          blockingWork(lease).subscribeOn(Schedulers.boundedElastic()).subscribe();
          return Mono.fromFuture(started).publishOn(Schedulers.parallel());
        };

    assertThat(withLock(lock, PATIENCE, body).block(PATIENCE)).isNotNull();
  }

  @Test
  void callsInsideThePublisherReenterOneAtATime() {
    AtomicInteger inside = new AtomicInteger();
    Mono<Long> nested =
        withLock(
            A.lock(name),
            PATIENCE,
            lease -> {
              assertThat(inside.incrementAndGet()).isOne();
              return Mono.delay(Duration.ofMillis(2))
                  .doOnNext(x -> inside.decrementAndGet())
                  .thenReturn(lease.token());
            });

    List<Long> tokens =
        withLockMany(
                lock,
                PATIENCE,
                lease ->
                    Flux.range(0, 20)
                        .flatMap(i -> nested.subscribeOn(Schedulers.parallel()))
                        .startWith(lease.token()))
            .collectList()
            .block(PATIENCE);

    assertThat(tokens).hasSize(21).containsOnly(tokens.get(0));
  }

  @Test
  void aSubscriptionInsideAThreadsLockReenters() throws Exception {
    lock.withLock(
        PATIENCE,
        lease -> {
          assertThat(tryWithLock(lock, Mono::just).block(PATIENCE)).isSameAs(lease);
        });
  }

  @Test
  void tenThousandRandomlyCancelledCallsLeaveNothingHeldAndNeverOverlap() throws Exception {
    int names = 16;
    Random random = new Random(1);
    AtomicIntegerArray inside = new AtomicIntegerArray(names);
    AtomicInteger overlaps = new AtomicInteger();
    AtomicInteger ran = new AtomicInteger();
    AtomicInteger interrupted = new AtomicInteger();
    AtomicInteger failures = new AtomicInteger();
    Semaphore inFlight = new Semaphore(32);
    for (int i = 0; i < 10_000; i++) {
      int index = random.nextInt(names);
      long nanos = random.nextInt(1_000_000);
      Mono<Object> blocking =
          Mono.fromRunnable(
              () -> {
                ran.incrementAndGet();
                overlaps.addAndGet(inside.getAndIncrement(index));
                long end = System.nanoTime() + nanos;
                while (end - System.nanoTime() > 0) {
                  LockSupport.parkNanos(end - System.nanoTime());
                  interrupted.addAndGet(Thread.interrupted() ? 1 : 0);
                }
                inside.decrementAndGet(index);
              });
      Mono<?> body =
          switch (random.nextInt(3)) {
            case 0 -> blocking;
            case 1 -> blocking.subscribeOn(Schedulers.boundedElastic());
            default -> Mono.delay(Duration.ofNanos(nanos)).then(blocking);
          };
      inFlight.acquire();
      DistributedLock chosen = (random.nextBoolean() ? A : B).lock("n" + index);
      Flux<?> locked =
          random.nextBoolean()
              ? withLock(chosen, PATIENCE, lease -> body).flux()
              : withLockMany(chosen, PATIENCE, lease -> body);
      Disposable call =
          locked
              .doFinally(signal -> inFlight.release())
              .subscribe(null, failure -> failures.incrementAndGet());
      Schedulers.single()
          .schedule(call::dispose, random.nextInt(1 << random.nextInt(17)), MICROSECONDS);
    }
    inFlight.acquire(32);
    for (int index = 0; index < names; index++) {
      B.lock("n" + index).acquire(PATIENCE).close();
    }

    assertThat(overlaps).hasValue(0);
    assertThat(failures).hasValue(0);
    assertThat(ran.get()).isBetween(1, 9_999);
    assertThat(interrupted).as("cancelled while running").hasPositiveValue();
  }
}
