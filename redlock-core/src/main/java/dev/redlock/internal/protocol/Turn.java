package dev.redlock.internal.protocol;

import org.jspecify.annotations.Nullable;

/** The attempts of a {@link LocalQueue} that run side by side, and how they have ended so far. */
final class Turn {
  private int running;
  private boolean anyEnded;
  private boolean anyWon;
  private @Nullable AttemptFailure lastFailure;

  /** Some waiter got no attempt, only because {@link Admission} had no room. */
  boolean cutShort;

  int running() {
    return running;
  }

  void began() {
    running++;
  }

  /** Returns true if that was the last attempt. */
  boolean ended(boolean won, @Nullable AttemptFailure failure) {
    anyEnded = true;
    anyWon |= won;
    lastFailure = failure == null ? lastFailure : failure;
    return --running == 0;
  }

  /** Whether one more attempt may join. Not after the first result, so that every turn ends. */
  boolean isOpen() {
    return !anyEnded && !cutShort;
  }

  boolean anyWon() {
    return anyWon;
  }

  @Nullable AttemptFailure lastFailure() {
    return lastFailure;
  }
}
