package dev.redlock.simulator;

import dev.redlock.internal.protocol.Times;

/**
 * Which assumptions have held so far in a run. A promise is checked for as long as its own hold,
 * whatever else has happened.
 */
final class Assumptions {

  private final long restartWait;
  private long highestClock;
  private boolean timingBroken;
  private boolean keysExpiredEarly;
  private boolean dataLost;
  private boolean evicted;
  private boolean clocksApart;

  Assumptions(long restartWait) {
    this.restartWait = restartWait;
  }

  /** A clock left the drift allowance, in a way that a client need not notice. */
  void breakTiming() {
    timingBroken = true;
    keysExpiredEarly = true;
  }

  /** A clock jumped forward so far that a client which knew the node must notice. */
  void leap() {
    keysExpiredEarly = true;
  }

  /** The keys have moved to a host whose clock differs a little. */
  void changeClock() {
    keysExpiredEarly = true;
  }

  /** A key other than the state hash is gone, which must void no promise. */
  void evict() {
    evicted = true;
  }

  void loseData() {
    dataLost = true;
  }

  void nodeShows(long clock) {
    highestClock = Math.max(highestClock, clock);
    // Each grant in a row can put a token one microsecond further ahead of the clock.
    clocksApart |= highestClock - clock >= restartWait - Times.MILLI;
  }

  boolean promiseExclusion() {
    return !timingBroken;
  }

  boolean promiseTokens() {
    return !dataLost || !clocksApart;
  }

  boolean promiseHoldAtLeast() {
    return !dataLost && !keysExpiredEarly;
  }

  boolean promiseRevocation() {
    return !dataLost && !keysExpiredEarly;
  }

  boolean hasEvicted() {
    return evicted;
  }

  boolean isDataLost() {
    return dataLost;
  }
}
