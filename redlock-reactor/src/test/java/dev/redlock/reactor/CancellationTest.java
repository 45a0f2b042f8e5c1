package dev.redlock.reactor;

import static dev.redlock.reactor.ReactorLocks.withLock;
import static dev.redlock.reactor.ReactorLocks.withLockMany;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A cancelled subscription keeps its lock for as long as its work runs. */
class CancellationTest extends ReactorFixture {
  private static final Duration BRIEFLY = Duration.ofMillis(200);

  @Test
  void cancellingKeepsTheLockWhileTheSubscribingThreadWorks() throws Exception {
    assertHeldAfterCancelling(this::blockingWork);
  }

  @Test
  void cancellingKeepsTheLockWhileAScheduledTaskWorks() throws Exception {
    assertHeldAfterCancelling(lease ->
        Mono.delay(Duration.ofMillis(1))
            .then(blockingWork(lease).subscribeOn(Schedulers.boundedElastic())));
  }

  @Test
  void cancellingKeepsTheLockWhileATaskWorksUnderAnInnerLock() throws Exception {
    assertHeldAfterCancelling(_ ->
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
    return Mono.fromFuture(work, true).doOnSubscribe(_ -> started.complete(lease));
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
    assertHeldAfterCancelling(_ -> withLock(lock, PATIENCE, this::remoteWork));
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
          Mono.fromRunnable(() -> {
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
              ? withLock(chosen, PATIENCE, _ -> body).flux()
              : withLockMany(chosen, PATIENCE, _ -> body);
      Disposable call =
          locked
              .doFinally(_ -> inFlight.release())
              .subscribe(null, _ -> failures.incrementAndGet());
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
