package dev.redlock.spring;

import static dev.redlock.spring.Fixture.PATIENCE;
import static dev.redlock.spring.Fixture.RIVAL;
import static dev.redlock.spring.Fixture.await;
import static dev.redlock.spring.Fixture.isHeld;
import static dev.redlock.spring.Fixture.onThreads;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LockTimeoutException;
import dev.redlock.Redlock;
import dev.redlock.spring.WithLock.Kind;
import dev.redlock.spring.WithLock.OnBusy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

class WithLockFutureTest {
  private final CompletableFuture<String> work = new CompletableFuture<>();
  private final AtomicInteger count = new AtomicInteger();

  @Configuration(proxyBeanMethods = false)
  @EnableAsync
  static class Threads {}

  static class Jobs {
    @WithLock(name = "job")
    <T> CompletableFuture<T> later(Supplier<CompletableFuture<T>> body) {
      return body.get();
    }

    @WithLock(name = "job", waitTime = "0")
    <T> T now(Supplier<T> body) {
      return body.get();
    }

    @WithLock(name = "job", waitTime = "0")
    CompletionStage<String> impatient() {
      return completedFuture("ran");
    }

    @WithLock(name = "job", onBusy = OnBusy.SKIP)
    CompletableFuture<String> optional() {
      return completedFuture("ran");
    }

    @WithLock(name = "job", kind = Kind.READ)
    CompletableFuture<Object> reading(Supplier<Object> body) {
      return completedFuture(body.get());
    }

    @WithLock(name = "brief-job", holdAtMost = "300ms")
    CompletableFuture<String> brief(CompletableFuture<String> work) {
      return work;
    }

    @Async
    @WithLock(name = "job")
    Future<Void> async(Runnable body) {
      return Fixture.inBackground(body);
    }

    @Async
    @WithLock(name = "job")
    void forgotten(Runnable body) {
      body.run();
    }
  }

  private static void withJobs(Consumer<Jobs> test) {
    Fixture.application(Threads.class, Jobs.class).run(c -> test.accept(c.getBean(Jobs.class)));
  }

  /** Loses updates where two calls overlap. */
  private void slowIncrement() {
    int seen = count.get();
    LockSupport.parkNanos(MILLISECONDS.toNanos(5));
    count.set(seen + 1);
  }

  @Test
  void bodiesNeverOverlap() {
    Fixture.application(Threads.class, Jobs.class)
        .run(context -> {
          Jobs jobs = context.getBean(Jobs.class);
          onThreads(
              20,
              () -> {
                jobs.forgotten(this::slowIncrement);
                Future<Void> async = jobs.async(this::slowIncrement);
                jobs.later(() -> Fixture.inBackground(this::slowIncrement)).join();
                return async.get();
              });
          await().untilAsserted(() -> assertThat(count).hasValue(60));
          await().until(() -> !isHeld("job"));
        });
  }

  @Test
  void holdsUntilTheFutureCompletesEvenAgainstTheCallingThread() {
    withJobs(jobs -> {
      CompletableFuture<String> result = jobs.later(() -> work);

      assertThat(isHeld("job")).isTrue();
      assertThat(jobs.optional().join()).isNull();
      assertThatThrownBy(jobs.impatient().toCompletableFuture()::join)
          .hasCauseInstanceOf(LockTimeoutException.class);
      work.complete("done");
      assertThat(result.join()).isEqualTo("done");
      assertThat(isHeld("job")).isFalse();
    });
  }

  @Test
  void cancellingTheResultDoesNotFreeTheLockUnderRunningWork() {
    withJobs(jobs -> {
      jobs.later(() -> work).cancel(true);

      assertThat(isHeld("job")).isTrue();
      work.complete("done");
      await().until(() -> !isHeld("job"));
    });
  }

  @Test
  void everyKindOfEndReleases() {
    withJobs(jobs -> {
      RuntimeException failure = new IllegalStateException("own");
      assertThatThrownBy(jobs.later(() -> CompletableFuture.failedFuture(failure))::join)
          .cause()
          .isSameAs(failure);
      assertThatThrownBy(() ->
              jobs.later(
                      () -> {
                        throw failure;
                      })
                  .join())
          .isSameAs(failure);
      assertThat(jobs.later(() -> null)).isNull();
      assertThat(isHeld("job")).isFalse();
    });
  }

  @Test
  void aLossFailsTheFuture() {
    withJobs(jobs -> {
      CompletableFuture<String> result = jobs.brief(work);
      await().until(() -> !isHeld("brief-job"));
      work.complete("done");

      assertThatThrownBy(result::join).hasCauseInstanceOf(LeaseLostException.class);
    });
  }

  @Test
  void reentersAndHoldsUntilTheInnerFutureCompletes() {
    withJobs(jobs -> {
      jobs.later(
              () -> {
                Lease outer = CurrentLease.get();
                assertThat(jobs.now(CurrentLease::get)).isSameAs(outer);
                assertThat(jobs.reading(CurrentLease::get).join()).isSameAs(outer);
                assertThat(jobs.later(() -> work)).isNotDone();
                return completedFuture("outer");
              })
          .join();

      assertThat(isHeld("job")).isTrue();
      work.complete("inner");
      await().until(() -> !isHeld("job"));
    });
  }

  @Test
  void underAThreadOwnedHoldTheCallWaitsForItsFuture() {
    withJobs(jobs -> {
      CompletableFuture<Void> outer =
          Fixture.inBackground(
              () -> jobs.now(() -> assertThat(jobs.later(() -> work)).isCompleted()));

      await().until(() -> work.getNumberOfDependents() > 0);
      assertThat(RIVAL.lock("job").tryAcquire()).isEmpty();
      work.complete("done");
      assertThat(outer).succeedsWithin(PATIENCE);
    });
  }

  @Test
  void aReadInsideAThreadOwnedWriteIsReentry() {
    withJobs(jobs ->
        jobs.now(
            () -> assertThat(jobs.reading(CurrentLease::get).join()).isSameAs(CurrentLease.get())));
  }

  @Test
  void reentersAnyLeaseOfTheThreadThatCoversIt() {
    Fixture.application(Jobs.class)
        .run(context -> {
          Jobs jobs = context.getBean(Jobs.class);
          Redlock redlock = context.getBean(Redlock.class);
          for (DistributedLock held :
              List.of(redlock.lock("job"), redlock.multiLock(List.of("job", "other-job")))) {
            held.withLock(
                PATIENCE,
                lease -> {
                  assertThat(jobs.impatient()).isCompletedWithValue("ran");
                  return assertThat(jobs.reading(() -> CurrentLease.get().token()))
                      .isCompletedWithValue(lease.token());
                });
          }
          assertThat(isHeld("job")).isFalse();
        });
  }

  @Test
  void refusesAnUpgrade() {
    withJobs(jobs ->
        assertThatThrownBy(() -> jobs.reading(() -> jobs.now(() -> "wrote")).join())
            .hasMessageContaining("this thread's own"));
  }
}
