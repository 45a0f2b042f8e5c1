package dev.redlock.jdbc;

import dev.redlock.Lease;
import dev.redlock.internal.Text;
import dev.redlock.jdbc.JobTable.Entry;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One try at a job, under its lock. RUNNING is committed first, so that an attempt that kills its
 * runner is counted. The body's transaction touches the job's row only at its end, so that a paused
 * runner does not keep its successor from taking over.
 */
final class Attempt {
  private static final Logger log = LoggerFactory.getLogger(JobLedger.class);

  /** The row may be locked by the caller's own transaction. No database can see that deadlock. */
  private static final Duration ROW_WAIT = Duration.ofSeconds(10);

  private final JobTable table;
  private final TransactionRunner transactions;
  private final BackOff backOff;
  private final AtomicReference<JobStatistics> statistics;
  private final String key;
  private final Lease lease;

  /** The job afterwards, whether its body was started, and what the attempt threw. */
  record Outcome(Entry entry, boolean tried, @Nullable Exception failure) {
    static Outcome notTried(Entry entry) {
      return new Outcome(entry, false, null);
    }

    Job job() {
      return entry.job();
    }
  }

  /** Whether the attempt has started, and whether it found that the last runner had died. */
  private record Start(Entry entry, boolean started, boolean abandoned) {}

  /** Carries any exception of the body through a transaction manager, which then rolls back. */
  private static final class BodyFailed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Exception failure;

    BodyFailed(Exception failure) {
      super(failure);
      this.failure = failure;
    }
  }

  Attempt(
      JobTable table,
      TransactionRunner transactions,
      BackOff backOff,
      AtomicReference<JobStatistics> statistics,
      String key,
      Lease lease) {
    this.table = table;
    this.transactions = transactions;
    this.backOff = backOff;
    this.statistics = statistics;
    this.key = key;
    this.lease = lease;
  }

  Outcome run(@Nullable String payload, JobBody body) throws SQLException {
    Start start = startInTime(payload);
    Outcome outcome =
        start.started() ? runBody(start.entry().job(), body) : Outcome.notTried(start.entry());
    if ((start.started() || start.abandoned())
        && outcome.entry().finished()
        && !outcome.job().succeeded()) {
      statistics.updateAndGet(JobStatistics::plusOutOfAttempts);
    }
    return outcome;
  }

  private Start startInTime(@Nullable String payload) throws SQLException {
    return transactions.inBookkeepingTransaction(connection -> {
      try (TimeLimit limit = table.limit(connection, ROW_WAIT)) {
        return start(table.within(limit), connection, payload);
      } catch (SQLException e) {
        throw TimeLimit.wasReached(e) ? rowIsLocked(e) : e;
      }
    });
  }

  private Start start(JobTable limited, Connection connection, @Nullable String payload)
      throws SQLException {
    limited.addIfAbsent(connection, key, payload);
    boolean abandoned = limited.failAbandoned(connection, key, lease.token());
    Entry entry = limited.get(connection, key);
    if (entry.finished() || !backOff.remaining(entry).isZero()) {
      return new Start(entry, false, abandoned);
    }
    boolean started = limited.start(connection, key, lease.token());
    entry = limited.get(connection, key);
    if (!started && !entry.finished()) {
      throw stale(entry);
    }
    return new Start(entry, started, abandoned);
  }

  private Outcome runBody(Job job, JobBody body) throws SQLException {
    long begin = System.nanoTime();
    boolean succeeded = false;
    try {
      Outcome outcome = completeOrFail(job, body);
      succeeded = outcome.job().succeeded() && outcome.job().token() == lease.token();
      return outcome;
    } finally {
      Duration time = Duration.ofNanos(System.nanoTime() - begin);
      statistics.updateAndGet(
          succeeded ? sum -> sum.plusSuccess(time) : sum -> sum.plusFailure(time));
    }
  }

  private Outcome completeOrFail(Job job, JobBody body) throws SQLException {
    Exception failure;
    try {
      Entry entry = transactions.inTransaction(connection -> complete(connection, job, body));
      return new Outcome(entry, true, null);
    } catch (BodyFailed e) {
      failure = e.failure;
    } catch (SQLException | RuntimeException e) {
      failure = e;
    }
    return new Outcome(recordFailure(failure), true, failure);
  }

  private Entry complete(Connection connection, Job job, JobBody body) throws SQLException {
    if (connection.getAutoCommit()) {
      throw new IllegalStateException(
          "The TransactionRunner gave a connection in auto-commit mode, on which a job's writes"
              + " would not commit together with its outcome");
    }
    String result;
    try {
      transactions.beforeJob(lease);
      result = body.run(BodyConnection.wrap(connection), job, lease);
    } catch (Exception e) {
      throw new BodyFailed(e);
    }
    if (!table.succeed(connection, key, lease.token(), result)) {
      throw new IllegalStateException("Another runner has taken the job over");
    }
    return table.get(connection, key);
  }

  /** Returns what the row says, because a commit whose reply was lost may have gone through. */
  private Entry recordFailure(Exception failure) throws SQLException {
    // Pools refuse connections to an interrupted thread.
    boolean interrupted = Thread.interrupted() || failure instanceof InterruptedException;
    try {
      Entry entry =
          transactions.inBookkeepingTransaction(connection -> {
            table.fail(connection, key, lease.token(), failure.toString());
            return table.get(connection, key);
          });
      if (entry.job().token() > lease.token() && !entry.finished()) {
        throw stale(entry);
      }
      log.warn("An attempt under {} did not end normally. Now: {}", lease, entry.job(), failure);
      return entry;
    } catch (SQLException | RuntimeException e) {
      e.addSuppressed(failure);
      throw e;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private SQLException rowIsLocked(SQLException cause) {
    return new SQLTimeoutException(
        "Job '%s' of ledger %s did not start, because an open transaction has locked its row. That may be a paused runner, or the transaction that submitted the job: commit before run"
            .formatted(Text.printable(key), table.ledger()),
        cause.getSQLState(),
        cause);
  }

  private StaleTokenException stale(Entry entry) {
    return new StaleTokenException(lease.names().getFirst(), lease.token(), entry.job().token());
  }
}
