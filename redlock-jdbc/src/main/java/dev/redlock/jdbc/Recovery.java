package dev.redlock.jdbc;

import dev.redlock.Lease;
import dev.redlock.internal.Text;
import dev.redlock.jdbc.Attempt.Outcome;
import dev.redlock.jdbc.JobTable.Entry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Goes through the open jobs of a ledger. A job that it cannot get never holds up the others. */
final class Recovery {
  private static final Logger log = LoggerFactory.getLogger(JobLedger.class);

  private final JobRunner runner;
  private final TransactionRunner transactions;
  private final JobTable table;
  private final JobListener listener;

  Recovery(JobRunner runner, TransactionRunner transactions, JobTable table, JobListener listener) {
    this.runner = runner;
    this.transactions = transactions;
    this.table = table;
    this.listener = listener;
  }

  List<Job> run(JobBody body) throws SQLException {
    List<Job> recovered = new ArrayList<>();
    List<String> keys = unsettledKeys("");
    while (!keys.isEmpty()) {
      for (String key : keys) {
        recoverUnlessBusy(key, body).ifPresent(recovered::add);
        if (Thread.currentThread().isInterrupted()) {
          return recovered;
        }
      }
      keys = unsettledKeys(keys.getLast());
    }
    return recovered;
  }

  private List<String> unsettledKeys(String after) throws SQLException {
    return transactions.inBookkeepingTransaction(
        connection -> table.unsettledKeys(connection, after));
  }

  private Optional<Job> recoverUnlessBusy(String key, JobBody body) throws SQLException {
    Optional<Lease> lease = runner.lock(key).tryAcquire();
    if (lease.isEmpty()) {
      return Optional.empty();
    }
    try {
      return recover(key, lease.get(), body);
    } catch (StaleTokenException | SQLException e) {
      if (e instanceof SQLException failure && !TimeLimit.wasReached(failure)) {
        throw failure;
      }
      log.warn("Recovery skips job '{}' of ledger {}", Text.printable(key), table.ledger(), e);
      return Optional.empty();
    } finally {
      lease.get().release();
    }
  }

  /** The report is made under the lock too, so that only one instance makes it. */
  private Optional<Job> recover(String key, Lease lease, JobBody body) throws SQLException {
    Optional<Entry> entry =
        transactions.inBookkeepingTransaction(connection -> table.tryLock(connection, key));
    if (entry.isEmpty()) {
      log.warn(
          "Recovery skips job '{}' of ledger {}: an open transaction has locked its row, or the row"
              + " was deleted",
          Text.printable(key),
          table.ledger());
      return Optional.empty();
    }
    if (entry.get().settled() || runner.isResting(entry.get())) {
      return Optional.empty();
    }
    Outcome outcome = runner.attempt(key, lease).run(null, body);
    if (outcome.entry().finished() && !outcome.entry().settled()) {
      report(outcome.job());
    } else if (!outcome.tried()) {
      return Optional.empty();
    }
    return Optional.of(outcome.job());
  }

  private void report(Job job) throws SQLException {
    try {
      listener.onOutOfAttempts(job);
    } catch (RuntimeException e) {
      log.error(
          "The listener of ledger {} failed, and will be told of {} again", table.ledger(), job, e);
      return;
    }
    transactions.inBookkeepingTransaction(connection ->
        table.tryLock(connection, job.key()).isPresent() && table.settle(connection, job));
  }
}
