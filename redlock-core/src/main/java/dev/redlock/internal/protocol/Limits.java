package dev.redlock.internal.protocol;

/**
 * The bounds of a hold, in nanoseconds from its start.
 *
 * @param atLeast how long the lock stays taken, whatever its holder does
 * @param atMost when validity ends at the latest
 */
public record Limits(long atLeast, long atMost) {

  /** Held until it is released. */
  public static final Limits NONE = new Limits(0, Times.FOREVER);
}
