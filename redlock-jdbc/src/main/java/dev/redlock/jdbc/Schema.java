package dev.redlock.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.jdbc.internal.Dialect;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.util.Locale;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Creates the tables, for tests and for applications without a migration tool. Flyway and Liquibase
 * take the same files from this jar: {@code dev/redlock/jdbc/schema-postgresql.sql}, {@code
 * schema-mysql.sql} (also for MariaDB) and {@code schema-h2.sql}.
 */
public final class Schema {
  private Schema() {}

  /** Creates the tables that are missing, and leaves the others as they are. */
  public static void create(DataSource dataSource) throws SQLException {
    create(dataSource, Sql.DEFAULT_PREFIX);
  }

  /** {@link #create(DataSource)} with {@code tablePrefix} in place of {@code redlock_}. */
  public static void create(DataSource dataSource, String tablePrefix) throws SQLException {
    Sql sql = new Sql(tablePrefix);
    // An index lives in its table's schema, and its name may not repeat that.
    String index = tablePrefix.substring(tablePrefix.indexOf('.') + 1) + "job_open";
    RetryingRunner.on(dataSource)
        .inTransaction(connection -> {
          String script = sql.named(script(Dialect.of(connection)));
          run(connection, script.replace(tablePrefix + "job_open", index));
          return true;
        });
  }

  static void checkFenceTables(DataSource dataSource, Sql sql) throws SQLException {
    TransactionRunner.of(dataSource)
        .inTransaction(connection -> {
          Dialect dialect = Dialect.of(connection);
          int watermarks;
          try {
            String anyRow = "SELECT " + FenceRow.COLUMNS + " FROM redlock_fence LIMIT 1";
            sql.query(connection, FenceRow::read, anyRow);
            String count = "SELECT COUNT(*) FROM redlock_watermark";
            watermarks = sql.query(connection, row -> row.getInt(1), count).getFirst();
          } catch (SQLException e) {
            throw isMissingOrForbidden(e) ? unusable(sql, dialect, e.getMessage(), e) : e;
          }
          if (watermarks < FenceUpsert.BUCKETS) {
            throw unusable(sql, dialect, "watermark rows are missing", null);
          }
          return true;
        });
  }

  /** Class 42 is the standard's for unknown or forbidden objects. H2 has its own for a schema. */
  private static boolean isMissingOrForbidden(SQLException failure) {
    return failure instanceof SQLSyntaxErrorException
        || String.valueOf(failure.getSQLState()).startsWith("42");
  }

  private static SQLException unusable(
      Sql sql, Dialect dialect, @Nullable String reason, @Nullable SQLException cause) {
    return new SQLSyntaxErrorException(
        ("The fence guard cannot use its tables %1$sfence and %1$swatermark. Add"
                + " dev/redlock/jdbc/%2$s from the redlock-jdbc jar to your migrations, or call"
                + " Schema.create(dataSource, \"%1$s\"). If the tables exist, give this database"
                + " user access to them. The cause: %3$s")
            .formatted(sql.tablePrefix(), fileName(dialect), reason),
        "42000",
        cause);
  }

  /** Several instances may start at the same moment, which IF NOT EXISTS does not cover. */
  private static void run(Connection connection, String script) throws SQLException {
    Sql verbatim = new Sql(Sql.DEFAULT_PREFIX);
    Dialect dialect = Dialect.of(connection);
    if (dialect == Dialect.POSTGRESQL) {
      verbatim.query(connection, row -> true, "SELECT pg_advisory_xact_lock(hashtext('redlock'))");
    }
    for (String statement : script.strip().split(";\\R", -1)) {
      if (dialect == Dialect.H2) {
        verbatim.tryInsert(connection, statement);
      } else {
        verbatim.update(connection, statement);
      }
    }
  }

  private static String fileName(Dialect dialect) {
    return "schema-" + dialect.name().toLowerCase(Locale.ROOT) + ".sql";
  }

  private static String script(Dialect dialect) {
    String file = fileName(dialect);
    try (InputStream in = Objects.requireNonNull(Schema.class.getResourceAsStream(file), file)) {
      // SQL firewalls such as Druid's refuse comments.
      return new String(in.readAllBytes(), UTF_8).replaceAll("--.*", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
