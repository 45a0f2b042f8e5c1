package dev.redlock.spring;

import static dev.redlock.spring.Fixture.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.ConfigurationException;
import dev.redlock.jdbc.FenceGuard;
import io.micrometer.core.instrument.MeterRegistry;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.transaction.annotation.Transactional;

/** How the starter makes, checks, prunes and measures its tables. */
class FenceTablesTest extends FenceFixture {
  static class Writer {
    @WithLock(name = "default")
    @Transactional
    public void write() {}
  }

  @ParameterizedTest
  @EnumSource
  void missingTablesFailTheStartUntilACureIsTaken(Warehouse warehouse) {
    ApplicationContextRunner application =
        application(warehouse.bean(DataSource.class), Writer.class)
            .withBean(FenceGuard.class, () -> new FenceGuard("missing_"))
            .withPropertyValues(
                "redlock.jdbc.initialize-schema="
                    + (warehouse == Warehouse.H2 ? "never" : "embedded"));

    application.run(context ->
        assertThat(context)
            .getFailure()
            .isInstanceOf(ConfigurationException.class)
            .hasMessageContainingAll(
                "Writer.write",
                ".sql",
                "redlock.jdbc.initialize-schema=always",
                "fenced = false",
                "redlock.fenced=false"));
    for (String cure : List.of("redlock.fenced=false", "redlock.jdbc.initialize-schema=ALWAYS")) {
      application.withPropertyValues(cure).run(context -> context.getBean(Writer.class).write());
    }
    assertThat(warehouse.jdbc().queryForList("SELECT * FROM missing_fence")).hasSize(1);
  }

  @Test
  void anUnsupportedDatabaseFailsTheStart() {
    DataSource oracle =
        new DelegatingDataSource(embedded) {
          @Override
          public Connection getConnection() throws SQLException {
            Connection real = super.getConnection();
            var product =
                answering(
                    DatabaseMetaData.class, real.getMetaData(), "getDatabaseProductName", "Oracle");
            return answering(Connection.class, real, "getMetaData", product);
          }
        };
    application(oracle, Writer.class)
        .withPropertyValues("redlock.jdbc.initialize-schema=never")
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasMessageContainingAll("Writer.write", "Oracle", "redlock.fenced=false"));
  }

  private static <T> T answering(Class<T> type, T real, String name, Object answer) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, arguments) ->
                method.getName().equals(name) ? answer : method.invoke(real, arguments)));
  }

  @Test
  void theStarterPrunesIdleRows() {
    application(embedded, Writer.class, Mixed.class)
        .withPropertyValues("redlock.jdbc.prune-interval=1s")
        .run(context -> {
          context.getBean(Writer.class).write();
          new JdbcTemplate(embedded)
              .update("UPDATE redlock_fence SET claimed_at = 1, write_token = 1");
          context.getBean(Mixed.class).on();
          await().untilAsserted(() -> assertThat(claimed(embedded)).containsExactly("on"));
        });
  }

  @Test
  void aLedgerBeanHasItsMeters() {
    assertThat(Warehouse.H2.bean(MeterRegistry.class).find("redlock.job.open").gauges())
        .isNotEmpty()
        .allMatch(gauge -> gauge.value() == 0);
  }

  @Test
  void aPruningTimeWithoutAUnitFailsTheStart() {
    application(embedded)
        .withPropertyValues("redlock.jdbc.prune-after=7")
        .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("unit"));
  }
}
