package dev.redlock.spring;

import static dev.redlock.spring.Fixture.PATIENCE;
import static dev.redlock.spring.Fixture.RIVAL;
import static dev.redlock.spring.Fixture.await;
import static dev.redlock.spring.Fixture.isHeld;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LockMode;
import dev.redlock.LockTimeoutException;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.RedlockException;
import dev.redlock.spring.WithLock.Kind;
import dev.redlock.spring.WithLock.OnBusy;
import dev.redlock.testkit.Links;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class WithLockTest {
  private final ApplicationContextRunner application =
      Fixture.application(Store.class).withPropertyValues("shop.wait=100 MS");

  static class Store {
    @WithLock(name = "stock", key = "#sku", waitTime = "${shop.wait}")
    <T> T sell(String sku, Callable<T> body) throws Exception {
      return body.call();
    }

    @WithLock(name = "report", onBusy = OnBusy.SKIP)
    Optional<Object> report(Callable<Object> body) throws Exception {
      return Optional.of(body.call());
    }

    @WithLock(name = "patient")
    void patient() {}

    @WithLock(name = "term", holdFor = "1h")
    Duration term() {
      return RIVAL.inspect("term").holders().getFirst().timeLeft().orElseThrow();
    }

    @WithLock(name = "brief", holdAtMost = "300ms")
    void brief(Runnable body) {
      body.run();
    }

    @WithLock(name = "cron", key = "#run", holdAtLeast = "PT1M", onBusy = OnBusy.SKIP)
    String cron(long run) {
      return "ran";
    }

    @WithLock(name = "prices", kind = Kind.READ, waitTime = "0")
    LockMode read() {
      return CurrentLease.get().mode();
    }

    @WithLock(name = "prices", kind = Kind.WRITE, waitTime = "0")
    void write() {}

    @WithLock(name = "prices", kind = Kind.FAIR, waitTime = "0")
    void fair() {}

    @WithLock(name = "exports", kind = Kind.SEMAPHORE, permits = 2, waitTime = "0")
    void export() {}

    @WithLock(
        name = "account",
        key = {"#to", "#from"},
        kind = Kind.MULTI)
    List<String> transfer(int from, int to) {
      return CurrentLease.get().names();
    }
  }

  interface Ledger {
    @WithLock(name = "ledger", key = "#account")
    List<String> post(String account);
  }

  static class LedgerImpl implements Ledger {
    @Override
    public List<String> post(String renamed) {
      return CurrentLease.get().names();
    }
  }

  @Test
  void holdsTheLockForTheCallOnly() {
    application.run(context -> {
      assertThat(context.getBean(Store.class).sell("a", () -> isHeld("stock:a"))).isTrue();
      assertThat(isHeld("stock:a")).isFalse();
      assertThatThrownBy(CurrentLease::get).hasMessageContaining("no @WithLock method");
    });
  }

  @Test
  void passesTheMethodsOwnThrowableOnAndReleases() {
    application.run(context -> {
      for (Throwable own : List.of(new IOException(), new StackOverflowError())) {
        Callable<Void> failing =
            () -> {
              if (own instanceof Error error) {
                throw error;
              }
              throw (Exception) own;
            };
        assertThatThrownBy(() -> context.getBean(Store.class).sell("a", failing)).isSameAs(own);
        assertThat(isHeld("stock:a")).isFalse();
      }
    });
  }

  @Test
  void busyThrowsOrSkips() {
    application.run(context -> {
      Store shop = context.getBean(Store.class);
      try (Lease _ = RIVAL.multiLock("stock:a", "report").acquire(PATIENCE)) {
        assertThatThrownBy(() -> shop.sell("a", () -> "sold"))
            .isInstanceOf(LockTimeoutException.class)
            .hasMessageContaining("stock:a");
        assertThat(shop.report(() -> "ran")).isEmpty();
        assertThat(shop.sell("b", () -> "sold")).isEqualTo("sold");
      }
      assertThat(shop.report(() -> "ran")).contains("ran");
    });
  }

  @Test
  void anotherLocksTimeoutInsideTheMethodIsNoSkip() {
    application.run(context -> {
      Store shop = context.getBean(Store.class);
      try (Lease _ = RIVAL.lock("stock:a").acquire(PATIENCE)) {
        assertThatThrownBy(() -> shop.report(() -> shop.sell("a", () -> "sold")))
            .isInstanceOf(LockTimeoutException.class);
      }
    });
  }

  @Test
  void anOutageIsNoSkip() {
    try (Links links = Fixture.NODES.newLinks()) {
      application
          .withPropertyValues(Fixture.properties(links.uris()))
          .run(context -> {
            links.cut(0, 1);
            assertThatThrownBy(() -> context.getBean(Store.class).report(() -> "ran"))
                .isInstanceOf(QuorumUnavailableException.class);
          });
    }
  }

  @Test
  void afterAFewSecondsWithoutAQuorumCallsFailAtOnce() {
    try (Links links = Fixture.NODES.newLinks()) {
      application
          .withPropertyValues(Fixture.properties(links.uris()))
          .run(context -> {
            Store store = context.getBean(Store.class);
            links.cut(0, 1);
            // Each call may wait for 30 s, and one after the other they must not add up.
            long start = System.nanoTime();
            for (int i = 0; i < 20; i++) {
              assertThatThrownBy(store::patient).isInstanceOf(QuorumUnavailableException.class);
            }
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(PATIENCE);
          });
    }
  }

  @Test
  void aFixedTermIsTakenOnTheNodesAndEndsWithTheCall() {
    application.run(context -> {
      assertThat(context.getBean(Store.class).term()).isGreaterThan(Duration.ofMinutes(50));
      assertThat(isHeld("term")).isFalse();
    });
  }

  @Test
  void anInterruptEndsTheWaitAndKeepsItsFlag() {
    application.run(context -> {
      try (Lease _ = RIVAL.lock("patient").acquire(PATIENCE)) {
        Thread.currentThread().interrupt();
        assertThatThrownBy(context.getBean(Store.class)::patient)
            .isInstanceOf(RedlockException.class)
            .hasCauseInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted()).isTrue();
      }
    });
  }

  @Test
  void reentersItselfAndTheProgrammaticForms() {
    application.run(context -> {
      Store shop = context.getBean(Store.class);
      var lock = context.getBean(Redlock.class).lock("stock:a");
      Callable<Long> inner = () -> shop.sell("a", () -> CurrentLease.get().token());

      shop.sell(
          "a",
          () -> {
            long token = CurrentLease.get().token();
            assertThat(inner.call()).isEqualTo(token);
            assertThat(lock.tryWithLock(Lease::token)).contains(token);
            assertThat(shop.sell("b", () -> CurrentLease.get().names())).containsExactly("stock:b");
            assertThat(CurrentLease.get().names()).containsExactly("stock:a");
            return assertThat(isHeld("stock:a")).isTrue();
          });
      lock.withLock(PATIENCE, lease -> assertThat(inner.call()).isEqualTo(lease.token()));
      assertThat(isHeld("stock:a")).isFalse();
    });
  }

  @Test
  void aLossInterruptsTheMethodAndEndsTheCallInAnException() {
    application.run(context ->
        assertThatThrownBy(() ->
                context
                    .getBean(Store.class)
                    .brief(() -> {
                      while (!Thread.currentThread().isInterrupted()) {
                        LockSupport.park();
                      }
                    }))
            .isInstanceOf(LeaseLostException.class));
    await().until(() -> !isHeld("brief"));
  }

  @Test
  void holdAtLeastRunsAJobOnce() {
    application.run(context -> {
      long run = System.nanoTime();
      assertThat(context.getBean(Store.class).cron(run)).isEqualTo("ran");
      assertThat(context.getBean(Store.class).cron(run)).isNull();
    });
  }

  @Test
  void takesEachKindOfLock() {
    application.run(context -> {
      Store shop = context.getBean(Store.class);
      try (Lease _ = RIVAL.readWriteLock("prices").readLock().acquire(PATIENCE)) {
        assertThat(shop.read()).isEqualTo(LockMode.READ);
        assertThatThrownBy(shop::write).isInstanceOf(LockTimeoutException.class);
        assertThatThrownBy(shop::fair).isInstanceOf(LockTimeoutException.class);
      }
      try (Lease first = RIVAL.semaphore("exports", 2).acquire(PATIENCE)) {
        shop.export();
        try (Lease second = RIVAL.semaphore("exports", 2).acquire(PATIENCE)) {
          assertThatThrownBy(shop::export).isInstanceOf(LockTimeoutException.class);
        }
      }
      assertThat(shop.transfer(1, 2)).containsExactly("account:1", "account:2");
    });
  }

  @Test
  void findsTheAnnotationAndItsParameterNamesOnAnInterface() {
    Fixture.application(LedgerImpl.class)
        .run(c -> assertThat(c.getBean(Ledger.class).post("7")).containsExactly("ledger:7"));
  }

  @Test
  void refusesALazyResultBehindAVagueReturnType() {
    application.run(context ->
        assertThatThrownBy(() -> context.getBean(Store.class).sell("a", Stream::empty))
            .hasMessageContaining("after the release"));
  }
}
