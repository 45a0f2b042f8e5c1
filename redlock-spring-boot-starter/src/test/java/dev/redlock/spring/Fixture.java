package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.LockStatus;
import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Three nodes for all tests, which break only their own links; the test kit ends them at exit. */
final class Fixture {
  static final Duration LEASE = Duration.ofMillis(1500);
  static final Duration PATIENCE = Duration.ofSeconds(20);
  static final RedisNodes NODES = RedisNodes.start(3);

  /** Another instance of the application. */
  static final Redlock RIVAL =
      awaitVoting(Redlock.builder().nodes(NODES.uris()).maxLeaseTime(LEASE).build());

  private Fixture() {}

  static String[] properties(List<String> uris) {
    return new String[] {
      "redlock.nodes=" + String.join(",", uris), "redlock.max-lease-time=" + LEASE
    };
  }

  static ApplicationContextRunner withoutProperties() {
    return new ApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(RedlockAutoConfiguration.class, WithLockAutoConfiguration.class));
  }

  static ApplicationContextRunner application(Class<?>... beans) {
    return withoutProperties()
        .withPropertyValues(properties(NODES.uris()))
        .withUserConfiguration(beans);
  }

  static void assertRunMethodFailsTheStart(Class<?> bean, String cause) {
    application(bean)
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContaining(bean.getName() + ".run")
                .hasMessageContaining(cause));
  }

  static ConditionFactory await() {
    return Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(10))
        .atMost(PATIENCE);
  }

  static Redlock awaitVoting(Redlock client) {
    await()
        .until(() -> client.nodes().stream().allMatch(n -> n.state() == NodeStatus.State.VOTING));
    return client;
  }

  static boolean isHeld(String name) {
    return RIVAL.inspect(name).state() == LockStatus.State.HELD;
  }

  static CompletableFuture<Void> inBackground(Runnable task) {
    return CompletableFuture.runAsync(task, Thread.ofPlatform()::start);
  }

  /** Runs {@code task} once on each of so many threads, and throws where one of them did. */
  static <T> List<T> onThreads(int count, Callable<T> task) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> one :
          threads.invokeAll(IntStream.range(0, count).mapToObj(_ -> task).toList())) {
        results.add(one.get());
      }
      return results;
    } finally {
      threads.shutdownNow();
    }
  }
}
