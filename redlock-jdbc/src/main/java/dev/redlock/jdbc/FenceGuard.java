package dev.redlock.jdbc;

import dev.redlock.Lease;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * Keeps a holder that has lost its lock from touching the database after its successor. It is
 * immutable and thread-safe.
 *
 * <pre>{@code
 * connection.setAutoCommit(false);
 * guard.claim(connection, lease);
 * // any reads and writes, on any tables
 * connection.commit();
 * }</pre>
 */
public final class FenceGuard {
  private static final Duration DEFAULT_WAIT = Duration.ofSeconds(10);

  private final Sql sql;

  /** Makes a guard on the tables {@code redlock_fence} and {@code redlock_watermark}. */
  public FenceGuard() {
    this(Sql.DEFAULT_PREFIX);
  }

  /** Makes a guard on tables whose names start with {@code tablePrefix}. It may name a schema. */
  public FenceGuard(String tablePrefix) {
    this.sql = new Sql(tablePrefix);
  }

  /** Returns what the names of this guard's tables start with. */
  public String tablePrefix() {
    return sql.tablePrefix();
  }

  /** Calls {@link #claim(Connection, Lease, Duration)} with a wait of 10 seconds. */
  public void claim(Connection connection, Lease lease) throws SQLException {
    claim(connection, lease, DEFAULT_WAIT);
  }

  /**
   * Claims the lease's token for the transaction on {@code connection}. What the transaction reads
   * after the claim includes everything that earlier holders have committed. Conflicting claims
   * wait until the transaction ends. A lease may claim any number of times.
   *
   * <p>The guard never commits or rolls back, so it works on a connection that a transaction
   * manager owns. Roll back after any exception.
   *
   * @param wait how long to wait for the open transaction of an earlier holder. It is rounded up to
   *     whole seconds, and is one second at least.
   * @throws StaleTokenException if a later holder has claimed the lock
   * @throws FenceTimeoutException if an earlier holder's transaction is still open after the wait
   * @throws IllegalStateException in auto-commit mode, in which a claim would protect nothing
   * @throws SQLException with the state {@code 40001} if the transaction's snapshot is too old,
   *     such as {@link StaleSnapshotException}. The transaction can be repeated.
   */
  public void claim(Connection connection, Lease lease, Duration wait) throws SQLException {
    if (connection.getAutoCommit()) {
      throw new IllegalStateException(
          "The connection is in auto-commit mode, in which a claim would end before the statements"
              + " that it should protect. Begin a transaction first");
    }
    run(LeaseClaim::execute, connection, lease, wait);
  }

  /**
   * Records the size of a permit's semaphore, in a short transaction of its own. It does nothing
   * for other leases. Calling it is optional: without it, the first claim on a semaphore records
   * the size, and other permits wait until that first transaction ends.
   *
   * <p>It waits and throws as {@link #claim(Connection, Lease, Duration)} does.
   */
  public void prepare(DataSource dataSource, Lease lease, Duration wait) throws SQLException {
    if (lease.slot().isPresent()) {
      RetryingRunner.on(dataSource)
          .inTransaction(connection -> {
            run(LeaseClaim::markSemaphore, connection, lease, wait);
            return true;
          });
    }
  }

  /**
   * Checks that the database is supported and has this guard's tables. It costs two small queries
   * and changes nothing, so it suits the start of an application.
   *
   * @throws java.sql.SQLFeatureNotSupportedException if the database is not supported
   * @throws java.sql.SQLSyntaxErrorException if the tables are missing or incomplete. The message
   *     says how to create them.
   */
  public void checkTables(DataSource dataSource) throws SQLException {
    Schema.checkFenceTables(dataSource, sql);
  }

  /**
   * Deletes the rows of locks that nobody has claimed for {@code idle}, in short transactions of
   * its own. Their stale holders are still refused afterwards. A valid lease may be refused too if
   * it is older than {@code idle} and has not claimed in that time, so choose a time well above the
   * longest hold. Rows near an open claim are left for the next call.
   *
   * @return how many rows were deleted
   */
  public long prune(DataSource dataSource, Duration idle) throws SQLException {
    if (idle.isNegative()) {
      throw new IllegalArgumentException("The idle time must not be negative, but is " + idle);
    }
    return new Pruning(sql, RetryingRunner.on(dataSource), idle).run();
  }

  private void run(Step step, Connection connection, Lease lease, Duration wait)
      throws SQLException {
    if (lease.names().isEmpty() || lease.token() <= 0) {
      throw new IllegalArgumentException("A lease has a name and a positive token: " + lease);
    }
    if (wait.isNegative()) {
      throw new IllegalArgumentException("The wait must not be negative, but is " + wait);
    }
    try (TimeLimit limit = new TimeLimit(sql, connection, wait)) {
      step.run(new LeaseClaim(limit.sql(), connection, lease));
    } catch (SQLException e) {
      throw TimeLimit.wasReached(e) ? new FenceTimeoutException(lease, e) : e;
    }
  }

  private interface Step {
    void run(LeaseClaim claim) throws SQLException;
  }
}
