package dev.redlock.micrometer;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockMode;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.WaitObserver;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNodesExtension;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Waits in traces, and the gauge of waiters. */
class WaitsTest {
  @RegisterExtension static final RedisNodesExtension redis = new RedisNodesExtension(1);

  private final MeterRegistry meters = new SimpleMeterRegistry();
  private final ObservationRegistry observations = ObservationRegistry.create();
  private final List<Observation.Context> waits = new CopyOnWriteArrayList<>();
  private Links links;
  private Redlock redlock;

  @BeforeEach
  void connect() {
    observations
        .observationConfig()
        .observationHandler(DefaultMeterObservationHandler.builder(meters).build())
        .observationHandler(
            new ObservationHandler<>() {
              @Override
              public boolean supportsContext(Observation.Context context) {
                return "redlock.wait".equals(context.getName());
              }

              @Override
              public void onStop(Observation.Context context) {
                waits.add(context);
              }
            });
    links = redis.nodes().newLinks();
    redlock =
        Redlock.builder()
            .nodes(links.uris())
            .maxLeaseTime(ofMillis(1500))
            .listener(new RedlockMetrics(meters))
            .listener(new RedlockObservations(observations))
            .build();
  }

  @AfterEach
  void close() {
    redlock.close();
    links.close();
  }

  @Test
  void blockingAndAsynchronousWaitsAreChildrenOfTheCallersObservation() throws Exception {
    Observation request = Observation.start("request", observations);
    CompletableFuture<Lease> next;
    Lease first;
    try (Observation.Scope _ = request.openScope()) {
      first = redlock.lock("order:1").acquire();
      next = redlock.lock("order:1").acquireAsync(ofMinutes(1));
      assertThat(observations.getCurrentObservation()).isSameAs(request);
    }
    assertThat(waits).hasSize(1);
    first.close();
    next.get().close();

    assertThat(outcomes()).containsExactly("acquired", "acquired");
    assertThat(waits)
        .allSatisfy(wait -> {
          assertThat(wait.getParentObservation()).isSameAs(request);
          assertThat(wait.getHighCardinalityKeyValue("name").getValue()).isEqualTo("order:1");
        });
    assertThat(meters.get("redlock.wait").timer().count()).isEqualTo(2);
  }

  @Test
  void pastTheLimitAWaitIsObservedAgainOnceAnotherHasEnded() {
    RedlockObservations listener = new RedlockObservations(observations);
    Supplier<WaitObserver> start = () -> listener.onWaitStarted(List.of("a"), LockMode.EXCLUSIVE);
    WaitObserver first = start.get();
    for (long open = 1; open < Runtime.getRuntime().maxMemory() / 65_536; open++) {
      assertThat(start.get()).isNotSameAs(WaitObserver.NONE);
    }
    assertThat(start.get()).isSameAs(WaitObserver.NONE);

    first.onWaitEnded(WaitObserver.Result.ACQUIRED, null);

    assertThat(start.get()).isNotSameAs(WaitObserver.NONE);
    assertThat(start.get()).isSameAs(WaitObserver.NONE);
  }

  @Test
  void everyKindOfEndStopsTheObservationAndLowersTheGauge() throws Exception {
    Lease held = redlock.lock("order:2").acquire();
    CompletableFuture<Lease> waiting = redlock.lock("order:2").acquireAsync(ofMinutes(1));
    assertThat(redlock.lock("order:2").tryAcquire(ofMillis(50))).isEmpty();
    assertThat(meters.get("redlock.waiters").gauge().value()).isOne();
    waiting.cancel(false);
    held.close();
    links.cut(0);
    assertThatThrownBy(redlock.lock("order:3").failAfterOutage(ofMillis(10))::acquire)
        .isInstanceOf(QuorumUnavailableException.class);

    assertThat(outcomes()).containsExactly("acquired", "busy", "cancelled", "unavailable");
    assertThat(waits.get(3).getError()).isInstanceOf(QuorumUnavailableException.class);
    assertThat(meters.get("redlock.waiters").gauge().value()).isZero();
  }

  private List<String> outcomes() {
    return waits.stream()
        .map(wait -> wait.getLowCardinalityKeyValue("outcome").getValue())
        .toList();
  }
}
