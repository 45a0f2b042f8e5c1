package dev.redlock.reactor;

import static dev.redlock.reactor.ReactorLocks.currentLease;
import static dev.redlock.reactor.ReactorLocks.tryWithLock;
import static dev.redlock.reactor.ReactorLocks.withLock;
import static dev.redlock.reactor.ReactorLocks.withLockMany;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LockTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** How a publisher takes, re-enters, loses and releases its lock. */
class ReactorLocksTest extends ReactorFixture {
  @Test
  void eachSubscriptionHoldsTheLockAndTheValueComesAfterTheRelease() {
    Mono<Long> token =
        withLock(
            lock,
            PATIENCE,
            lease ->
                currentLease()
                    .doOnNext(found -> assertThat(found).isSameAs(lease))
                    .doOnNext(_ -> assertThat(rival.tryAcquire()).isEmpty())
                    .map(Lease::token));
    assertThat(A.waiterCount()).isZero();

    long first = token.doOnNext(_ -> rival.tryAcquire().orElseThrow().close()).block(PATIENCE);

    assertThat(token.block(PATIENCE)).isGreaterThan(first);
    assertThatThrownBy(() -> token.then(currentLease()).block(PATIENCE))
        .hasMessageContaining("inside no lock");
  }

  @Test
  void aFluxRespectsDemandAndHoldsTheLockUntilItIsCancelled() {
    AtomicInteger made = new AtomicInteger();

    List<Integer> values =
        withLockMany(lock, PATIENCE, _ -> Flux.range(0, 1000).doOnNext(_ -> made.incrementAndGet()))
            .doOnNext(_ -> assertThat(rival.tryAcquire()).isEmpty())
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
        _ -> {
          throw failure;
        };

    assertThatThrownBy(() -> withLock(lock, PATIENCE, throwing).block()).isSameAs(failure);
    assertThatThrownBy(() -> tryWithLock(lock, _ -> Mono.error(failure)).block()).isSameAs(failure);
    assertThatThrownBy(() -> withLock(lock, PATIENCE, _ -> null).block())
        .hasMessageContaining("null instead of a publisher");
    rival.tryAcquire().orElseThrow().close();
  }

  @Test
  void onlyThisLockBeingBusyIsASkip() throws Exception {
    Mono<String> impatient = withLock(lock, Duration.ZERO, this::blockingWork);
    Lease holder = rival.acquire(PATIENCE);

    assertThat(tryWithLock(lock, this::blockingWork).block(PATIENCE)).isNull();
    assertThatThrownBy(() -> tryWithLock(A.lock("other"), _ -> impatient).block(PATIENCE))
        .isInstanceOf(LockTimeoutException.class);

    holder.close();
    assertThat(started).isNotDone();
  }

  @Test
  void aLossCancelsThePublisherAndFailsTheSubscriber() {
    AtomicBoolean cancelled = new AtomicBoolean();
    Mono<Object> endless =
        Mono.never().doOnSubscribe(_ -> B.revoke(name)).doOnCancel(() -> cancelled.set(true));

    assertThatThrownBy(() -> withLock(lock, PATIENCE, _ -> endless).block(PATIENCE))
        .isInstanceOf(LeaseLostException.class);
    await().untilTrue(cancelled);
  }

  @Test
  void aLossCancelsAMonoUnderAnInnerLockAtOnce() {
    AtomicBoolean cancelled = new AtomicBoolean();
    Mono<Object> endless =
        Mono.never().doOnRequest(_ -> B.revoke(name)).doOnCancel(() -> cancelled.set(true));
    Mono<Object> inner = withLock(A.lock("inner"), PATIENCE, _ -> endless);

    assertThatThrownBy(() -> withLock(lock, PATIENCE, _ -> inner).block(PATIENCE))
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
                  .doOnNext(_ -> inside.decrementAndGet())
                  .thenReturn(lease.token());
            });

    List<Long> tokens =
        withLockMany(
                lock,
                PATIENCE,
                lease ->
                    Flux.range(0, 20)
                        .flatMap(_ -> nested.subscribeOn(Schedulers.parallel()))
                        .startWith(lease.token()))
            .collectList()
            .block(PATIENCE);

    assertThat(tokens).hasSize(21).containsOnly(tokens.getFirst());
  }

  @Test
  void aSubscriptionInsideAThreadsLockReenters() throws Exception {
    lock.withLock(
        PATIENCE,
        lease -> {
          assertThat(tryWithLock(lock, Mono::just).block(PATIENCE)).isSameAs(lease);
        });
  }
}
