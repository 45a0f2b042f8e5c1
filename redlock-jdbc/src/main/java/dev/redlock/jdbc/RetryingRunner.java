package dev.redlock.jdbc;

import dev.redlock.Lease;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Repeats a transaction that the database gave up for a deadlock or a serialization failure. */
final class RetryingRunner implements TransactionRunner {
  private static final int TRIES = 10;
  private static final int MAX_CAUSES = 20;

  /** MariaDB's error code for a row that is newer than the snapshot. It has no SQL state. */
  private static final int RECORD_HAS_CHANGED = 1020;

  private final TransactionRunner runner;

  private interface Transaction<T extends @Nullable Object> {
    T run() throws SQLException;
  }

  RetryingRunner(TransactionRunner runner) {
    this.runner = Objects.requireNonNull(runner, "transactions");
  }

  static TransactionRunner on(DataSource dataSource) {
    return new RetryingRunner(TransactionRunner.of(dataSource));
  }

  @Override
  public <T extends @Nullable Object> T inTransaction(Work<T> work) throws SQLException {
    return retried(() -> runner.inTransaction(work));
  }

  @Override
  public <T extends @Nullable Object> T inBookkeepingTransaction(Work<T> work) throws SQLException {
    return retried(() -> runner.inBookkeepingTransaction(work));
  }

  private static <T extends @Nullable Object> T retried(Transaction<T> transaction)
      throws SQLException {
    for (int tries = 1; ; tries++) {
      try {
        return transaction.run();
      } catch (SQLException | RuntimeException e) {
        if (tries == TRIES || !isConflict(e)) {
          throw e;
        }
        long longest = TimeUnit.MILLISECONDS.toNanos(1L << tries);
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(longest));
      }
    }
  }

  @Override
  public void beforeJob(Lease lease) {
    runner.beforeJob(lease);
  }

  static boolean isConflict(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .anyMatch(cause ->
            cause instanceof SQLException e
                && ("40001".equals(e.getSQLState())
                    || "40P01".equals(e.getSQLState())
                    || e.getErrorCode() == RECORD_HAS_CHANGED));
  }
}
