package dev.redlock.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.Lease;
import dev.redlock.LockMode;
import dev.redlock.jdbc.internal.Dialect;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.zip.CRC32;

/** The statements of a claim as release 0.1.0 sends them. They must never be changed. */
final class ClaimOfFirstRelease {
  private static final int BUCKETS = 256;
  private static final int NO_SLOT = -1;

  private static final String INSERT =
      "INSERT INTO redlock_fence (bucket, lock_name, slot, write_token, read_token, claimed_at) ";
  private static final String THIS_ROW = " WHERE bucket = ? AND lock_name = ? AND slot = ?";

  private final Sql sql;
  private final Connection connection;
  private final byte[] name;
  private final int bucket;
  private final int slot;
  private final boolean reading;
  private final long writeToken;
  private final long readToken;
  private final long now = System.currentTimeMillis();

  ClaimOfFirstRelease(Sql sql, Connection connection, Lease lease, String name) {
    this.sql = sql;
    this.connection = connection;
    this.name = name.getBytes(UTF_8);
    this.bucket = bucketOf(name);
    this.slot = lease.slot().orElse(NO_SLOT);
    this.reading = lease.mode() == LockMode.READ;
    this.writeToken = reading ? 0 : lease.token();
    this.readToken = reading ? lease.token() : 0;
  }

  static int bucketOf(String name) {
    CRC32 checksum = new CRC32();
    checksum.update(name.getBytes(UTF_8));
    return (int) (checksum.getValue() % BUCKETS);
  }

  /** Claims the row. The lease is stale where the result is above its token. */
  long execute() throws SQLException {
    return switch (Dialect.of(connection)) {
      case POSTGRESQL -> onPostgres();
      case MYSQL -> onMysql();
      case H2 -> onH2();
    };
  }

  private long onPostgres() throws SQLException {
    return only(
        sql.query(
            connection,
            this::highestConflicting,
            """
            INSERT INTO redlock_fence AS f
              (bucket, lock_name, slot, write_token, read_token, claimed_at)
            SELECT bucket, ?, ?, GREATEST(token, ?), ?, ? FROM redlock_watermark
              WHERE bucket = ? FOR SHARE
            ON CONFLICT (bucket, lock_name, slot) DO UPDATE SET
              write_token = GREATEST(f.write_token, ?),
              read_token = GREATEST(f.read_token, excluded.read_token),
              claimed_at = excluded.claimed_at
            RETURNING write_token, read_token
            """,
            name,
            slot,
            writeToken,
            readToken,
            now,
            bucket,
            writeToken));
  }

  /**
   * Updating first and inserting on a miss would take gap locks, on which claims of different new
   * names deadlock. An upsert's row count cannot tell a new row from a refusal, and MySQL has no
   * RETURNING, so the answer travels in the reply's insert id: one more than the highest
   * conflicting token, since drivers take zero for none.
   */
  private long onMysql() throws SQLException {
    String upsert =
        INSERT
            + """
            SELECT w.bucket, ?, ?, LAST_INSERT_ID(GREATEST(w.token, ?) + 1) - 1, ?, ?
              FROM redlock_watermark w WHERE w.bucket = ? LOCK IN SHARE MODE
            ON DUPLICATE KEY UPDATE
              write_token = GREATEST(write_token, ?),
              read_token = GREATEST(read_token, ?),
              claimed_at = ? + 0 * LAST_INSERT_ID(GREATEST(write_token, IF(?, 0, read_token)) + 1)
            """;
    try (PreparedStatement statement =
        connection.prepareStatement(sql.named(upsert), Statement.RETURN_GENERATED_KEYS)) {
      Sql.bind(
          statement,
          name,
          slot,
          writeToken,
          readToken,
          now,
          bucket,
          writeToken,
          readToken,
          now,
          reading);
      int rows = statement.executeUpdate();
      try (ResultSet id = statement.getGeneratedKeys()) {
        if (rows > 0 && id.next()) {
          return id.getLong(1) - 1;
        }
      }
    }
    // No id comes back where nothing changed, as for a second claim in one millisecond.
    return readRow();
  }

  private long onH2() throws SQLException {
    if (!raiseOnH2()) {
      createOnH2();
      if (!raiseOnH2()) {
        throw new SQLTransactionRollbackException(
            "The lock's fence row changed after this transaction's snapshot. Start over", "40001");
      }
    }
    return readRow();
  }

  private void createOnH2() throws SQLException {
    Savepoint absent = connection.setSavepoint();
    if (sql.tryInsert(connection, INSERT + "VALUES (?, ?, ?, 0, 0, 0)", bucket, name, slot)) {
      try {
        String start = "UPDATE redlock_fence SET write_token = ?" + THIS_ROW;
        sql.update(connection, start, watermarkOnH2(), bucket, name, slot);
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

  private boolean raiseOnH2() throws SQLException {
    String raise =
        "UPDATE redlock_fence SET write_token = GREATEST(write_token, ?),"
            + " read_token = GREATEST(read_token, ?), claimed_at = ?";
    return sql.update(connection, raise + THIS_ROW, writeToken, readToken, now, bucket, name, slot)
        > 0;
  }

  /**
   * H2 has no shared locks, and to keep an exclusive one would stop other names. Once the new row
   * is in, any pruning of its predecessor has committed, so a lock for the moment is enough.
   */
  private long watermarkOnH2() throws SQLException {
    Savepoint unlocked = connection.setSavepoint();
    List<Long> watermark =
        sql.query(
            connection,
            row -> row.getLong(1),
            "SELECT token FROM redlock_watermark WHERE bucket = ? FOR UPDATE",
            bucket);
    connection.rollback(unlocked);
    return only(watermark);
  }

  private long readRow() throws SQLException {
    String select = "SELECT write_token, read_token FROM redlock_fence" + THIS_ROW + " FOR UPDATE";
    return only(sql.query(connection, this::highestConflicting, select, bucket, name, slot));
  }

  private long highestConflicting(ResultSet row) throws SQLException {
    return reading ? row.getLong(1) : Math.max(row.getLong(1), row.getLong(2));
  }

  private long only(List<Long> tokens) throws SQLException {
    if (tokens.isEmpty()) {
      throw new SQLException(
          sql.named("The table redlock_watermark has lost its row for bucket ")
              + bucket
              + ". Run the schema file again");
    }
    return tokens.get(0);
  }
}
