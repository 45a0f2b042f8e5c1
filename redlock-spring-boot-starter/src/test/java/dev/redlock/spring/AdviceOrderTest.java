package dev.redlock.spring;

import static dev.redlock.spring.Fixture.PATIENCE;
import static dev.redlock.spring.Fixture.RIVAL;
import static dev.redlock.spring.Fixture.isHeld;
import static dev.redlock.spring.Fixture.onThreads;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.spring.WithLock.OnBusy;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.concurrent.ConcurrentMapCacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Retryable;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Mono;

class AdviceOrderTest {
  private final String id = UUID.randomUUID().toString();
  private final String name = "order:" + id;
  private final AtomicInteger loads = new AtomicInteger();

  @Configuration(proxyBeanMethods = false)
  @EnableTransactionManagement
  static class Database {
    @Bean
    DriverManagerDataSource dataSource() {
      return new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
    }

    @Bean
    JdbcTransactionManager manager(DriverManagerDataSource dataSource) {
      return new JdbcTransactionManager(dataSource);
    }

    @Bean
    JdbcTemplate jdbc(DriverManagerDataSource dataSource) {
      JdbcTemplate jdbc = new JdbcTemplate(dataSource);
      jdbc.execute("CREATE TABLE attempt (number INT)");
      return jdbc;
    }
  }

  @Configuration(proxyBeanMethods = false)
  @EnableAsync
  @EnableCaching
  @EnableRetry
  @EnableMethodSecurity
  static class Advice {
    @Bean
    CacheManager caches() {
      return new ConcurrentMapCacheManager();
    }
  }

  static class Service {
    @Cacheable(cacheNames = "values", key = "#id")
    @WithLock(name = "order", key = "#id")
    public String cached(String id, Supplier<String> load) {
      return load.get();
    }

    @Cacheable(cacheNames = "values", key = "#id", sync = true)
    @WithLock(name = "order", key = "#id")
    public String cachedInSync(String id, Supplier<String> load) {
      return load.get();
    }

    @Cacheable(cacheNames = "values", key = "#id")
    @WithLock(name = "order", key = "#id")
    public CompletableFuture<String> cachedFuture(String id, Supplier<String> load) {
      return completedFuture(load.get());
    }

    @Cacheable(cacheNames = "values", key = "#id")
    @WithLock(name = "order", key = "#id", onBusy = OnBusy.SKIP)
    public String cachedOrSkipped(String id) {
      return "loaded";
    }

    @Cacheable(cacheNames = "values", key = "#id")
    @WithLock(name = "order", key = "#id")
    public Mono<String> cachedMono(String id, Supplier<String> load) {
      return Mono.fromSupplier(load);
    }

    @CacheEvict(cacheNames = "values", key = "#id", beforeInvocation = true)
    @WithLock(name = "order", key = "#id", onBusy = OnBusy.SKIP)
    public void evict(String id) {}

    @Cacheable(cacheNames = "values", key = "#id")
    public String cachedWithoutLock(String id, Supplier<String> load) {
      return load.get();
    }

    @Retryable(maxAttempts = 3, backoff = @Backoff(1))
    @WithLock(name = "order", key = "#id", onBusy = OnBusy.SKIP, holdAtLeast = "1m")
    @Transactional
    public void retried(String id, Runnable body) {
      body.run();
    }

    @Retryable(maxAttempts = 3, backoff = @Backoff(1))
    @WithLock(name = "order", key = "#id")
    public void retriedBriefly(String id, Runnable body) {
      body.run();
    }

    @PreAuthorize("#allowed")
    @Cacheable(cacheNames = "values", key = "#id")
    @WithLock(name = "order", key = "#id", waitTime = "0")
    public String secured(String id, boolean allowed) {
      return "secret";
    }

    @Async
    @WithLock(name = "order", key = "#id")
    public CompletableFuture<List<String>> inBackground(String id) {
      return completedFuture(CurrentLease.get().names());
    }
  }

  private record Beans(Service service, JdbcTemplate jdbc) {}

  private static void withBeans(ThrowingConsumer<Beans> test) {
    Fixture.application(Database.class, Advice.class, Service.class)
        .withConfiguration(AutoConfigurations.of(RedlockJdbcAutoConfiguration.class))
        .run(context ->
            test.accept(
                new Beans(context.getBean(Service.class), context.getBean(JdbcTemplate.class))));
  }

  private static void withService(ThrowingConsumer<Service> test) {
    withBeans(beans -> test.accept(beans.service()));
  }

