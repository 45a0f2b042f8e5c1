package dev.redlock.spring;

import dev.redlock.Lease;
import dev.redlock.jdbc.internal.Dialect;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Protects a fenced method that has joined its caller's read-only transaction. No token is claimed
 * there, because that transaction may run on a replica. So it must really stay read-only, which not
 * every driver ensures, and each writable transaction that the method begins needs its own claim.
 */
final class ReadOnlyCaller {
  private static final String MYSQL_WRITES =
      "SHOW SESSION STATUS WHERE Variable_name IN ('Com_insert', 'Com_insert_select', 'Com_update',"
          + " 'Com_update_multi', 'Com_delete', 'Com_delete_multi', 'Com_replace',"
          + " 'Com_replace_select', 'Com_load')";

  private final SpringTransactions transactions;
  private final LockedMethod method;
  private final Lease lease;

  /** The holder of each transaction that has been open on the method's database. */
  private final Set<Object> known = Collections.newSetFromMap(new IdentityHashMap<>());

  ReadOnlyCaller(SpringTransactions transactions, LockedMethod method, Lease lease) {
    this.transactions = transactions;
    this.method = method;
    this.lease = lease;
    known.add(TransactionSynchronizationManager.getResource(transactions.dataSource()));
  }

  @Nullable Object proceed(MethodInvocation invocation) throws Throwable {
    Long before = transactions.inCurrentTransaction(c -> isMySql(c) ? writes(c) : 0L);
    Object result;
    Runnable stopWatching = Transactions.afterEachBegin(this::claimIfWritable);
    try {
      result = invocation.proceed();
    } catch (Throwable failure) {
      // Not every exception rolls the caller's transaction back.
      try {
        requireNoWriteSince(before);
      } catch (RuntimeException alsoFailed) {
        failure.addSuppressed(alsoFailed);
      }
      throw failure;
    } finally {
      stopWatching.run();
    }
    requireNoWriteSince(before);
    return result;
  }

  private void requireNoWriteSince(@Nullable Long before) {
    Long now = transactions.inCurrentTransaction(ReadOnlyCaller::writes);
    if (now != null && !now.equals(before)) {
      RuntimeException refusal =
          new InvalidDataAccessApiUsageException(
              method
                  + " has joined a read-only transaction, in which it cannot be fenced, and that"
                  + " transaction has written. It will not commit. Make the caller's transaction"
                  + " writable, or give the method propagation = REQUIRES_NEW");
      preventCommit(refusal);
      throw refusal;
    }
  }

  private void claimIfWritable(TransactionExecution begun) {
    Object holder = TransactionSynchronizationManager.getResource(transactions.dataSource());
    if (holder != null && known.add(holder) && !begun.isReadOnly()) {
      try {
        transactions.claimWithoutRefresh(lease, method.waitTime());
      } catch (RuntimeException refusal) {
        // If a listener throws, Spring leaves the new transaction open on the thread.
        preventCommit(refusal);
      }
    }
  }

  /**
   * The reason must not be a {@code TransactionException}, after which Spring does not roll back.
   */
  private static void preventCommit(RuntimeException reason) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            throw reason;
          }
        });
  }

  /** MySQL counts the writes of the session. The others give 1 if the transaction has written. */
  private static long writes(Connection connection) throws SQLException {
    String sql =
        switch (Dialect.find(connection).orElse(Dialect.MYSQL)) {
          case H2 -> "SELECT 'writes', COUNT(TRANSACTION_ID())";
          case POSTGRESQL -> "SELECT 'writes', COUNT(txid_current_if_assigned())";
          case MYSQL -> MYSQL_WRITES;
        };
    long sum = 0;
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        sum += rows.getLong(2);
      }
    }
    return sum;
  }

  private static boolean isMySql(Connection connection) throws SQLException {
    return Dialect.find(connection).orElse(null) == Dialect.MYSQL;
  }
}
