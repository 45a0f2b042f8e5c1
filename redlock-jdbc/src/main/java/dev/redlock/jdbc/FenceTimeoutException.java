package dev.redlock.jdbc;

import dev.redlock.Lease;
import dev.redlock.internal.Text;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;

/**
 * A claim gave up, because the transaction of an earlier holder of the lock is still open. Roll the
 * transaction back.
 */
public final class FenceTimeoutException extends SQLTimeoutException {
  private static final long serialVersionUID = 1L;

  FenceTimeoutException(Lease lease, SQLException cause) {
    super(
        "Gave up the claim of lock '%s': an earlier holder's transaction is still open and has locked the fence row. That holder may be paused or stuck. Roll back and try again later, or end its database session"
            .formatted(Text.printable(String.join("', '", lease.names()))),
        cause.getSQLState(),
        cause);
  }
}
