package dev.redlock.jdbc;

import dev.redlock.Lease;
import dev.redlock.LockMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Decides which rows of the fence table a lease claims, so that any two leases that conflict meet
 * on a row.
 *
 * <p>Writers and readers claim the row of the name. A permit claims only the row of its slot, so
 * that permits do not wait for each other. To be found there, the first permit marks the name's row
 * with the size of its semaphore. Any other kind of lease that finds the mark claims every slot and
 * then removes the mark.
 */
final class LeaseClaim {
  private final Sql sql;
  private final Connection connection;
  private final Lease lease;

  LeaseClaim(Sql sql, Connection connection, Lease lease) {
    this.sql = sql;
    this.connection = connection;
    this.lease = lease;
  }

  void execute() throws SQLException {
    // Everybody uses the same order, so that overlapping multi-locks cannot deadlock.
    List<FenceUpsert> names = new ArrayList<>();
    for (String name : lease.names().stream().sorted().toList()) {
      names.add(new FenceUpsert(sql, connection, lease, name, FenceUpsert.WHOLE_NAME));
    }
    if (lease.slot().isPresent()) {
      claimPermit(names.getFirst());
      return;
    }
    for (FenceUpsert name : names) {
      name.lockBeforeReading();
    }
    for (FenceUpsert name : names) {
      claimName(name);
    }
  }

  /** Makes sure that the name's row has the mark of this permit's semaphore. */
  void markSemaphore() throws SQLException {
    markSemaphore(
        new FenceUpsert(sql, connection, lease, lease.names().getFirst(), FenceUpsert.WHOLE_NAME));
  }

  private void markSemaphore(FenceUpsert name) throws SQLException {
    Optional<FenceRow> seen = name.peek().map(name::unlessStale);
    if (seen.isPresent() && seen.get().permits() == sizeOfSemaphore(seen.get())) {
      return;
    }
    FenceRow row = name.raise(0, 0);
    int size = sizeOfSemaphore(row);
    boolean otherSemaphore = lease.permits().isPresent() && row.permits() != size;
    name.store((otherSemaphore ? claimAllSlots(name, row, 0) : row).withPermits(size));
  }

  /** A lease that does not tell its size is taken for a permit of the semaphore that is there. */
  private int sizeOfSemaphore(FenceRow row) {
    return lease.permits().orElse(Math.max(row.permits(), lease.slot().orElseThrow() + 1));
  }

  private void claimName(FenceUpsert name) throws SQLException {
    boolean reader = lease.mode() == LockMode.READ;
    long writeToken = reader ? 0 : lease.token();
    FenceRow row = name.raise(writeToken, reader ? lease.token() : 0);
    if (row.permits() > 0) {
      name.store(claimAllSlots(name, row, writeToken).withPermits(0));
    }
  }

  private void claimPermit(FenceUpsert name) throws SQLException {
    markSemaphore(name);
    name.slot(lease.slot().orElseThrow()).raise(lease.token(), 0);
    // The mark was read without a lock, so it may have been removed before we had the slot. From
    // now on, whoever removes it has to wait for our slot.
    markSemaphore(name);
  }

  /**
   * Waits for the open transactions of the marked semaphore, and returns the name's row with the
   * highest token of its permits. The slots are claimed one by one: a range would miss a row that
   * is not yet committed, and on MySQL it would lock the gap up to the next name.
   */
  private static FenceRow claimAllSlots(FenceUpsert name, FenceRow row, long writeToken)
      throws SQLException {
    long highest = 0;
    for (int slot = 0; slot < row.permits(); slot++) {
      highest = Math.max(highest, name.slot(slot).raise(writeToken, 0).writeToken());
    }
    return row.raised(highest, 0);
  }
}
