package dev.redlock.spring;

import dev.redlock.Lease;
import dev.redlock.jdbc.internal.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Refuses to run a method in a transaction whose snapshot is older than the lock. Such a
 * transaction cannot see what the last holder wrote, and nothing can renew its snapshot.
 */
final class Snapshots {
  private static final String TRANSACTION_IN_PROGRESS = "25001";

  /** The key under which the thread keeps the transactions that began before this lease. */
  private record OlderThan(Lease lease) {}

  private record Unchecked(List<ConnectionHolder> transactions) {}

  private Snapshots() {}

  /**
   * The note lasts as long as the caller's transaction. The first call may run in a transaction of
   * its own, and then a later call that re-enters the lock is the first to use the old snapshot.
   */
  static void noteOpenTransactions(Lease lease) {
    OlderThan key = new OlderThan(lease);
    if (!Transactions.isOpen() || TransactionSynchronizationManager.hasResource(key)) {
      return;
    }
    TransactionSynchronizationManager.bindResource(
        key, new Unchecked(new ArrayList<>(FreshReads.bound(ConnectionHolder.class))));
    Transactions.afterCompletion(() -> TransactionSynchronizationManager.unbindResource(key));
  }

  static void requireNoneOlderThan(Lease lease, @Nullable DataSource fenced, LockedMethod method) {
    if (!(TransactionSynchronizationManager.getResource(new OlderThan(lease))
        instanceof Unchecked unchecked)) {
      return;
    }
    Object claimed = fenced == null ? null : TransactionSynchronizationManager.getResource(fenced);
    for (ConnectionHolder transaction : FreshReads.bound(ConnectionHolder.class)) {
      if (unchecked.transactions().contains(transaction)) {
        requireFresh(transaction.getConnection(), transaction.equals(claimed), method);
        unchecked.transactions().remove(transaction);
      }
    }
  }

  private static void requireFresh(Connection connection, boolean fenced, LockedMethod method) {
    try {
      if (!mayBeOld(connection, fenced)) {
        return;
      }
    } catch (SQLException e) {
      throw new UncategorizedSQLException("Checking the transaction of " + method, null, e);
    }
    throw new IllegalTransactionStateException(
        method
            + " was called in a transaction whose snapshot may be older than the lock, so it could"
            + " miss what the last holder wrote. Take the lock before the transaction begins, or"
            + " run the transaction at READ_COMMITTED. On PostgreSQL and MySQL you can also fence the"
            + " method. If the lock protects nothing in this database, set freshReads = false");
  }

  private static boolean mayBeOld(Connection connection, boolean fenced) throws SQLException {
    Dialect dialect = Dialect.find(connection).orElse(null);
    // A claim fails if the snapshot misses the last holder's claim. But H2 takes a snapshot of each
    // table by itself, so there the fence table says nothing about the others.
    if (connection.getAutoCommit() || (fenced && dialect != Dialect.H2)) {
      return false;
    }
    int isolation = connection.getTransactionIsolation();
    if (isolation < Connection.TRANSACTION_REPEATABLE_READ) {
      return false;
    }
    if (dialect == null) {
      return true;
    }
    return switch (dialect) {
      // At SERIALIZABLE, InnoDB locks what it reads and uses no snapshot.
      case MYSQL ->
          isolation == Connection.TRANSACTION_REPEATABLE_READ
              && isTooLateFor("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", connection);
      case POSTGRESQL -> isTooLateFor("SET TRANSACTION NOT DEFERRABLE", connection);
      case H2 -> true;
    };
  }

  /** The statement changes nothing, but the server accepts it only before the first query. */
  private static boolean isTooLateFor(String sql, Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
      return false;
    } catch (SQLException e) {
      if (TRANSACTION_IN_PROGRESS.equals(e.getSQLState())) {
        return true;
      }
      throw e;
    }
  }
}
