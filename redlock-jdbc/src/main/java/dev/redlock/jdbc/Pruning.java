package dev.redlock.jdbc;

import dev.redlock.jdbc.internal.Dialect;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Deletes idle rows of the fence table, and keeps their tokens in the watermarks of their buckets.
 *
 * <p>Every open claim holds a shared lock on its watermark. With a single watermark, pruning would
 * never get its turn on a busy PostgreSQL. On MySQL, all claims would queue behind it while it
 * waits for one paused holder. So there are many watermarks, and pruning skips those in use.
 */
final class Pruning {
  private static final int BATCH = 500;

  /**
   * Tokens follow the clock in microseconds. A recent token stays in its row whatever the row's
   * time says, because as a watermark it would refuse the fresh leases of other names.
   */
  private static final String OLD_TOKEN = "GREATEST(f.write_token, f.read_token) <= ?";

  /** The mark of a semaphore leads other leases to its slots, so it must outlast them. */
  private static final String MARK_WITHOUT_SLOTS =
      ("f.claimed_at >= " + FenceRow.LOWEST_MARK)
          + " AND NOT EXISTS (SELECT s.slot FROM redlock_fence s"
          + " WHERE s.bucket = f.bucket AND s.lock_name = f.lock_name AND s.slot >= 0)";

  private final Sql sql;
  private final TransactionRunner transactions;
  private final Duration idle;

  @SuppressWarnings("ArrayRecordComponent") // Only carried from one statement to the next.
  private record Row(byte[] name, int slot, long token, long claimedAt) {}

  Pruning(Sql sql, TransactionRunner transactions, Duration idle) {
    this.sql = sql;
    this.transactions = transactions;
    this.idle = idle;
  }

  long run() throws SQLException {
    long cutoff = transactions.inTransaction(this::cutoffMillis);
    long total = 0;
    for (int bucket : transactions.inTransaction(connection -> buckets(connection, cutoff))) {
      long deleted;
      do {
        deleted = transactions.inTransaction(connection -> pruneBatch(connection, bucket, cutoff));
        total += deleted;
      } while (deleted > 0);
    }
    return total;
  }

  /** Goes by the earlier of two clocks, so that one which is ahead cannot prune fresh tokens. */
  private long cutoffMillis(Connection connection) throws SQLException {
    // MySQL's timestamps have no time zone.
    List<Long> database =
        Dialect.of(connection) == Dialect.MYSQL
            ? sql.query(connection, row -> row.getLong(1), "SELECT UNIX_TIMESTAMP(NOW(3)) * 1000")
            : sql.query(
                connection, row -> row.getTimestamp(1).getTime(), "SELECT CURRENT_TIMESTAMP");
    long now = Math.min(System.currentTimeMillis(), database.getFirst());
    return now - TimeUnit.MILLISECONDS.convert(idle);
  }

  private List<Integer> buckets(Connection connection, long cutoff) throws SQLException {
    String select = "SELECT DISTINCT f.bucket FROM redlock_fence f WHERE " + isIdle(connection);
    return sql.query(connection, row -> row.getInt(1), select, cutoff, tokenAt(cutoff));
  }

  private long pruneBatch(Connection connection, int bucket, long cutoff) throws SQLException {
    String lock = "SELECT token FROM redlock_watermark WHERE bucket = ? FOR UPDATE SKIP LOCKED";
    if (sql.query(connection, row -> row.getLong(1), lock, bucket).isEmpty()) {
      return 0;
    }
    // Claims on H2 do not keep the watermark locked, so there the rows themselves may be in use.
    String unlessInUse = Dialect.of(connection) == Dialect.H2 ? " FOR UPDATE SKIP LOCKED" : "";
    List<Row> rows =
        sql.query(
            connection,
            row -> new Row(row.getBytes(1), row.getInt(2), row.getLong(3), row.getLong(4)),
            "SELECT f.lock_name, f.slot, GREATEST(f.write_token, f.read_token), f.claimed_at"
                + (" FROM redlock_fence f WHERE f.bucket = ? AND " + isIdle(connection))
                + (" LIMIT " + BATCH + unlessInUse),
            bucket,
            cutoff,
            tokenAt(cutoff));
    return rows.isEmpty() ? 0 : delete(connection, bucket, rows);
  }

  private long delete(Connection connection, int bucket, List<Row> rows) throws SQLException {
    long watermark = rows.stream().mapToLong(Row::token).max().orElseThrow();
    String raise = "UPDATE redlock_watermark SET token = GREATEST(token, ?) WHERE bucket = ?";
    sql.update(connection, raise, watermark, bucket);

    // Rows are deleted by key, because on MySQL a range would also lock a row of the next bucket.
    String delete =
        "DELETE FROM redlock_fence WHERE bucket = ? AND lock_name = ? AND slot = ?"
            + " AND claimed_at = ? AND GREATEST(write_token, read_token) <= ?";
    try (PreparedStatement statement = connection.prepareStatement(sql.named(delete))) {
      for (Row row : rows) {
        Sql.bind(statement, bucket, row.name(), row.slot(), row.claimedAt(), watermark);
        statement.addBatch();
      }
      return Arrays.stream(statement.executeBatch()).filter(count -> count != 0).count();
    }
  }

  /** Marks are kept on H2, because there we cannot rule out a slot that is not yet committed. */
  private static String isIdle(Connection connection) throws SQLException {
    return Dialect.of(connection) == Dialect.H2
        ? "f.claimed_at <= ? AND " + OLD_TOKEN
        : "(f.claimed_at <= ? OR (" + MARK_WITHOUT_SLOTS + ")) AND " + OLD_TOKEN;
  }

  private static long tokenAt(long millis) {
    return TimeUnit.MILLISECONDS.toMicros(millis);
  }
}
