package dev.redlock.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import dev.redlock.Redlock;
import dev.redlock.internal.Text;
import dev.redlock.jdbc.JobTable.Entry;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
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
 * Job.State#SUCCESS}, so once only. Anything else that it does may happen several times.
 *
 * <p>A key is any text that is not blank, up to 900 bytes in UTF-8, and is compared exactly. A job
 * runs under the lock {@code job:LEDGER:KEY}.
 */
public final class JobLedger {
  private static final Logger log = LoggerFactory.getLogger(JobLedger.class);
  private static final int MAX_KEY_BYTES = 900;

  private final String name;
  private final Redlock redlock;
  private final TransactionRunner transactions;
  private final JobTable table;
  private final JobListener listener;

  private JobLedger(Builder builder) {
    this.name = builder.name;
    this.redlock = builder.redlock;
    this.transactions = new RetryingRunner(builder.transactions);
    this.table = new JobTable(builder.sql, name, builder.maxAttempts);
    this.listener = builder.listener;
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

  /** {@link #run(String, String, Duration, JobBody)} without a payload. */
  public Job run(String key, Duration wait, JobBody body)
      throws SQLException, InterruptedException {
    return run(key, null, wait, body);
  }

  /**
   * Makes one attempt at a job, unless it has succeeded or is out of attempts, and returns its
   * record. An exception from the body is logged and recorded, not thrown: check {@link
   * Job#succeeded()}. The next call, or {@link #recover}, tries a failed job again.
   *
   * @param payload what the body needs, kept for recovery; the first one given for a key stays
   * @param wait how long to wait for another runner of this key
   * @throws LockTimeoutException where the other runner is still at work
   * @throws java.sql.SQLTimeoutException where an open transaction keeps the job's row, such as the
   *     caller's own after {@link #submit}
   * @throws StaleTokenException where this runner lost the lock to one that has not finished; its
   *     own writes are rolled back
   */
  public Job run(String key, @Nullable String payload, Duration wait, JobBody body)
      throws SQLException, InterruptedException {
    Optional<Entry> finished = finished(key);
    if (finished.isPresent()) {
      return finished.get().job();
    }
    return attempt(key, payload, body, lock(key).acquire(wait)).job();
  }

  /** {@link #run} without waiting. Empty where another runner is at work. */
  public Optional<Job> tryRun(String key, @Nullable String payload, JobBody body)
      throws SQLException {
    Optional<Entry> finished = finished(key);
    if (finished.isPresent()) {
      return finished.map(Entry::job);
    }
    Optional<Lease> lease = lock(key).tryAcquire();
    return lease.isEmpty()
        ? Optional.empty()
        : Optional.of(attempt(key, payload, body, lease.get()).job());
  }

  /**
   * Records a job as waiting, for {@link #run} or {@link #recover}, unless the key is known. It is
   * part of the caller's transaction, so a job can be committed with the data that calls for it.
   * Commit before {@link #run}, which works in transactions of its own.
   */
  public void submit(Connection connection, String key, @Nullable String payload)
      throws SQLException {
    table.addIfAbsent(connection, checked(key), payload);
  }

  /** The record of a key, where there is one. */
  public Optional<Job> find(String key) throws SQLException {
    return entry(key).map(Entry::job);
  }

  /**
   * Makes one attempt at each job that is waiting, has failed or has lost its runner, and reports
   * those that are out of attempts to the listener. It skips jobs whose lock is held, so any number
   * of instances may call it on a schedule. It stops early on an interrupted thread.
   *
   * @return the records of the jobs that it dealt with
   */
  public List<Job> recover(JobBody body) throws SQLException {
    List<Job> recovered = new ArrayList<>();
    List<String> keys = unsettledKeys("");
    while (!keys.isEmpty()) {
      for (String key : keys) {
        recoverOne(key, body).ifPresent(recovered::add);
        if (Thread.currentThread().isInterrupted()) {
          return recovered;
        }
      }
      keys = unsettledKeys(keys.get(keys.size() - 1));
    }
    return recovered;
  }

  /**
   * Gives a failed job all its attempts again, once the cause has been mended.
   *
   * @return false where the key is unknown or its job is not {@link Job.State#FAILED}
   */
  public boolean reopen(String key) throws SQLException {
    return transactions.inTransaction(connection -> table.reopen(connection, checked(key)));
  }

  private List<String> unsettledKeys(String after) throws SQLException {
    return transactions.inTransaction(connection -> table.unsettledKeys(connection, after));
  }

  private Optional<Job> recoverOne(String key, JobBody body) throws SQLException {
    Optional<Lease> lease = lock(key).tryAcquire();
    if (lease.isEmpty()) {
      return Optional.empty();
    }
    // The report is made under the lock too, so that instances do not all make it.
    try {
      if (entry(key).map(Entry::settled).orElse(true)) {
        return Optional.empty();
      }
      Entry entry = new Attempt(table, transactions, key, lease.get()).run(null, body);
      if (entry.finished() && !entry.settled()) {
        report(entry.job());
      }
      return Optional.of(entry.job());
    } catch (StaleTokenException e) {
      log.warn(
          "Another runner took job '{}' of ledger {} over during recovery",
          Text.printable(key),
          name,
          e);
      return Optional.empty();
    } finally {
      lease.get().release();
    }
  }

  private void report(Job job) throws SQLException {
    try {
      listener.onOutOfAttempts(job);
    } catch (RuntimeException e) {
      log.error("The listener of ledger {} failed, and will hear of {} again", name, job, e);
      return;
    }
    transactions.inTransaction(connection -> table.settle(connection, job));
  }

  private Entry attempt(String key, @Nullable String payload, JobBody body, Lease lease)
      throws SQLException {
    try {
      return new Attempt(table, transactions, key, lease).run(payload, body);
    } finally {
      // Not close(): what the database accepted stands, even where the lease was lost meanwhile.
      lease.release();
    }
  }

  /** Needs no lock, so a repeat is answered even while the nodes are down. */
  private Optional<Entry> finished(String key) throws SQLException {
    return entry(key).filter(Entry::finished);
  }

  private Optional<Entry> entry(String key) throws SQLException {
    checked(key);
    return transactions.inTransaction(connection -> table.find(connection, key));
  }

  private DistributedLock lock(String key) {
    return redlock.lock("job:" + name + ":" + key);
  }

  private static String checked(String key) {
    if (key.isBlank()) {
      throw new IllegalArgumentException("A job's key must not be blank");
    }
    if (key.length() > MAX_KEY_BYTES || key.getBytes(UTF_8).length > MAX_KEY_BYTES) {
      throw new IllegalArgumentException(
          "A job's key may have " + MAX_KEY_BYTES + " bytes in UTF-8 at most. Use a hash of it");
    }
    // Half a surrogate pair would be stored as '?', and so be taken for another key.
    if (!UTF_8.newEncoder().canEncode(key)) {
      throw new IllegalArgumentException(
          "A job's key must be valid Unicode: " + Text.printable(key));
    }
    return key;
  }

  /** The settings of a {@link JobLedger}. Not thread-safe. */
  public static final class Builder {
    private static final Pattern NAME = Pattern.compile("[\\w.-]{1,64}");

    private final String name;
    private final Redlock redlock;
    private final TransactionRunner transactions;
    private Sql sql = new Sql(Sql.DEFAULT_PREFIX);
    private int maxAttempts = 3;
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

    /** How often a job is tried, counting attempts whose runner died. The default is 3. */
    public Builder maxAttempts(int attempts) {
      if (attempts < 1) {
        throw new IllegalArgumentException("maxAttempts must be at least 1, but is " + attempts);
      }
      this.maxAttempts = attempts;
      return this;
    }

    /** Who hears of jobs that are out of attempts. The default logs an error. */
    public Builder listener(JobListener listener) {
      this.listener = Objects.requireNonNull(listener, "listener");
      return this;
    }

    /** What the table's name starts with, in place of {@code redlock_}. It may name a schema. */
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
