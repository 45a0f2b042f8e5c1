package dev.redlock.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.internal.Text;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One ledger's rows. Each step is a conditional update that says whether it happened. Each changes
 * a value, so it does not matter whether MySQL counts matched or changed rows.
 */
final class JobTable {
  private static final int PAGE = 200;
  private static final int MAX_FAILURE_LENGTH = 4_000;
  private static final int ROW_WAIT_SECONDS = 10;
  private static final String POSTGRESQL_CANCELED = "57014";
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

  Optional<Entry> find(Connection connection, String key) throws SQLException {
    String select =
        "SELECT state, attempts, token, payload, result, failure, updated_at, settled"
            + " FROM redlock_job"
            + THIS_JOB;
    return sql.query(connection, row -> entry(key, row), select, ledger, bytes(key)).stream()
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

  void addIfAbsent(Connection connection, String key, @Nullable String payload)
      throws SQLException {
    add(connection, key, payload, Sql.NO_TIMEOUT);
  }

  /**
   * Bounds the wait for the row: the transaction that has it may be the caller's own, a deadlock
   * that the database cannot see.
   */
  void addForAttempt(Connection connection, String key, @Nullable String payload)
      throws SQLException {
    try {
      add(connection, key, payload, ROW_WAIT_SECONDS);
    } catch (SQLException e) {
      if (e instanceof SQLTimeoutException || POSTGRESQL_CANCELED.equals(e.getSQLState())) {
        throw new SQLTimeoutException(
            "Job '%s' of ledger %s did not start: timed out on its row, which an open transaction keeps after submit or in a paused runner. After submit, commit before run"
                .formatted(Text.printable(key), ledger),
            e.getSQLState(),
            e);
      }
      throw e;
    }
  }

  private void add(Connection connection, String key, @Nullable String payload, int seconds)
      throws SQLException {
    String insert =
        "INSERT INTO redlock_job (ledger, job_key, state, token, attempts, settled, payload,"
            + " updated_at) VALUES (?, ?, 'WAITING', 0, 0, FALSE, ?, ?)";
    @Nullable Object[] values = {ledger, bytes(key), payload, now()};
    switch (Dialect.of(connection)) {
      case POSTGRESQL ->
          sql.updateWithin(seconds, connection, insert + " ON CONFLICT DO NOTHING", values);
      case MYSQL ->
          sql.updateWithin(
              seconds, connection, insert + " ON DUPLICATE KEY UPDATE token = token", values);
      // H2's query timeout would stay on the connection, and its LOCK_TIMEOUT ends the wait.
      case H2 -> sql.tryInsert(connection, insert, values);
    }
  }

  /** RUNNING to FAILED where the runner's token is older, since then it no longer has the lock. */
  void failAbandoned(Connection connection, String key, long token) throws SQLException {
    sql.update(
        connection,
        "UPDATE redlock_job SET state = 'FAILED', failure = ?, updated_at = ?"
            + (THIS_JOB + " AND state = 'RUNNING' AND token < ?"),
        "The runner died or lost its lock",
        now(),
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

  /** Takes a failed job out of recovery's sight, unless it was reopened since it was read. */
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

  private Entry entry(String key, ResultSet row) throws SQLException {
    Job job =
        new Job(
            key,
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
