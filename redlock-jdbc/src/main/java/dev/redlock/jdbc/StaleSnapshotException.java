package dev.redlock.jdbc;

import dev.redlock.internal.Text;
import java.sql.SQLTransactionRollbackException;

/**
 * On MySQL or MariaDB, the transaction's snapshot is older than the commit of an earlier holder of
 * the lock, so it would read old data. Roll back and repeat the transaction with the same lease.
 *
 * <p>The SQL state is {@code 40001}, which PostgreSQL and H2 report in the same situation.
 */
public final class StaleSnapshotException extends SQLTransactionRollbackException {
  private static final long serialVersionUID = 1L;

  StaleSnapshotException(String name) {
    super(
        "This transaction's snapshot is older than the last commit under lock '%s', so it would read old data. Roll back and start over. To avoid this, take the lock before the transaction begins, or use READ COMMITTED"
            .formatted(Text.printable(name)),
        "40001");
  }
}
