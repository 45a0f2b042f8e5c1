package dev.redlock.internal.protocol;

import org.jspecify.annotations.Nullable;

/** Wakes a {@link LocalQueue} for its next turn, if nothing else does before that. */
final class TurnTimer {
  /** At most a third of the 3 s for which the nodes keep an entry. */
  private static final long POLL = 1000 * Times.MILLI;

  private final Environment environment;
  private final LocalQueue queue;
  private Environment.@Nullable Timer timer;

  TurnTimer(Environment environment, LocalQueue queue) {
    this.environment = environment;
    this.queue = queue;
  }

  /** A random pause of up to {@code longest}, which also keeps an entry alive. */
  long poll(long longest) {
    long span = Math.min(longest, POLL);
    return span - environment.random(span / 2 + 1);
  }

  void wakeAt(long time) {
    timer = environment.schedule(time, queue::wake);
  }

  void cancel() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}
