package dev.redlock.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.internal.Text;
import dev.redlock.jdbc.internal.Dialect;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One ledger's rows. Each step is a conditional update that returns whether it happened. Each
 * update changes a value, so it does not matter whether MySQL counts matched or changed rows.
 */
final class JobTable {
  private static final int PAGE = 200;
  private static final int MAX_FAILURE_LENGTH = 4_000;
  private static final String SELECT =
      "SELECT job_key, state, attempts, token, payload, result, failure, updated_at, settled"
          + " FROM redlock_job";
  private static final String THIS_JOB = " WHERE ledger = ? AND job_key = ?";

  private final Sql sql;
  private final String ledger;
  private final int maxAttempts;

  /** A job, and whether it is final: it succeeded, or it failed with no attempts left. */
  record Entry(Job job, boolean finished, boolean settled) {}

  JobTable(Sql sql, String ledger, int maxAttempts) {
    this.sql = sql;
    this.ledger = ledger;
    this.maxAttempts = maxAttempts;
  }

  /** The same table, with statements that run under a time limit. */
  JobTable within(TimeLimit limit) {
    return new JobTable(limit.sql(), ledger, maxAttempts);
  }

  TimeLimit limit(Connection connection, Duration wait) throws SQLException {
    return new TimeLimit(sql, connection, wait);
  }

  String ledger() {
    return ledger;
  }

  Optional<Entry> find(Connection connection, String key) throws SQLException {
    return select(connection, THIS_JOB, ledger, bytes(key)).stream().findFirst();
  }

  /** Locks a job's row. Returns empty if another transaction has locked or deleted it. */
  Optional<Entry> tryLock(Connection connection, String key) throws SQLException {
    return select(connection, THIS_JOB + " FOR UPDATE SKIP LOCKED", ledger, bytes(key)).stream()
        .findFirst();
  }

  Entry get(Connection connection, String key) throws SQLException {
    return find(connection, key)
        .orElseThrow(
            () -> new SQLException("The row of job '" + Text.printable(key) + "' was deleted"));
  }

  /** The next few keys above {@code after} that recovery has to look at. */
  List<String> unsettledKeys(Connection connection, String after) throws SQLException {
    return sql.query(
        connection,
        row -> new String(row.getBytes(1), UTF_8),
        "SELECT job_key FROM redlock_job WHERE ledger = ? AND settled = FALSE AND job_key > ?"
            + (" ORDER BY job_key LIMIT " + PAGE),
        ledger,
        bytes(after));
  }

  List<Job> failed(Connection connection, String after, int limit) throws SQLException {
    String where =
        " WHERE ledger = ? AND state = 'FAILED' AND job_key > ? ORDER BY job_key LIMIT ?";
    return select(connection, where, ledger, bytes(after), limit).stream().map(Entry::job).toList();
  }

  long countUnsettled(Connection connection, Job.State state) throws SQLException {
    String count =
        "SELECT COUNT(*) FROM redlock_job WHERE ledger = ? AND settled = FALSE AND state = ?";
    return sql.query(connection, row -> row.getLong(1), count, ledger, state.name()).getFirst();
  }

  void addIfAbsent(Connection connection, String key, @Nullable String payload)
      throws SQLException {
    String insert =
        "INSERT INTO redlock_job (ledger, job_key, state, token, attempts, settled, payload,"
            + " updated_at) VALUES (?, ?, 'WAITING', 0, 0, FALSE, ?, ?)";
    @Nullable Object[] values = {ledger, bytes(key), payload, now()};
    switch (Dialect.of(connection)) {
      case POSTGRESQL -> sql.update(connection, insert + " ON CONFLICT DO NOTHING", values);
      case MYSQL ->
          sql.update(connection, insert + " ON DUPLICATE KEY UPDATE token = token", values);
      case H2 -> sql.tryInsert(connection, insert, values);
    }
  }