  @AfterEach
  void logOut() {
    SecurityContextHolder.clearContext();
  }

  private String load() {
    return "load " + loads.incrementAndGet();
  }

  @Test
  void coldCallsLoadOnceAndHitsTakeNoLock() {
    withService(service -> {
      List<Function<String, String>> forms =
          List.of(
              key -> service.cached(key, this::load),
              key -> service.cachedMono(key, this::load).block(),
              key -> service.cachedInSync(key, this::load),
              key -> service.cachedFuture(key, this::load).join());
      for (var form : forms) {
        String key = UUID.randomUUID().toString();
        loads.set(0);
        assertThat(onThreads(10, () -> form.apply(key))).containsOnly("load 1");
        try (Lease _ = RIVAL.lock("order:" + key).acquire(PATIENCE)) {
          assertThat(form.apply(key)).isEqualTo("load 1");
        }
      }
    });
  }

  @Test
  void aSkippedCallNeitherFillsNorEmptiesTheCache() {
    withService(service -> {
      try (Lease _ = RIVAL.lock(name).acquire(PATIENCE)) {
        assertThat(service.cachedOrSkipped(id)).isNull();
      }
      assertThat(service.cachedOrSkipped(id)).isEqualTo("loaded");
      try (Lease _ = RIVAL.lock(name).acquire(PATIENCE)) {
        service.evict(id);
        assertThat(service.cachedOrSkipped(id)).isEqualTo("loaded");
      }
      service.evict(id);
      assertThat(service.cachedWithoutLock(id, this::load)).isEqualTo("load 1");
      assertThat(service.cachedWithoutLock(id, this::load)).isEqualTo("load 1");
    });
  }

  @Test
  void retriesShareOneLeaseAndEachHasItsOwnTransaction() {
    withBeans(beans -> assertThreeRunsAndTheFailure(beans.service()::retried, beans.jdbc()));
  }

  /** Also for Spring 7's own retries, whose test cannot be compiled on Boot 3.5. */
  static void assertThreeRunsAndTheFailure(BiConsumer<String, Runnable> method, JdbcTemplate jdbc) {
    List<Long> tokens = new CopyOnWriteArrayList<>();
    List<Integer> rowsSeen = new CopyOnWriteArrayList<>();
    RuntimeException failure = new IllegalStateException("own");
    Runnable failing =
        () -> {
          tokens.add(CurrentLease.get().token());
          jdbc.update("INSERT INTO attempt VALUES (1)");
          rowsSeen.add(jdbc.queryForList("SELECT * FROM attempt").size());
          throw failure;
        };

    assertThatThrownBy(() -> method.accept(UUID.randomUUID().toString(), failing))
        .isSameAs(failure);
    assertThat(tokens).hasSize(3).containsOnly(tokens.getFirst());
    assertThat(rowsSeen).containsOnly(1);
  }

  @Test
  void noRetryStartsUnderALostLease() {
    withService(service -> {
      Runnable losing =
          () -> {
            load();
            RIVAL.revoke(name);
            CurrentLease.get().whenLost().toCompletableFuture().join();
            while (!Thread.interrupted()) {
              Thread.onSpinWait();
            }
            throw new IllegalStateException("own");
          };
      assertThatThrownBy(() -> service.retriedBriefly(id, losing))
          .isInstanceOf(LeaseLostException.class);
      assertThat(loads).hasValue(1);
    });
  }

  @Test
  void securityComesBeforeTheCacheAndTheLock() {
    withService(service -> {
      SecurityContextHolder.getContext()
          .setAuthentication(new TestingAuthenticationToken("ann", "", "ROLE_USER"));
      try (Lease _ = RIVAL.lock(name).acquire(PATIENCE)) {
        assertThatThrownBy(() -> service.secured(id, false))
            .isInstanceOf(AccessDeniedException.class);
      }
      assertThat(service.secured(id, true)).isEqualTo("secret");
      assertThatThrownBy(() -> service.secured(id, false))
          .isInstanceOf(AccessDeniedException.class);
    });
  }

  @Test
  void theExecutorsThreadWaitsForTheLock() {
    withService(service -> {
      CompletableFuture<List<String>> result;
      try (Lease _ = RIVAL.lock(name).acquire(PATIENCE)) {
        result = service.inBackground(id);
        assertThat(result).isNotDone();
      }
      assertThat(result).succeedsWithin(PATIENCE).isEqualTo(List.of(name));
      assertThat(isHeld(name)).isFalse();
    });
  }
}
