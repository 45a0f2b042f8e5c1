package dev.redlock;

/**
 * Another kind of client holds the lock's key. Such a client cannot be told that it has lost the
 * lock, so {@link RedlockAdmin#revoke} has changed nothing.
 */
public final class ForeignHolderException extends RedlockException {
  private static final long serialVersionUID = 1L;

  /** Makes one with a message. */
  public ForeignHolderException(String message) {
    super(message);
  }
}
