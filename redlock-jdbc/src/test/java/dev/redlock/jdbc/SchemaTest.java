package dev.redlock.jdbc;

import static dev.redlock.jdbc.HandMadeLease.writer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLSyntaxErrorException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaTest {
  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @ParameterizedTest
  @EnumSource
  void tablesInAnotherSchemaFenceOnTheirOwnAndSurviveASecondCreate(Database database)
      throws SQLException {
    database.execute("CREATE SCHEMA billing");
    Schema.create(database.dataSource(), "billing.lock_");
    FenceGuard billing = new FenceGuard("billing.lock_");
    try (Connection connection = database.begin()) {
      new FenceGuard().claim(connection, writer(Long.MAX_VALUE >> 11, "invoice"));
      billing.claim(connection, writer(20, "invoice"));
      connection.commit();
    }

    Schema.create(database.dataSource(), "billing.lock_");

    try (Connection connection = database.begin()) {
      assertThatThrownBy(() -> billing.claim(connection, writer(10, "invoice")))
          .hasMessageContaining("has seen token 20");
    }
  }

  @ParameterizedTest
  @EnumSource
  void instancesThatStartTogetherAllGetTheirTables(Database database) throws Exception {
    Callable<Long> instance =
        () -> {
          Schema.create(database.dataSource(), "together_");
          return database.number("SELECT COUNT(*) FROM together_watermark");
        };
    for (Future<Long> watermarks : threads.invokeAll(Collections.nCopies(4, instance))) {
      assertThat(watermarks.get()).isEqualTo(256);
    }
  }

  @ParameterizedTest
  @EnumSource
  void theCheckOfTheTablesNamesTheCures(Database database) throws SQLException {
    DataSource dataSource = database.dataSource();
    for (String prefix : List.of("checked_", "no_schema.lock_")) {
      assertThatThrownBy(() -> new FenceGuard(prefix).checkTables(dataSource))
          .isInstanceOf(SQLSyntaxErrorException.class)
          .hasMessageContainingAll(prefix + "fence", "dev/redlock/jdbc/schema-", "Schema.create");
    }
    FenceGuard guard = new FenceGuard("checked_");
    Schema.create(dataSource, guard.tablePrefix());
    guard.checkTables(dataSource);

    database.execute("DELETE FROM checked_watermark WHERE bucket = 7");
    assertThatThrownBy(() -> guard.checkTables(dataSource))
        .hasMessageContaining("watermark rows are missing");
  }

  @Test
  void theCheckRefusesAnotherDatabaseByName() throws SQLException {
    DataSource oracle = posingAsOracle(DataSource.class, Database.H2.dataSource());

    assertThatThrownBy(() -> new FenceGuard().checkTables(oracle))
        .isInstanceOf(SQLFeatureNotSupportedException.class)
        .hasMessageContainingAll("Oracle", "PostgreSQL", "single-column recipe");
  }

  private static <T> T posingAsOracle(Class<T> type, Object real) {
    InvocationHandler handler =
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "getDatabaseProductName" -> "Oracle";
              case "getConnection", "getMetaData" ->
                  posingAsOracle(method.getReturnType(), method.invoke(real, arguments));
              default -> method.invoke(real, arguments);
            };
    return type.cast(
        Proxy.newProxyInstance(SchemaTest.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a b", "x; DROP TABLE y; --", "a.b.c", "1a", "a."})
  void aPrefixThatIsNoIdentifierIsRefused(String prefix) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new FenceGuard(prefix))
        .withMessageContaining("table prefix");
  }

  /** Stored rows are found by it, so it can never change. 0xCBF43926 is CRC-32's check value. */
  @Test
  void theBucketOfANameIsPinned() {
    assertThat(FenceUpsert.bucketOf("123456789")).isEqualTo(0x26);
  }
}
