package dev.redlock.jdbc;

import static dev.redlock.jdbc.JobKeys.checked;

import dev.redlock.LockTimeoutException;
import dev.redlock.Redlock;
import dev.redlock.internal.Text;
import dev.redlock.jdbc.JobTable.Entry;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs jobs of one kind so that each key's database writes are committed once. It is thread-safe.
 *
 * <p>What a body writes on the connection that it is given commits together with {@link
 * Job.State#SUCCESS}, and so it commits only once. Anything else may happen several times.
 *
 * <p>A key is any text that is not blank, up to 900 bytes in UTF-8, and is compared exactly. A job
 * runs under the lock {@code job:LEDGER:KEY}.
 */
public final class JobLedger {
  private static final Logger log = LoggerFactory.getLogger(JobLedger.class);

  private final TransactionRunner transactions;
  private final JobTable table;
  private final JobRunner runner;
  private final Recovery recovery;

  private JobLedger(Builder builder) {
    this.transactions = new RetryingRunner(builder.transactions);
    this.table = new JobTable(builder.sql, builder.name, builder.maxAttempts);
    this.runner = new JobRunner(builder.redlock, transactions, table, builder.backOff);
    this.recovery = new Recovery(runner, transactions, table, builder.listener);
  }

  /**
   * Starts the configuration of a ledger with plain JDBC transactions.
   *
   * @param name the kind of job: up to 64 letters, digits, dots, hyphens and underscores
   */
  public static Builder builder(String name, Redlock redlock, DataSource dataSource) {
    return builder(name, redlock, TransactionRunner.of(dataSource));
  }

  /** Starts the configuration of a ledger whose transactions somebody else manages. */
  public static Builder builder(String name, Redlock redlock, TransactionRunner transactions) {
    return new Builder(name, redlock, transactions);
  }

  /** Returns the kind of job, as given to the builder. */
  public String name() {
    return table.ledger();
  }

  /**
   * Works like {@link #run(String, String, Duration, JobBody)}, but returns only if the job has
   * succeeded, in this call or earlier.
   *
   * @throws JobFailedException if the job has not succeeded
   */
  public Job runOrThrow(String key, @Nullable String payload, Duration wait, JobBody body)
      throws SQLException, InterruptedException {
    Attempt.Outcome outcome = runner.run(checked(key), payload, wait, body);
    if (!outcome.job().succeeded()) {
      throw new JobFailedException(name(), outcome.entry(), outcome.failure());
    }
    return outcome.job();
  }

  /** Calls {@link #run(String, String, Duration, JobBody)} without a payload. */
  @CheckReturnValue
  public Job run(String key, Duration wait, JobBody body)
      throws SQLException, InterruptedException {
    return run(key, null, wait, body);
  }

  /**
   * Makes one attempt at a job and returns its record. An exception from the body is logged and
   * recorded, but not thrown, so check {@link Job#succeeded()} or use {@link #runOrThrow}.
   *
   * <p>No attempt is made if the job has succeeded, is out of attempts, or has a {@linkplain
   * Builder#backOff back-off} that ends after the wait.
   *
   * @param payload what the body needs. The first payload of a key is stored for all attempts.
   * @param wait how long to wait for another runner of this key, and for the back-off
   * @throws LockTimeoutException if the other runner is still at work
   * @throws java.sql.SQLTimeoutException if an open transaction has locked the job's row, such as
   *     the caller's own after {@link #submit}
   * @throws StaleTokenException if this runner lost the lock to one that has not finished. Its own
   *     writes are rolled back.
   */
  @CheckReturnValue
  public Job run(String key, @Nullable String payload, Duration wait, JobBody body)
      throws SQLException, InterruptedException {
    return runner.run(checked(key), payload, wait, body).job();
  }

  /** Works like {@link #run} without waiting. Returns empty if another runner is at work. */
  @CheckReturnValue
  public Optional<Job> tryRun(String key, @Nullable String payload, JobBody body)
      throws SQLException {
    return runner.tryRun(checked(key), payload, body);
  }

  /**
   * Records a job as waiting, unless the key is known. This is part of the caller's transaction, so
   * a job can be committed with the data that calls for it. Commit before you call {@link #run},
   * which works in transactions of its own.
   */
  public void submit(Connection connection, String key, @Nullable String payload)
      throws SQLException {
    table.addIfAbsent(connection, checked(key), payload);
  }

  /** Returns the record of a key, or empty if the key is unknown. */
  public Optional<Job> find(String key) throws SQLException {
    return runner.find(checked(key)).map(Entry::job);
  }

  /** Returns the first page of {@link #failed(String, int)}. */
  public List<Job> failed(int limit) throws SQLException {
    return failed("", limit);
  }

  /**
   * Lists failed jobs in the order of their keys, whether they have attempts left or not.
   *
   * @param afterKey the last key of the previous page
   * @param limit the size of a page
   */
  public List<Job> failed(String afterKey, int limit) throws SQLException {
    if (limit < 1) {
      throw new IllegalArgumentException("The limit must be at least 1, but is " + limit);
    }
    return transactions.inBookkeepingTransaction(
        connection -> table.failed(connection, afterKey, limit));
  }

  /** Counts the jobs in this state that still need an attempt or a report to the listener. */
  public long countOpen(Job.State state) throws SQLException {
    return transactions.inBookkeepingTransaction(
        connection -> table.countUnsettled(connection, state));
  }

  /** Returns what this ledger object has done since it was built. It does no I/O. */
  public JobStatistics statistics() {
    return runner.statistics();
  }

  /**
   * Makes one attempt at each job that is waiting, has failed or has lost its runner. It reports
   * jobs that are out of attempts to the listener. It skips a job if its back-off has not ended, or
   * if somebody else holds its lock or its row. So any number of instances may call it on a
   * schedule. It stops early if the thread is interrupted.
   *
   * @return the records of the jobs that it tried or reported
   */
  public List<Job> recover(JobBody body) throws SQLException {
    return recovery.run(body);
  }

  /**
   * Gives a failed job all its attempts again. Call it once you have fixed the cause.
   *
   * @return false if the key is unknown or its job is not {@link Job.State#FAILED}
   */
  public boolean reopen(String key) throws SQLException {
    return transactions.inBookkeepingTransaction(
        connection -> table.reopen(connection, checked(key)));
  }

  /** The settings of a {@link JobLedger}. Not thread-safe. */
  public static final class Builder {
    private static final Pattern NAME = Pattern.compile("[\\w.-]{1,64}");

    private final String name;
    private final Redlock redlock;
    private final TransactionRunner transactions;
    private Sql sql = new Sql(Sql.DEFAULT_PREFIX);
    private int maxAttempts = 3;
    private BackOff backOff = BackOff.DEFAULT;
    private JobListener listener;

    private Builder(String name, Redlock redlock, TransactionRunner transactions) {
      if (!NAME.matcher(name).matches()) {
        throw new IllegalArgumentException(
            "A ledger's name is 1 to 64 letters, digits, dots, hyphens and underscores, but this is '"
                + Text.printable(name)
                + "'");
      }
      this.name = name;
      this.redlock = Objects.requireNonNull(redlock, "redlock");
      this.transactions = transactions;
      this.listener = job -> log.error("{} of ledger {} is out of attempts", job, name);
    }

    /** Sets how often a job is tried. An attempt whose runner died counts. The default is 3. */
    public Builder maxAttempts(int attempts) {
      if (attempts < 1) {
        throw new IllegalArgumentException("maxAttempts must be at least 1, but is " + attempts);
      }
      this.maxAttempts = attempts;
      return this;
    }

    /**
     * Sets how long a job rests after its first failed attempt, its second, and so on. The last
     * delay also applies to all later attempts. The default is 1 second, 10 seconds, 1 minute and
     * 10 minutes.
     */
    public Builder backOff(Duration... delays) {
      this.backOff = new BackOff(List.of(delays));
      return this;
    }

    /** Sets who is told of jobs that are out of attempts. The default logs an error. */
    public Builder listener(JobListener listener) {
      this.listener = Objects.requireNonNull(listener, "listener");
      return this;
    }

    /** Replaces {@code redlock_} at the start of the table's name. It may name a schema. */
    public Builder tablePrefix(String tablePrefix) {
      this.sql = new Sql(tablePrefix);
      return this;
    }

    /** Makes the ledger, without any I/O. */
    public JobLedger build() {
      return new JobLedger(this);
    }
  }
}
