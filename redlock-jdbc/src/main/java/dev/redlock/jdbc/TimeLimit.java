package dev.redlock.jdbc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.redlock.jdbc.internal.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Limits how long our statements wait for rows that another transaction has locked. JDBC counts
 * whole seconds, so each statement gets the rest of the time rounded up, and one second at least.
 */
final class TimeLimit implements AutoCloseable {
  /** H2 counts milliseconds in an int. */
  private static final long LONGEST_NANOS = Duration.ofDays(20).toNanos();

  private static final String POSTGRESQL_CANCELED = "57014";
  private static final String POSTGRESQL_LOCK_TIMEOUT = "55P03";
  private static final int MYSQL_LOCK_WAIT_TIMEOUT = 1205;
  private static final String SET_ON_H2 = "SET LOCK_TIMEOUT = ?";

  private final Sql unlimited;
  private final Connection connection;
  private final long deadline;
  private final @Nullable Integer earlierLimitOnH2;

  TimeLimit(Sql sql, Connection connection, Duration wait) throws SQLException {
    this.unlimited = sql;
    this.connection = connection;
    this.deadline = System.nanoTime() + Math.min(NANOSECONDS.convert(wait), LONGEST_NANOS);
    // H2's query timeout does not end a wait for a row. Its lock timeout belongs to the session.
    if (Dialect.of(connection) == Dialect.H2) {
      earlierLimitOnH2 = onH2(sql, connection);
      sql.update(connection, SET_ON_H2, secondsLeft() * 1000);
    } else {
      earlierLimitOnH2 = null;
    }
  }

  /** The limit that an H2 session has now, in milliseconds. */
  static int onH2(Sql sql, Connection connection) throws SQLException {
    return sql.query(connection, row -> row.getInt(1), "SELECT LOCK_TIMEOUT()").getFirst();
  }

  /** Whether this limit, or one of the database's own, ended a statement. */
  static boolean wasReached(SQLException failure) {
    return failure instanceof SQLTimeoutException
        || POSTGRESQL_CANCELED.equals(failure.getSQLState())
        || POSTGRESQL_LOCK_TIMEOUT.equals(failure.getSQLState())
        || failure.getErrorCode() == MYSQL_LOCK_WAIT_TIMEOUT;
  }

  /** Runs statements under this limit. */
  Sql sql() {
    return earlierLimitOnH2 != null
        ? unlimited
        : new Sql(unlimited.tablePrefix(), this::secondsLeft);
  }

  private int secondsLeft() {
    long roundedUp = NANOSECONDS.toSeconds(deadline - System.nanoTime() + SECONDS.toNanos(1) - 1);
    return (int) Math.max(1, roundedUp);
  }

  @Override
  public void close() throws SQLException {
    if (earlierLimitOnH2 != null) {
      unlimited.update(connection, SET_ON_H2, earlierLimitOnH2);
    }
  }
}
