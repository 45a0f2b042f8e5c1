package dev.redlock.internal.protocol;

/** Bounds how often in a row, and for how long, a lock passes between one client's callers. */
final class HandOffs {
  private static final int MAX_COUNT = 32;
  static final long MAX_TIME = 8 * Times.MILLI;

  private int count;
  private long since;

  /** An attempt begins, either as a hand-off or from the back of the queue. */
  void attempt(boolean handOff) {
    count = handOff ? count + 1 : 0;
  }

  void won(long now) {
    since = count == 0 ? now : since;
  }

  int left() {
    return MAX_COUNT - count;
  }

  boolean allowsAnother(long now) {
    return count < MAX_COUNT && now - since < MAX_TIME;
  }
}
