package dev.redlock.internal.protocol;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One caller's acquisition, from its arrival to its outcome. */
public final class Waiter {
  private final LocalQueue queue;
  private final Limits limits;
  private final long wait;
  private final Consumer<Outcome> then;

  /** Its number among the arrivals of its queue. */
  long arrival;

  /** A fair waiter's own ticket, or 0. */
  long ticket;

  @Nullable Attempt attempt;
  Environment.@Nullable Timer deadline;

  Waiter(LocalQueue queue, Limits limits, long wait, Consumer<Outcome> then) {
    this.queue = queue;
    this.limits = limits;
    this.wait = wait;
    this.then = then;
  }

  /** Withdraws, leaving nothing held or queued. Returns false if the outcome was already given. */
  public boolean cancel() {
    return queue.dismiss(this, null);
  }

  Limits limits() {
    return limits;
  }

  /** How long it may wait in all, in nanoseconds. */
  long maxWait() {
    return wait;
  }

  void finish(@Nullable Outcome outcome) {
    if (deadline != null) {
      deadline.cancel();
    }
    if (outcome != null) {
      then.accept(outcome);
    }
  }
}
