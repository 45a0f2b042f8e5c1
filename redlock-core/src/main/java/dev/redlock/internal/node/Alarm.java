package dev.redlock.internal.node;

import dev.redlock.internal.protocol.Environment;
import dev.redlock.internal.protocol.Times;
import org.jspecify.annotations.Nullable;

/** One timer for all of a link's deadlines. It only moves earlier, so most calls cost nothing. */
final class Alarm {
  private final Environment environment;
  private final Runnable action;
  private long at = Times.FOREVER;
  private Environment.@Nullable Timer timer;

  Alarm(Environment environment, Runnable action) {
    this.environment = environment;
    this.action = action;
  }

  /** Makes the action run at {@code time} at the latest. */
  void ringBy(long time) {
    if (time < at) {
      if (timer != null) {
        timer.cancel();
      }
      at = time;
      timer = environment.schedule(time, this::ring);
    }
  }

  private void ring() {
    at = Times.FOREVER;
    timer = null;
    action.run();
  }
}
