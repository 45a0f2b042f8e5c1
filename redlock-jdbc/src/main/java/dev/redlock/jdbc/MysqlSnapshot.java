package dev.redlock.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * A locked fence row on MySQL or MariaDB, both as it is now and as the transaction's snapshot shows
 * it. If the two differ, the snapshot also misses the data that an earlier holder committed.
 * PostgreSQL and H2 report that by themselves, with a serialization failure.
 *
 * @param seen all zeros if the snapshot has no such row
 * @param seenWatermark the watermark of the row's bucket in the snapshot
 */
record MysqlSnapshot(FenceRow latest, FenceRow seen, long seenWatermark) {

  /** FOR UPDATE reads the latest row, but it does not apply to subqueries. */
  private static final String SELECT =
      """
      SELECT f.write_token, f.read_token, f.claimed_at,
        (SELECT s.write_token %1$s), (SELECT s.read_token %1$s), (SELECT s.claimed_at %1$s),
        (SELECT w.token FROM redlock_watermark w WHERE w.bucket = f.bucket)
      FROM redlock_fence f WHERE f.bucket = ? AND f.lock_name = ? AND f.slot = ? FOR UPDATE
      """
          .formatted(
              "FROM redlock_fence s"
                  + " WHERE s.bucket = f.bucket AND s.lock_name = f.lock_name AND s.slot = f.slot");

  static List<MysqlSnapshot> read(Sql sql, Connection connection, int bucket, byte[] name, int slot)
      throws SQLException {
    return sql.query(
        connection,
        row ->
            new MysqlSnapshot(
                FenceRow.read(row),
                new FenceRow(row.getLong(4), row.getLong(5), row.getLong(6)),
                row.getLong(7)),
        SELECT,
        bucket,
        name,
        slot);
  }

  /** Whether a holder that conflicts with this one may have committed after the snapshot. */
  boolean missesACommit(boolean reader) {
    if (seen.claimedAt() == 0) {
      // The snapshot has no claim of this name. A claim since then is in the row, or it was pruned
      // and is in the watermark at which the row started.
      return latest.highestConflicting(reader) > seenWatermark;
    }
    if (reader && seen.readToken() > seen.writeToken()) {
      // The snapshot's last writer is already fenced out, so only a new writer matters.
      return latest.writeToken() != seen.writeToken();
    }
    return !latest.equals(seen);
  }
}
