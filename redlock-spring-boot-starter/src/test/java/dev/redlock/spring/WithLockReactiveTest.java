package dev.redlock.spring;

import static dev.redlock.spring.Fixture.PATIENCE;
import static dev.redlock.spring.Fixture.RIVAL;
import static dev.redlock.spring.Fixture.await;
import static dev.redlock.spring.Fixture.isHeld;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LockTimeoutException;
import dev.redlock.reactor.ReactorLocks;
import dev.redlock.spring.WithLock.OnBusy;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ContextConsumer;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCache;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.EnableAspectJAutoProxy;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class WithLockReactiveTest {

  static class Feeds {
    @WithLock(name = "feed")
    <T> Mono<T> one(Supplier<Mono<T>> body) {
      return body.get();
    }

    @WithLock(name = "feed", waitTime = "0")
    <T> Flux<T> many(Supplier<Flux<T>> body) {
      return body.get();
    }

    @WithLock(name = "feed", onBusy = OnBusy.SKIP)
    Mono<String> optional() {
      return Mono.just("ran");
    }

    @WithLock(name = "feed")
    CompletableFuture<String> future() {
      return CompletableFuture.completedFuture("ran");
    }

    @WithLock(name = "brief-feed", holdAtMost = "300ms")
    Flux<Object> endless() {
      return Flux.never();
    }

    @WithLock(name = "sleeper", holdAtMost = "300ms")
    <T> T blocking(Callable<T> body) throws Exception {
      return body.call();
    }
  }

  @Aspect
  @Configuration(proxyBeanMethods = false)
  @EnableAspectJAutoProxy
  static class Audit {
    final AtomicInteger calls = new AtomicInteger();

    @Before("execution(* dev.redlock.spring.WithLockReactiveTest.Feeds.optional())")
    void count() {
      calls.incrementAndGet();
    }
  }

  /** Answers when the test says so, as a cache on another server would. */
  @Configuration(proxyBeanMethods = false)
  @EnableCaching
  static class SlowCache {
    final CompletableFuture<Boolean> answer = new CompletableFuture<>();

    @Bean
    CacheManager caches() {
      return new ConcurrentMapCacheManager() {
        @Override
        protected Cache createConcurrentMapCache(String name) {
          return new ConcurrentMapCache(name) {
            @Override
            public CompletableFuture<?> retrieve(Object key) {
              return answer.thenApply(_ -> get(key));
            }
          };
        }
      };
    }
  }

  static class Prices {
    @Cacheable("prices")
    @WithLock(name = "prices")
    public CompletableFuture<String> load() {
      return CompletableFuture.completedFuture("loaded");
    }
  }

  private interface Scenario {
    void run(Feeds feeds) throws Exception;
  }

  private static void withFeeds(Scenario test) {
    Fixture.application(Feeds.class).run(context -> test.run(context.getBean(Feeds.class)));
  }

  @Test
  void theMethodRunsUnderTheLockOnceForEachSubscription() {
    withFeeds(feeds -> {
      Mono<Long> token =
          feeds.one(() -> {
            Lease lease = CurrentLease.get();
            return Mono.delay(Duration.ofMillis(10))
                .then(ReactorLocks.currentLease())
                .doOnNext(found -> assertThat(found).isSameAs(lease))
                .filter(Lease::isValid)
                .map(Lease::token);
          });
      assertThat(isHeld("feed")).isFalse();

      long first = token.block(PATIENCE);

      assertThat(isHeld("feed")).isFalse();
      assertThat(token.block(PATIENCE)).isGreaterThan(first);
    });
  }

  @Test
  void aFluxHoldsTheLockUntilItIsCancelled() {
    withFeeds(feeds -> {
      Disposable subscription = feeds.many(Flux::never).subscribe();
      await().until(() -> isHeld("feed"));

      assertThat(feeds.optional().block(PATIENCE)).isNull();
      assertThatThrownBy(() -> feeds.many(Flux::empty).blockLast(PATIENCE))
          .isInstanceOf(LockTimeoutException.class);

      subscription.dispose();
      await().until(() -> "ran".equals(feeds.optional().block(PATIENCE)));
    });
  }

  @Test
  void aMethodInsideThePublisherReenters() {
    withFeeds(feeds ->
        assertThat(
                feeds
                    .one(() -> Mono.delay(Duration.ofMillis(1)).then(feeds.optional()))
                    .block(PATIENCE))
            .isEqualTo("ran"));
  }

  @Test
  void aLossEndsThePublisher() {
    withFeeds(feeds ->
        assertThatThrownBy(() -> feeds.endless().blockLast(PATIENCE))
            .isInstanceOf(LeaseLostException.class));
  }

  @Test
  void aFutureThatIsAskedForOnAnEventLoopDoesNotWaitThere() {
    withFeeds(feeds -> {
      Lease holder = RIVAL.lock("feed").acquire(PATIENCE);

      CompletableFuture<String> waiting =
          Mono.fromSupplier(feeds::future).subscribeOn(Schedulers.parallel()).block(PATIENCE);

      assertThat(waiting).isNotDone();
      holder.close();
      assertThat(waiting).succeedsWithin(PATIENCE).isEqualTo("ran");
    });
  }

  @Test
  void aCachedFutureWaitsNeitherOnAnEventLoopNorOnTheThreadOfTheCache() {
    ContextConsumer<ApplicationContext> test =
        context -> {
          Mono<CompletableFuture<String>> call =
              Mono.fromSupplier(context.getBean(Prices.class)::load)
                  .subscribeOn(Schedulers.parallel());
          CompletableFuture<Boolean> answer = context.getBean(SlowCache.class).answer;
          CompletableFuture<String> miss;
          try (Lease _ = RIVAL.lock("prices").acquire(PATIENCE)) {
            miss = call.block(Duration.ofSeconds(5));
            answer.complete(true);
            assertThat(miss).isNotDone();
          } finally {
            answer.complete(true);
          }
          assertThat(miss).succeedsWithin(PATIENCE).isEqualTo("loaded");
          try (Lease _ = RIVAL.lock("prices").acquire(PATIENCE)) {
            assertThat(call.block(PATIENCE)).succeedsWithin(PATIENCE).isEqualTo("loaded");
          }
        };
    Fixture.application(SlowCache.class, Prices.class).run(test);
  }

  @Test
  void anAspectInsideTheLockRunsForEachSubscription() {
    ContextConsumer<ApplicationContext> test =
        context -> {
          Mono<String> call = context.getBean(Feeds.class).optional();
          assertThat(call.repeat(1).collectList().block(PATIENCE)).containsExactly("ran", "ran");
          assertThat(context.getBean(Audit.class).calls).hasValue(2);
        };
    Fixture.application(Feeds.class, Audit.class).run(test);
  }

  @Test
  void aLossDuringASleepIsReportedAsALoss() {
    withFeeds(feeds -> {
      Callable<Object> sleeps =
          () -> {
            Thread.sleep(PATIENCE);
            return null;
          };
      assertThatThrownBy(() -> feeds.blocking(sleeps)).isInstanceOf(LeaseLostException.class);
      assertThatThrownBy(() -> feeds.blocking(() -> Mono.never().block(PATIENCE)))
          .isInstanceOf(LeaseLostException.class);
      assertThat(Thread.interrupted()).isFalse();
    });
  }
}
