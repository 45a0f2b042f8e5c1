package dev.redlock.internal.protocol;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One caller's acquisition, from its arrival to its outcome. */
public final class Waiter {

  private final LocalQueue queue;
  private final Limits limits;
  private final Consumer<Outcome> then;

  /** A fair waiter's own ticket, or 0. */
  long ticket;

  @Nullable Attempt attempt;
  Environment.@Nullable Timer deadline;

  Waiter(LocalQueue queue, Limits limits, Consumer<Outcome> then) {
    this.queue = queue;
    this.limits = limits;
    this.then = then;
  }

  /** Withdraws, leaving nothing held or queued. False where the outcome was already given. */
  public boolean cancel() {
    return queue.dismiss(this, null);
  }

  Limits limits() {
    return limits;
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
