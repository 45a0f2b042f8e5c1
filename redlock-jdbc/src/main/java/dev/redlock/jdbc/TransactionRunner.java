package dev.redlock.jdbc;

import dev.redlock.Lease;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Runs work in a transaction. Implement it to let a transaction manager (Spring's, JPA's, JTA's)
 * own the transactions of a {@link JobLedger}, so that a job's entities commit with its outcome.
 */
public interface TransactionRunner {

  /**
   * Begins a new transaction ({@code REQUIRES_NEW}), and gives its connection to {@code work} on
   * the calling thread. Commits if the work returns. If the work throws anything, rolls back and
   * throws the same exception.
   */
  <T extends @Nullable Object> T inTransaction(Work<T> work) throws SQLException;

  /**
   * Works like {@link #inTransaction}, for work that only touches the ledger's table. The ledger
   * uses it for everything but a job's body, and often without the job's lock. Override it if a
   * commit would also write something else, such as the entities that the caller has loaded.
   */
  default <T extends @Nullable Object> T inBookkeepingTransaction(Work<T> work)
      throws SQLException {
    return inTransaction(work);
  }

  /**
   * Is called under a job's lock and inside its transaction, just before its body. Override it to
   * drop cached data that was read before the lock. An exception fails the attempt.
   */
  default void beforeJob(Lease lease) {}

  /** Runs each transaction on a connection of its own from {@code dataSource}. */
  static TransactionRunner of(DataSource dataSource) {
    return new DataSourceRunner(dataSource);
  }

  /** The statements of one transaction. */
  @FunctionalInterface
  interface Work<T extends @Nullable Object> {
    /** Does the work, and neither commits nor closes the connection. */
    T apply(Connection connection) throws SQLException;
  }
}
