package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.compatibility.ShelfApplication;
import dev.redlock.compatibility.ShelfApplication.Shelf;
import dev.redlock.testkit.RedisNodes;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.persistence.EntityManager;
import java.util.Iterator;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.actuate.health.HealthEndpoint;
import org.springframework.boot.actuate.health.Status;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** One whole application on Boot 3.5, with JPA and the actuator. */
class OldestBootTest {

  @Test
  void runsOnTheOldestLineThatTheStarterAccepts() {
    assertThat(SpringBootVersion.getVersion()).startsWith("3.5.");
  }

  @Test
  void anApplicationLocksAndFencesOnItsOwnRedis() {
    try (RedisNodes redis = RedisNodes.start(1);
        ConfigurableApplicationContext context =
            SpringApplication.run(
                ShelfApplication.class,
                "--spring.data.redis.url=" + redis.node(0).uri(),
                "--spring.sql.init.schema-locations=classpath:dev/redlock/jdbc/schema-h2.sql",
                "--management.endpoints.web.exposure.include=health,redlock",
                "--redlock.max-lease-time=" + ClientRunner.LEASE)) {
      RedlockEndpoint.HeldLease held =
          context
              .getBean(ShelfApplication.class)
              .sell(
                  "tea", () -> context.getBean(RedlockEndpoint.class).report().leases().getFirst());

      assertThat(held.names()).containsExactly("stock:tea");
      assertThat(
              context
                  .getBean(JdbcTemplate.class)
                  .queryForList("SELECT write_token FROM redlock_fence", Long.class))
          .contains(held.token());
      assertThat(context.getBean(HealthEndpoint.class).healthForPath("redlock").getStatus())
          .isEqualTo(Status.UP);
      assertThat(context.getBean(MeterRegistry.class).find("redlock.waiters").gauge()).isNotNull();
      assertThatALoadedEntityIsRefreshed(context);
    }
  }

  /** The refresh uses Hibernate's SPI, which differs in the release that this Boot line has. */
  private static void assertThatALoadedEntityIsRefreshed(ConfigurableApplicationContext context) {
    JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
    TransactionTemplate transaction = context.getBean(TransactionTemplate.class);
    EntityManager entities = context.getBean(EntityManager.class);
    transaction.executeWithoutResult(_ -> entities.persist(new Shelf()));
    transaction.executeWithoutResult(_ -> {
      Shelf shelf = entities.find(Shelf.class, 0);
      Iterator<String> loop = shelf.tags.iterator();
      jdbc.update("UPDATE shelf SET units = 5");
      jdbc.update("UPDATE shelf_tags SET tags = 'new'");

      assertThat(context.getBean(ShelfApplication.class).sell("tea", () -> shelf.units))
          .isEqualTo(5);
      assertThat(shelf.tags).containsExactly("new");
      assertThat(loop).toIterable().containsExactly("old");
    });
  }
}
