package dev.redlock.spring;

import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import dev.redlock.jdbc.FenceGuard;
import dev.redlock.jdbc.FenceTimeoutException;
import dev.redlock.jdbc.TransactionRunner;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Runs the fence guard and the job ledger in Spring's transactions, JDBC's or JPA's. Thread-safe.
 *
 * <p>Pass it to {@link dev.redlock.jdbc.JobLedger#builder(String, dev.redlock.Redlock,
 * TransactionRunner)}, and whatever a job writes through Spring commits with its outcome.
 */
public final class SpringTransactions implements TransactionRunner {
  private static final TransactionDefinition NEW_TRANSACTION =
      new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW);

  private final PlatformTransactionManager manager;
  private final DataSource dataSource;
  private final FenceGuard guard;
  private final JdbcTemplate jdbc;
  private final ThreadLocal<List<OpenClaim>> suspended = ThreadLocal.withInitial(ArrayList::new);
  private volatile boolean hasClaimed;

  /** Makes one for a manager whose transactions run on {@code dataSource}. */
  public SpringTransactions(
      PlatformTransactionManager manager, DataSource dataSource, FenceGuard guard) {
    this.manager = manager;
    this.dataSource = dataSource;
    this.guard = guard;
    jdbc = new JdbcTemplate(dataSource);
  }

  /**
   * {@link FenceGuard#claim} in the current transaction. Call it before the first read. It then
   * brings Hibernate's loaded entities up to date, clears MyBatis's session cache, and bypasses the
   * second-level cache until the transaction ends.
   *
   * @throws dev.redlock.jdbc.StaleTokenException if a later holder has claimed the lock
   * @throws LockTimeoutException if an earlier holder's transaction stays open for 10 s
   * @throws IllegalTransactionStateException without a transaction that can write
   * @throws org.springframework.dao.OptimisticLockingFailureException if an unflushed change
   *     collides with one that somebody else has committed
   */
  public void claim(Lease lease) {
    claim(lease, connection -> guard.claim(connection, lease));
    FreshReads.untilTransactionEnds(lease, dataSource);
  }

  /** {@link #claim(Lease)} with another limit on the wait for an earlier holder's transaction. */
  public void claim(Lease lease, Duration wait) {
    claimWithoutRefresh(lease, wait);
    FreshReads.untilTransactionEnds(lease, dataSource);
  }

  void claimWithoutRefresh(Lease lease, Duration wait) {
    claim(lease, connection -> guard.claim(connection, lease, wait));
  }

  private void claim(Lease lease, Claim statement) {
    requireTransaction();
    if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
      throw new IllegalTransactionStateException(
          "Fencing " + lease + " writes its token, which a read-only transaction cannot");
    }
    // Under REQUIRES_NEW, the suspended transaction's claim keeps later holders out, and a second
    // claim would wait for it for ever.
    if (suspended.get().stream().anyMatch(claim -> claim.standsFor(lease))) {
      return;
    }
    hasClaimed = true;
    try {
      statement.run(DataSourceUtils.getConnection(dataSource));
    } catch (SQLException e) {
      throw translated(e);
    }
    TransactionSynchronizationManager.registerSynchronization(new OpenClaim(lease));
  }

  /**
   * Gives {@code work} the current transaction's connection, as {@link
   * dev.redlock.jdbc.JobLedger#submit} needs it. An {@link SQLException} becomes Spring's {@code
   * DataAccessException}.
   *
   * @throws IllegalTransactionStateException without a transaction
   */
  public <T extends @Nullable Object> @Nullable T inCurrentTransaction(Work<T> work) {
    requireTransaction();
    return jdbc.execute((ConnectionCallback<T>) work::apply);
  }

  @Override
  @SuppressWarnings("NullAway") // Null only if the work returns null.
  public <T extends @Nullable Object> T inTransaction(Work<T> work) throws SQLException {
    TransactionStatus transaction = manager.getTransaction(NEW_TRANSACTION);
    T result;
    try {
      requireTransaction();
      result = work.apply(DataSourceUtils.doGetConnection(dataSource));
    } catch (Throwable failure) {
      try {
        manager.rollback(transaction);
      } catch (RuntimeException alsoFailed) {
        // A pool may close the connection after a timeout. The caller must hear of the timeout.
        failure.addSuppressed(alsoFailed);
      }
      throw failure;
    }
    manager.commit(transaction);
    return result;
  }

  /** Works like {@link #inTransaction}, but neither writes nor clears the caller's entities. */
  @Override
  public <T extends @Nullable Object> T inBookkeepingTransaction(Work<T> work) throws SQLException {
    Runnable putBack = FreshReads.setIdleSessionsAside();
    try {
      return inTransaction(work);
    } finally {
      putBack.run();
    }
  }

  /** Brings the caller's entities up to date, because open-in-view shares them with the job. */
  @Override
  public void beforeJob(Lease lease) {
    requireTransaction();
    FreshReads.untilTransactionEnds(lease, null);
    FreshReads.flushOnlyChangesUntilTransactionEnds();
  }

  /** Spring's flag describes the innermost transaction, which may be on another database. */
  boolean isReadOnly() {
    return TransactionSynchronizationManager.isCurrentTransactionReadOnly()
        && TransactionSynchronizationManager.hasResource(dataSource)
        && (FreshReads.bound(ConnectionHolder.class).size() == 1
            || Boolean.TRUE.equals(inCurrentTransaction(Connection::isReadOnly)));
  }

  /** See {@link FenceGuard#prepare}. In an open transaction it would need a second connection. */
  void prepare(Lease lease, Duration wait) {
    try {
      if (!TransactionSynchronizationManager.isActualTransactionActive()) {
        guard.prepare(dataSource, lease, wait);
      }
    } catch (SQLException e) {
      throw translated(e);
    }
  }

  private RuntimeException translated(SQLException e) {
    if (e instanceof FenceTimeoutException) {
      LockTimeoutException timeout = new LockTimeoutException(String.valueOf(e.getMessage()));
      timeout.initCause(e);
      return timeout;
    }
    RuntimeException known = jdbc.getExceptionTranslator().translate("Fencing", null, e);
    return known != null ? known : new UncategorizedSQLException("Fencing", null, e);
  }

  PlatformTransactionManager manager() {
    return manager;
  }

  DataSource dataSource() {
    return dataSource;
  }

  FenceGuard guard() {
    return guard;
  }

  boolean hasClaimed() {
    return hasClaimed;
  }

  private void requireTransaction() {
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.hasResource(dataSource)) {
      throw new IllegalTransactionStateException(
          "No transaction is open on the data source that has Redlock's tables, so nothing would be"
              + " protected. Add @Transactional to the method");
    }
  }

  private interface Claim {
    void run(Connection connection) throws SQLException;
  }

  private final class OpenClaim implements TransactionSynchronization {
    private final Lease lease;
    private final Set<Object> laterSavepoints = Collections.newSetFromMap(new IdentityHashMap<>());
    private boolean perhapsUndone;

    OpenClaim(Lease lease) {
      this.lease = lease;
    }

    boolean standsFor(Lease other) {
      return !perhapsUndone
          && lease.token() == other.token()
          && lease.names().equals(other.names());
    }

    @Override
    public void suspend() {
      suspended.get().add(this);
    }

    @Override
    public void resume() {
      suspended.get().remove(this);
    }

    // Spring calls these two from 6.2 on.
    @Override
    public void savepoint(Object savepoint) {
      laterSavepoints.add(savepoint);
    }

    @Override
    public void savepointRollback(Object savepoint) {
      perhapsUndone |= !laterSavepoints.contains(savepoint);
    }

    @Override
    public void afterCommit() {
      // Other after-commit callbacks may yet suspend this transaction, whose claim is over.
      perhapsUndone = true;
    }

    @Override
    public void afterCompletion(int status) {
      if (status != STATUS_COMMITTED) {
        FreshReads.claimUndone();
      }
    }

    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }
  }
}
