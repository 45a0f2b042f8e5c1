package dev.redlock.internal.transport;

import dev.redlock.internal.protocol.Times;
import java.util.concurrent.ThreadLocalRandom;

/** How long to pause before a connection is made again. One thread uses it. */
final class Backoff {

  /** For causes that a quick retry does not cure, and that fill the server's log. */
  static final long LONG_PAUSE = 1000 * Times.MILLI;

  private static final long FIRST_PAUSE = 10 * Times.MILLI;

  /** A connection that lasted this long was good, so the next one need not wait. */
  private static final long STABLE = 100 * Times.MILLI;

  private long pause;

  /** A limit that is short enough for a lease to outlast a broken connection. */
  static long limitFor(long nodeTimeout) {
    return Math.clamp(nodeTimeout / 2, 5 * FIRST_PAUSE, LONG_PAUSE);
  }

  /** {@code lasted} is how long the connection was up, and 0 if none was made. */
  long next(long lasted, long limit) {
    pause = lasted >= STABLE ? 0 : Math.min(2 * pause + FIRST_PAUSE, limit);
    return jittered(pause);
  }

  /** Shortens a pause at random, so that clients do not all come back at one moment. */
  static long jittered(long pause) {
    return pause - ThreadLocalRandom.current().nextLong(pause / 2 + 1);
  }
}
