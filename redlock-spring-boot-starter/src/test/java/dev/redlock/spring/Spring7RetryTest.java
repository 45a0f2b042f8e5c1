package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.spring.WithLock.OnBusy;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.transaction.annotation.Transactional;

class Spring7RetryTest {

  @Configuration(proxyBeanMethods = false)
  @EnableResilientMethods
  static class Retries {}

  static class Service {
    @Retryable(maxRetries = 2, delay = 1)
    @WithLock(name = "retried", key = "#id", onBusy = OnBusy.SKIP, holdAtLeast = "1m")
    @Transactional
    public void locked(String id, Runnable body) {
      body.run();
    }

    @Retryable(maxRetries = 2, delay = 1)
    public void unlocked(Runnable body) {
      body.run();
    }
  }

  @Test
  void retriesRunInsideTheLockAndOutsideTheTransaction() {
    Fixture.application(AdviceOrderTest.Database.class, Retries.class, Service.class)
        .withConfiguration(AutoConfigurations.of(RedlockJdbcAutoConfiguration.class))
        .run(context -> {
          Service service = context.getBean(Service.class);
          AdviceOrderTest.assertThreeRunsAndTheFailure(
              service::locked, context.getBean(JdbcTemplate.class));

          AtomicInteger runs = new AtomicInteger();
          Runnable failing =
              () -> {
                throw new IllegalStateException("run " + runs.incrementAndGet());
              };
          assertThatThrownBy(() -> service.unlocked(failing)).hasMessage("run 3");
        });
  }
}
