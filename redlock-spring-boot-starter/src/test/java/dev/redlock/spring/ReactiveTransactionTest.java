package dev.redlock.spring;

import static dev.redlock.spring.Fixture.PATIENCE;
import static dev.redlock.spring.Fixture.RIVAL;
import static dev.redlock.spring.Fixture.await;
import static dev.redlock.spring.Fixture.isHeld;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.reactor.ReactorLocks;
import dev.redlock.spring.WithLock.OnBusy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Configuration;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class ReactiveTransactionTest {
  private static final String STOCK = "reactive-stock";

  @Configuration(proxyBeanMethods = false)
  @EnableTransactionManagement
  static class Enabled {}

  /** Notes how each transaction ended, and whether the lock was still held a moment later. */
  @SuppressWarnings("serial")
  static class Manager extends AbstractReactiveTransactionManager {
    final List<String> ends = new CopyOnWriteArrayList<>();

    @Override
    protected Object doGetTransaction(TransactionSynchronizationManager manager) {
      return manager.isActualTransactionActive();
    }

    @Override
    protected boolean isExistingTransaction(Object transaction) {
      return (Boolean) transaction;
    }

    @Override
    protected Mono<Void> doBegin(
        TransactionSynchronizationManager manager, Object transaction, TransactionDefinition how) {
      return Mono.empty();
    }

    @Override
    protected Mono<Object> doSuspend(TransactionSynchronizationManager manager, Object suspended) {
      return Mono.just(suspended);
    }

    @Override
    protected Mono<Void> doResume(
        TransactionSynchronizationManager manager, Object transaction, Object suspended) {
      return Mono.empty();
    }

    @Override
    protected Mono<Void> doCommit(
        TransactionSynchronizationManager manager, GenericReactiveTransaction status) {
      return end("commit");
    }

    @Override
    protected Mono<Void> doRollback(
        TransactionSynchronizationManager manager, GenericReactiveTransaction status) {
      return end("rollback");
    }

    private Mono<Void> end(String how) {
      return Mono.delay(Duration.ofMillis(50))
          .publishOn(Schedulers.boundedElastic())
          .doOnNext(_ -> ends.add(how + (isHeld(STOCK) ? " under the lock" : "")))
          .then();
    }
  }

  static class Shop {
    @Transactional
    public <T> Mono<T> checkout(Mono<T> body) {
      return body;
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public <T> Mono<T> separately(Mono<T> body) {
      return body;
    }

    @WithLock(name = STOCK)
    public <T> Mono<T> locked(Mono<T> body) {
      return body;
    }

    @WithLock(name = STOCK, onBusy = OnBusy.SKIP)
    public Flux<String> optional() {
      return Flux.just("ran");
    }
  }

  private interface Scenario {
    void run(Shop shop, List<String> ends) throws Exception;
  }

  private static void withShop(Scenario test) {
    Fixture.application(Enabled.class, Manager.class, Shop.class)
        .run(context -> {
          test.run(context.getBean(Shop.class), context.getBean(Manager.class).ends);
          await().until(() -> !isHeld(STOCK));
        });
  }

  @Test
  void callsInOneTransactionTakeTurnsUnderOneLeaseThatOutlastsTheCommit() {
    withShop((shop, ends) -> {
      AtomicInteger inside = new AtomicInteger();
      Mono<Long> token =
          shop.locked(
              Mono.fromRunnable(() -> assertThat(inside.incrementAndGet()).isOne())
                  .then(Mono.delay(Duration.ofMillis(2)))
                  .doOnNext(_ -> inside.decrementAndGet())
                  .then(ReactorLocks.currentLease().map(Lease::token)));
      Flux<Long> calls =
          Flux.merge(token, token, shop.locked(token)).concatWith(shop.separately(token));

      List<Long> tokens = shop.checkout(calls.collectList()).block(PATIENCE);

      assertThat(ends).containsExactly("commit under the lock", "commit under the lock");
      assertThat(tokens).hasSize(4).containsOnly(tokens.getFirst());
      assertThat(isHeld(STOCK)).isFalse();
    });
  }

  @Test
  void aTransactionInsideTheLockReenters() {
    withShop((shop, ends) -> {
      Mono<String> calls = shop.optional().then(shop.optional().next());

      assertThat(shop.locked(shop.checkout(calls)).block(PATIENCE)).isEqualTo("ran");
      assertThat(ends).containsExactly("commit under the lock");
    });
  }

  @Test
  void aSkippedCallKeepsNothingAndALaterCallTriesAgain() {
    withShop((shop, ends) -> {
      Lease holder = RIVAL.lock(STOCK).acquire(PATIENCE);
      Flux<String> calls =
          shop.optional()
              .concatWith(Mono.fromCompletionStage(holder::releaseAsync).thenReturn("released"))
              .concatWith(shop.locked(Mono.just("later")));

      assertThat(shop.checkout(calls.collectList()).block(PATIENCE))
          .containsExactly("released", "later");
      assertThat(ends).containsExactly("commit under the lock");
    });
  }

  @Test
  void aLossAfterTheCallRollsBack() {
    withShop((shop, ends) -> {
      Mono<?> losing =
          shop.locked(ReactorLocks.currentLease())
              .doOnNext(_ -> RIVAL.revoke(STOCK))
              .flatMap(lease -> Mono.fromCompletionStage(lease.whenLost()));

      assertThatThrownBy(() -> shop.checkout(losing).block(Duration.ofSeconds(10)))
          .isInstanceOf(LeaseLostException.class);
      assertThat(ends).singleElement().asString().startsWith("rollback");
    });
  }

  @Test
  void aCancelledCallerStopsTheMethodBeforeItRollsBackUnderTheLock() {
    withShop((shop, ends) -> {
      CompletableFuture<Boolean> started = new CompletableFuture<>();
      Mono<Object> endless =
          Mono.never()
              .doOnRequest(_ -> started.complete(true))
              .doOnCancel(() -> ends.add("stopped"));
      Disposable caller = shop.checkout(shop.locked(endless)).subscribe();
      assertThat(started).succeedsWithin(PATIENCE);

      caller.dispose();

      await().until(() -> ends.size() == 2);
      assertThat(ends).containsExactly("stopped", "rollback under the lock");
    });
  }
}
