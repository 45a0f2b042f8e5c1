package dev.redlock.internal.protocol;

/** The protocol's arithmetic of time, in nanoseconds. */
public final class Times {

  /** One millisecond, which is the unit of the nodes' expiries. */
  public static final long MILLI = 1_000_000;

  /** A wait or a limit that never ends. */
  public static final long FOREVER = Long.MAX_VALUE;

  /** How long the word of Sentinels or of a Cluster on a node's primary is good for. */
  public static final long ENDORSEMENT = 2000 * MILLI;

  private Times() {}

  /** How far clocks may part over {@code span}: 1%, and 2 ms for the nodes' rounding. */
  public static long drift(long span) {
    return span / 100 + 2 * MILLI;
  }

  /** How long a node that may have forgotten stays out: until every lease it forgot has ended. */
  public static long restartWaitMillis(long maxLease) {
    return ceilMillis(maxLease + drift(maxLease));
  }

  /** When keys that were asked for at {@code start} can no longer be relied on. */
  static long validUntil(long start, long ttlMillis) {
    long ttl = ttlMillis * MILLI;
    return start + ttl - drift(ttl);
  }

  /** How long before validity ends a holder is told, so that it hears ahead of the next holder. */
  static long margin(long ttlMillis) {
    return Math.min(ttlMillis * MILLI / 20, 100 * MILLI);
  }

  /** Whole milliseconds, rounded up. */
  public static long ceilMillis(long span) {
    return (span + MILLI - 1) / MILLI;
  }

  static long plus(long time, long span) {
    return span >= FOREVER - time ? FOREVER : time + span;
  }
}
