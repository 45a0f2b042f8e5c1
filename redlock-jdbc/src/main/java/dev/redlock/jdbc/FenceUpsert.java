package dev.redlock.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.redlock.Lease;
import dev.redlock.LockMode;
import dev.redlock.jdbc.internal.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32;

/**
 * The statements with which a lease locks and raises one row of the fence table. The row stays
 * locked until the transaction ends.
 *
 * <p>A missing row may have been pruned, so a new row starts at the watermark of its bucket. The
 * watermark is read under a lock, because a plain read could show a value from before the pruning.
 */
final class FenceUpsert {
  /** The slot of the row that stands for the whole name. */
  static final int WHOLE_NAME = -1;

  static final int BUCKETS = 256;

  private static final long POLL_NANOS = 2_000_000;
  private static final String INTO =
      "INSERT INTO redlock_fence (bucket, lock_name, slot, " + FenceRow.COLUMNS + ") ";
  private static final String THIS_ROW = " WHERE bucket = ? AND lock_name = ? AND slot = ?";
  private static final String SELECT =
      "SELECT " + FenceRow.COLUMNS + " FROM redlock_fence" + THIS_ROW;

  private final Sql sql;
  private final Connection connection;
  private final Dialect dialect;
  private final Lease lease;
  private final String name;
  private final byte[] nameBytes;
  private final int bucket;
  private final int slot;
  private boolean lockedOnMysql;

  FenceUpsert(Sql sql, Connection connection, Lease lease, String name, int slot)
      throws SQLException {
    this.sql = sql;
    this.connection = connection;
    this.dialect = Dialect.of(connection);
    this.lease = lease;
    this.name = name;
    this.nameBytes = name.getBytes(UTF_8);
    this.bucket = bucketOf(name);
    this.slot = slot;
  }

  static int bucketOf(String name) {
    CRC32 checksum = new CRC32();
    checksum.update(name.getBytes(UTF_8));
    return (int) (checksum.getValue() % BUCKETS);
  }

  /** The row of one slot of the same name. */
  FenceUpsert slot(int number) throws SQLException {
    return new FenceUpsert(sql, connection, lease, name, number);
  }

  /** Reads the row without locking it. */
  Optional<FenceRow> peek() throws SQLException {
    return select(SELECT).stream().findFirst();
  }

  /**
   * On MySQL, locks the row without reading it. The first read fixes the snapshot, so a lease with
   * several rows locks all of them first. The row is left unchanged, because a transaction always
   * sees its own changes, and they would hide an old snapshot.
   *
   * <p>An update followed by an insert would take gap locks, on which new names deadlock.
   */
  void lockBeforeReading() throws SQLException {
    if (dialect == Dialect.MYSQL && !lockedOnMysql) {
      String upsert =
          """
          SELECT w.bucket, ?, ?, w.token, 0, 0 FROM redlock_watermark w
            WHERE w.bucket = ? LOCK IN SHARE MODE
          ON DUPLICATE KEY UPDATE claimed_at = claimed_at
          """;
      sql.update(connection, INTO + upsert, nameBytes, slot, bucket);
      lockedOnMysql = true;
    }
  }

  /**
   * Locks the row, raises its tokens to at least these, and returns it.
   *
   * @throws StaleTokenException if the row has a later token that conflicts with the lease
   */
  FenceRow raise(long writeToken, long readToken) throws SQLException {
    if (dialect == Dialect.POSTGRESQL) {
      return unlessStale(raiseOnPostgres(writeToken, readToken));
    }
    FenceRow row = dialect == Dialect.MYSQL ? lockOnMysql() : unlessStale(lockOnH2());
    FenceRow raised = row.raised(writeToken, readToken);
    store(raised);
    return raised;
  }

  /** Overwrites the row, which {@link #raise} has locked. */
  void store(FenceRow row) throws SQLException {
    sql.update(
        connection,
        "UPDATE redlock_fence SET write_token = ?, read_token = ?, claimed_at = ?" + THIS_ROW,
        row.writeToken(),
        row.readToken(),
        row.claimedAt(),
        bucket,
        nameBytes,
        slot);
  }

  FenceRow unlessStale(FenceRow row) {
    long highest = row.highestConflicting(lease.mode() == LockMode.READ);
    if (highest > lease.token()) {
      throw new StaleTokenException(name, lease.token(), highest);
    }
    return row;
  }