  /**
   * RUNNING to FAILED if the runner's token is older, which shows that it has lost the lock. Nobody
   * knows when that happened, so the row keeps the time at which the attempt started.
   */
  boolean failAbandoned(Connection connection, String key, long token) throws SQLException {
    return 0
        < sql.update(
            connection,
            "UPDATE redlock_job SET state = 'FAILED', failure = ?"
                + (THIS_JOB + " AND state = 'RUNNING' AND token < ?"),
            "The runner died or lost its lock",
            ledger,
            bytes(key),
            token);
  }

  /** WAITING or FAILED to RUNNING. */
  boolean start(Connection connection, String key, long token) throws SQLException {
    return 0
        < sql.update(
            connection,
            "UPDATE redlock_job SET state = 'RUNNING', token = ?, attempts = attempts + 1,"
                + (" updated_at = ?" + THIS_JOB)
                + " AND state IN ('WAITING', 'FAILED') AND NOT settled AND attempts < ?"
                + " AND token < ?",
            token,
            now(),
            ledger,
            bytes(key),
            maxAttempts,
            token);
  }

  /** RUNNING to SUCCESS. */
  boolean succeed(Connection connection, String key, long token, @Nullable String result)
      throws SQLException {
    return 0
        < sql.update(
            connection,
            "UPDATE redlock_job SET state = 'SUCCESS', settled = TRUE, result = ?, failure = NULL,"
                + (" updated_at = ?" + THIS_JOB + " AND state = 'RUNNING' AND token = ?"),
            result,
            now(),
            ledger,
            bytes(key),
            token);
  }

  /** RUNNING to FAILED. */
  void fail(Connection connection, String key, long token, String failure) throws SQLException {
    // PostgreSQL cannot store NUL, and an odd message must not keep a failure from its record.
    String storable =
        failure.substring(0, Math.min(failure.length(), MAX_FAILURE_LENGTH)).replace('\0', ' ');
    sql.update(
        connection,
        "UPDATE redlock_job SET state = 'FAILED', failure = ?, updated_at = ?"
            + (THIS_JOB + " AND state = 'RUNNING' AND token = ?"),
        storable,
        now(),
        ledger,
        bytes(key),
        token);
  }

  /** Hides a failed job from recovery, unless another attempt has started since it was read. */
  boolean settle(Connection connection, Job job) throws SQLException {
    return 0
        < sql.update(
            connection,
            "UPDATE redlock_job SET settled = TRUE"
                + (THIS_JOB + " AND state = 'FAILED' AND token = ?"),
            ledger,
            bytes(job.key()),
            job.token());
  }

  /** FAILED to WAITING. The token stays, and so does the fence. */
  boolean reopen(Connection connection, String key) throws SQLException {
    return 0
        < sql.update(
            connection,
            "UPDATE redlock_job SET state = 'WAITING', attempts = 0, settled = FALSE,"
                + (" updated_at = ?" + THIS_JOB + " AND state = 'FAILED'"),
            now(),
            ledger,
            bytes(key));
  }

  private List<Entry> select(Connection connection, String where, Object... values)
      throws SQLException {
    return sql.query(connection, this::entry, SELECT + where, values);
  }

  private Entry entry(ResultSet row) throws SQLException {
    Job job =
        new Job(
            new String(row.getBytes("job_key"), UTF_8),
            Job.State.valueOf(row.getString("state")),
            row.getInt("attempts"),
            row.getLong("token"),
            row.getString("payload"),
            row.getString("result"),
            row.getString("failure"),
            Instant.ofEpochMilli(row.getLong("updated_at")));
    boolean settled = row.getBoolean("settled");
    boolean outOfAttempts = job.state() == Job.State.FAILED && job.attempts() >= maxAttempts;
    return new Entry(job, settled || outOfAttempts, settled);
  }

  private static byte[] bytes(String key) {
    return key.getBytes(UTF_8);
  }

  private static long now() {
    return System.currentTimeMillis();
  }
}
