package dev.redlock.internal.node;

import dev.redlock.internal.protocol.Times;

/**
 * Measures the distance to a node: the fastest of the recent round trips, which had no queueing.
 */
final class RoundTrips {
  private static final int SAMPLES = 1024;

  /** So that an idle link notices within seconds that the network has changed. */
  private static final long LONGEST_PERIOD = 1000 * Times.MILLI;

  private long fastest = Times.FOREVER;
  private long fastestOfPeriod = Times.FOREVER;
  private int samples;
  private long periodStart;

  void add(long roundTrip, long now) {
    fastest = Math.min(fastest, roundTrip);
    fastestOfPeriod = Math.min(fastestOfPeriod, roundTrip);
    if (++samples == SAMPLES || now - periodStart >= LONGEST_PERIOD) {
      fastest = fastestOfPeriod;
      fastestOfPeriod = Times.FOREVER;
      samples = 0;
      periodStart = now;
    }
  }

  /** 0 before the first reply. */
  long fastest() {
    return fastest == Times.FOREVER ? 0 : fastest;
  }
}
