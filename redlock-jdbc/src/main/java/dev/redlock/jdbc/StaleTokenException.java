package dev.redlock.jdbc;

import dev.redlock.RedlockException;
import dev.redlock.internal.Text;

/** The database has seen a later holder of the lock. The transaction must be rolled back. */
public final class StaleTokenException extends RedlockException {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final long token;
  private final long newerToken;

  /** Makes one for a holder of {@code token} that came after a holder of {@code newerToken}. */
  public StaleTokenException(String name, long token, long newerToken) {
    super(
        "Token %s of lock '%s' is stale: the database has seen token %s. Acquire the lock again and start over"
            .formatted(token, Text.printable(name), newerToken));
    this.name = name;
    this.token = token;
    this.newerToken = newerToken;
  }

  /** The lock's name. */
  public String name() {
    return name;
  }

  /** The token that was refused. */
  public long token() {
    return token;
  }

  /** The token that the database has seen. */
  public long newerToken() {
    return newerToken;
  }
}
