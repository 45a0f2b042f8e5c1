package dev.redlock.internal.protocol;

/**
 * The bounds of a hold, in nanoseconds from its start.
 *
 * @param atLeast how long the lock stays taken, whatever its holder does
 * @param atMost when validity ends at the latest
 * @param fixedTerm whether the lock stays taken until {@code atMost} unless it is released
 */
public record Limits(long atLeast, long atMost, boolean fixedTerm) {
  /** Held until it is released. */
  public static final Limits NONE = new Limits(0, Times.FOREVER);

  /** Limits without a fixed term. */
  public Limits(long atLeast, long atMost) {
    this(atLeast, atMost, false);
  }

  boolean isNone() {
    return atLeast == 0 && atMost == Times.FOREVER;
  }
}