  private FenceRow raiseOnPostgres(long writeToken, long readToken) throws SQLException {
    String upsert =
        """
        SELECT bucket, ?, ?, GREATEST(token, ?), ?, ? FROM redlock_watermark
          WHERE bucket = ? FOR SHARE
        ON CONFLICT (bucket, lock_name, slot) DO UPDATE SET
          write_token = GREATEST(redlock_fence.write_token, ?),
          read_token = GREATEST(redlock_fence.read_token, excluded.read_token),
          claimed_at = GREATEST(redlock_fence.claimed_at, excluded.claimed_at)
        RETURNING write_token, read_token, claimed_at
        """;
    long now = System.currentTimeMillis();
    Object[] values = {nameBytes, slot, writeToken, readToken, now, bucket, writeToken};
    return only(sql.query(connection, FenceRow::read, INTO + upsert, values));
  }

  private FenceRow lockOnMysql() throws SQLException {
    lockBeforeReading();
    MysqlSnapshot snapshot = only(MysqlSnapshot.read(sql, connection, bucket, nameBytes, slot));
    unlessStale(snapshot.latest());
    if (snapshot.missesACommit(lease.mode() == LockMode.READ)) {
      throw new StaleSnapshotException(name);
    }
    return snapshot.latest();
  }

  /**
   * Polls, because H2 never times out a wait for a transaction that has rolled back to a savepoint.
   */
  private FenceRow lockOnH2() throws SQLException {
    long start = System.nanoTime();
    boolean created = false;
    while (true) {
      List<FenceRow> locked = select(SELECT + " FOR UPDATE SKIP LOCKED");
      if (!locked.isEmpty()) {
        return locked.getFirst();
      }
      if (peek().isPresent()) {
        if (NANOSECONDS.toMillis(System.nanoTime() - start) > TimeLimit.onH2(sql, connection)) {
          throw new SQLTimeoutException("The fence row is locked", "HYT00");
        }
        LockSupport.parkNanos(POLL_NANOS);
      } else if (created) {
        throw new SQLTransactionRollbackException(
            "The lock's fence row changed after this transaction's snapshot. Start over", "40001");
      } else {
        createOnH2();
        created = true;
      }
    }
  }

  private void createOnH2() throws SQLException {
    Savepoint absent = connection.setSavepoint();
    if (sql.tryInsert(connection, INTO + "VALUES (?, ?, ?, 0, 0, 0)", bucket, nameBytes, slot)) {
      try {
        store(new FenceRow(watermarkOnH2(), 0, 0));
      } catch (SQLException e) {
        // A row without its watermark would let a stale holder in.
        try {
          connection.rollback(absent);
        } catch (SQLException alreadyRolledBack) {
          e.addSuppressed(alreadyRolledBack);
        }
        throw e;
      }
    }
  }

  /**
   * The new row is already inserted, so any pruning of the old row has committed, and the latest
   * watermark is enough. A transaction with a snapshot needs a lock to notice that it is old. H2
   * has no shared locks, so that lock is given back at once, or it would stop other names.
   */
  private long watermarkOnH2() throws SQLException {
    String select = "SELECT token FROM redlock_watermark WHERE bucket = ?";
    // Avoid the rollback if we can. After it, H2 never times out a wait for this transaction.
    if (connection.getTransactionIsolation() == Connection.TRANSACTION_READ_COMMITTED) {
      return only(sql.query(connection, row -> row.getLong(1), select, bucket));
    }
    Savepoint unlocked = connection.setSavepoint();
    List<Long> watermark =
        sql.query(connection, row -> row.getLong(1), select + " FOR UPDATE", bucket);
    connection.rollback(unlocked);
    return only(watermark);
  }

  private List<FenceRow> select(String query) throws SQLException {
    return sql.query(connection, FenceRow::read, query, bucket, nameBytes, slot);
  }

  private <T> T only(List<T> rows) throws SQLException {
    if (rows.isEmpty()) {
      throw new SQLException(
          sql.named("The table redlock_watermark has lost its row for bucket ")
              + bucket
              + ". Run the schema file again");
    }
    return rows.getFirst();
  }
}
