package dev.redlock.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * The values in one row of the fence table. Each lock name has a row, and so has each slot of a
 * semaphore.
 *
 * <p>While a name is used as a semaphore, {@code claimed_at} in the name's row is not a time. It is
 * {@code Long.MAX_VALUE} minus the number of permits. This mark needs no new column, and clients of
 * 0.1.0 take it for a time in the future, so they do not prune the row.
 */
record FenceRow(long writeToken, long readToken, long claimedAt) {
  static final String COLUMNS = "write_token, read_token, claimed_at";
  static final long LOWEST_MARK = Long.MAX_VALUE - Integer.MAX_VALUE;

  /** Reads {@link #COLUMNS}. */
  static FenceRow read(ResultSet row) throws SQLException {
    return new FenceRow(row.getLong(1), row.getLong(2), row.getLong(3));
  }

  /** The highest token here that conflicts with a reader, or with any other kind of lease. */
  long highestConflicting(boolean reader) {
    return reader ? writeToken : Math.max(writeToken, readToken);
  }

  /** The size of the semaphore that uses this name, or zero if none does. */
  int permits() {
    return claimedAt < LOWEST_MARK ? 0 : (int) (Long.MAX_VALUE - claimedAt);
  }

  /** The row after a claim. The time always changes, so that an old snapshot always differs. */
  FenceRow raised(long write, long read) {
    return new FenceRow(
        Math.max(writeToken, write),
        Math.max(readToken, read),
        permits() > 0 ? claimedAt : Math.max(System.currentTimeMillis(), claimedAt + 1));
  }

  /** The row with the mark of a semaphore, or without a mark if {@code permits} is zero. */
  FenceRow withPermits(int permits) {
    long markOrTime = permits == 0 ? System.currentTimeMillis() : Long.MAX_VALUE - permits;
    return new FenceRow(writeToken, readToken, markOrTime);
  }
}
