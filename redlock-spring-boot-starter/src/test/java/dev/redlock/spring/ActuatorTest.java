package dev.redlock.spring;

import static dev.redlock.spring.Fixture.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.spring.shop.Stock;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Reads the endpoints over JMX, which looks the same on both Boot lines. */
class ActuatorTest {
  private final Redlock redlock = Fixture.awaitVoting(Shop.bean(Redlock.class));

  @Test
  void healthIsUpWhileAQuorumVotesAndListsTheNodes() throws JMException {
    assertThat(health().toString())
        .contains("status=UP", "voting=3", "quorum=2", ":" + Shop.LINKS.link(2).port())
        .doesNotContain(Shop.PASSWORD);
    try {
      Shop.LINKS.cut(0);
      await()
          .untilAsserted(() ->
              assertThat(health().toString()).contains("status=UP", "voting=2", "UNREACHABLE"));
      Shop.LINKS.cut(1);
      await().untilAsserted(() -> assertThat(health().get("status")).isEqualTo("DOWN"));
      assertThat(health().toString()).doesNotContain(Shop.PASSWORD);
    } finally {
      Shop.LINKS.heal(0, 1);
    }
    await().untilAsserted(() -> assertThat(health().toString()).contains("status=UP", "voting=3"));
  }

  @ParameterizedTest
  @CsvSource({
    "redlock.enabled=false, defaults.enabled=true, false",
    "redlock.enabled=true, defaults.enabled=false, true",
    "db.enabled=true, defaults.enabled=false, false"
  })
  void bootsSwitchesApplyToTheHealthIndicator(String one, String all, boolean present) {
    Fixture.application()
        .withConfiguration(AutoConfigurations.of(RedlockActuatorAutoConfiguration.class))
        .withPropertyValues("management.health." + one, "management.health." + all)
        .run(context ->
            assertThat(context.containsBean("redlockHealthIndicator")).isEqualTo(present));
  }

  @Test
  void endpointsThatShowValuesShowNoPassword() throws JMException {
    assertThat(endpoint("Env", "environment", "").toString())
        .contains("redlock.nodes", "servers", Fixture.LEASE.toString())
        .doesNotContain(Shop.PASSWORD);
    assertThat(endpoint("Configprops", "configurationPropertiesWithPrefix", "redlock").toString())
        .contains("nodes", Fixture.LEASE.toString())
        .doesNotContain(Shop.PASSWORD);
    assertThat(Shop.bean(RedlockProperties.class).toString()).doesNotContain(Shop.PASSWORD);
  }

  @Test
  void locksAreMeasured() {
    Shop.bean(Stock.class).locked("measured", () -> {});

    await()
        .untilAsserted(() ->
            assertThat(Shop.bean(MeterRegistry.class).find("redlock.hold").timers())
                .anyMatch(timer -> timer.count() > 0));
  }

  @Test
  void theEndpointAndTheGaugeShowWhoHoldsAndWhoWaits() throws Exception {
    try (Lease lease = redlock.lock("shown").acquire(Fixture.PATIENCE)) {
      Thread waiter =
          new Thread(
              () -> {
                try {
                  redlock.lock("shown").acquire(Fixture.PATIENCE).close();
                } catch (InterruptedException e) {
                  throw new IllegalStateException(e);
                }
              },
              "the-waiter");
      waiter.start();
      await()
          .until(() -> Shop.bean(MeterRegistry.class).get("redlock.waiters").gauge().value() == 1);
      await().until(() -> (Long) entry("waiters").get("ageMillis") >= 100);

      Map<Object, Object> held = entry("leases");
      assertThat(held)
          .containsEntry("token", lease.token())
          .containsEntry("mode", "EXCLUSIVE")
          .containsEntry("thread", Thread.currentThread().getName());
      assertThat((Long) held.get("ageMillis")).isGreaterThanOrEqualTo(100);
      assertThat(entry("waiters")).containsEntry("thread", "the-waiter");
      assertThat(endpoint("Redlock", "report").toString())
          .contains(":" + Shop.LINKS.link(2).port(), "VOTING", "waiterCount=1")
          .doesNotContain(Shop.PASSWORD);

      lease.close();
      waiter.join();
    }
    assertThat(endpoint("Redlock", "report").toString()).doesNotContain("shown");
  }

  private static Map<Object, Object> entry(String list) throws JMException {
    return ((List<?>) endpoint("Redlock", "report").get(list))
        .stream()
            .map(entry -> new HashMap<Object, Object>((Map<?, ?>) entry))
            .filter(entry -> entry.get("names").equals(List.of("shown")))
            .findFirst()
            .orElseThrow();
  }

  @Test
  void aWaitIsObservedInsideTheCallersObservation() {
    ObservationRegistry registry = Shop.bean(ObservationRegistry.class);
    Queue<String> parents = new ConcurrentLinkedQueue<>();
    registry
        .observationConfig()
        .observationHandler(
            new ObservationHandler<>() {
              @Override
              public boolean supportsContext(Observation.Context context) {
                return "redlock.wait".equals(context.getName())
                    && context.getParentObservation() != null;
              }

              @Override
              public void onStop(Observation.Context context) {
                parents.add(context.getParentObservation().getContextView().getName());
              }
            });

    Observation.createNotStarted("request", registry)
        .observe(() -> Shop.bean(Stock.class).locked("observed", () -> {}));

    await().untilAsserted(() -> assertThat(parents).containsExactly("request"));
  }

  @Test
  void theApplicationsOwnRedisIsLeftAlone() {
    Shop.bean(StringRedisTemplate.class).opsForValue().set("cached", "1");
    assertThat(redlock.lock("apart").tryWithLock(_ -> Shop.CACHE.node(0).keys()).orElseThrow())
        .containsExactly("cached");
    assertThat(Fixture.NODES.all()).noneMatch(node -> node.keys().contains("cached"));
  }

  private static Map<?, ?> health() throws JMException {
    Map<?, ?> components = (Map<?, ?>) endpoint("Health", "health").get("components");
    return (Map<?, ?>) components.get("redlock");
  }

  private static Map<?, ?> endpoint(String name, String operation, String... arguments)
      throws JMException {
    return (Map<?, ?>)
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("org.springframework.boot:type=Endpoint,name=" + name),
                operation,
                arguments,
                null);
  }
}
