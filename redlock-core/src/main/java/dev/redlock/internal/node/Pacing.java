package dev.redlock.internal.node;

import dev.redlock.internal.protocol.Times;

/**
 * When a batch may follow one that is still in flight. Near by, waiting for the reply makes batches
 * large, which saves the node's time. Far away, it would add up to a round trip of latency.
 */
final class Pacing {

  private static final long FAR = Times.MILLI;
  private static final int SAMPLES = 1024;

  /** The fastest of the recent round trips, which is the distance without the queueing. */
  private long fastest = Times.FOREVER;

  private long fastestOfNext = Times.FOREVER;
  private int samples;

  void answered(long roundTrip) {
    fastest = Math.min(fastest, roundTrip);
    fastestOfNext = Math.min(fastestOfNext, roundTrip);
    if (++samples == SAMPLES) {
      fastest = fastestOfNext;
      fastestOfNext = Times.FOREVER;
      samples = 0;
    }
  }

  long nextSend(long lastSend) {
    return fastest < FAR || fastest == Times.FOREVER ? Times.FOREVER : lastSend + fastest / 4;
  }
}
