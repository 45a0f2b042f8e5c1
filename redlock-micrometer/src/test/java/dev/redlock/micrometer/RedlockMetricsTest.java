package dev.redlock.micrometer;

import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.redlock.Lease;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNodesExtension;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RedlockMetricsTest {
  @RegisterExtension static final RedisNodesExtension redis = new RedisNodesExtension(3);

  private final MeterRegistry registry = new SimpleMeterRegistry();

  @Test
  void timesWaitsAndHolds() throws InterruptedException {
    try (Redlock redlock = client(redis.nodes().uris(), new RedlockMetrics(registry))) {
      Lease lease = redlock.lock("order:1").acquire();
      assertThat(redlock.lock("order:1").tryAcquire(ofMillis(200))).isEmpty();
      eventually(() -> assertThat(registry.get("redlock.leases").gauge().value()).isOne());
      lease.close();

      eventually(() -> assertThat(timer("redlock.hold", "released").count()).isOne());
      assertThat(timer("redlock.hold", "released").totalTime(MILLISECONDS)).isGreaterThan(190);
      assertThat(timer("redlock.acquire", "acquired").count()).isOne();
      assertThat(timer("redlock.acquire", "busy").totalTime(MILLISECONDS)).isGreaterThan(190);
      assertThat(registry.get("redlock.leases").gauge().value()).isZero();
      assertThat(registry.getMeters()).noneMatch(m -> m.getId().toString().contains("order"));
    }
  }

  @Test
  void showsAnOutage() throws InterruptedException {
    try (Links links = redis.nodes().newLinks();
        Redlock redlock = client(links.uris(), new RedlockMetrics(registry))) {
      Lease lease = redlock.lock("outage").acquire();
      links.cut(0, 1);
      await().until(() -> !lease.isValid());
      assertThatThrownBy(redlock.lock("other")::tryAcquire)
          .isInstanceOf(QuorumUnavailableException.class);

      eventually(() -> assertThat(timer("redlock.acquire", "unavailable").count()).isOne());
      eventually(() -> assertThat(timer("redlock.hold", "lost").count()).isOne());
      eventually(() -> assertThat(registry.get("redlock.losses").counter().count()).isOne());
      assertThat(registry.get("redlock.losses").counter().getId().getTag("reason"))
          .isEqualToIgnoringCase(lease.lossReason().orElseThrow().name());
      assertThat(registry.get("redlock.renewal.failures").counter().count()).isPositive();
      assertThat(registry.get("redlock.leases").gauge().value()).isZero();
      assertThat(voting()).containsExactlyInAnyOrder(0.0, 0.0, 1.0);
    }
  }

  @Test
  void groupsStayBoundedWhateverTheFunctionReturns() throws InterruptedException {
    try (Redlock redlock = client(redis.nodes().uris(), new RedlockMetrics(registry, n -> n))) {
      for (int i = 0; i < 150; i++) {
        redlock.lock("user:" + i).acquire().close();
      }

      eventually(() ->
          assertThat(registry.get("redlock.hold").tag("group", "other").timer().count())
              .isEqualTo(50));
      assertThat(registry.get("redlock.hold").timers()).hasSize(101);
    }
  }

  private Redlock client(List<String> uris, RedlockMetrics metrics) {
    Redlock client =
        Redlock.builder().nodes(uris).maxLeaseTime(ofMillis(1500)).listener(metrics).build();
    eventually(() -> assertThat(voting()).containsExactly(1.0, 1.0, 1.0));
    return client;
  }

  private List<Double> voting() {
    return registry.get("redlock.node.voting").gauges().stream().map(Gauge::value).toList();
  }

  private Timer timer(String name, String outcome) {
    return registry.get(name).tags("outcome", outcome, "mode", "exclusive", "group", "all").timer();
  }

  private static void eventually(ThrowingRunnable assertion) {
    await().ignoreExceptions().untilAsserted(assertion);
  }
}
