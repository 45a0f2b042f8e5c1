package dev.redlock.internal.runtime;

import dev.redlock.internal.protocol.Environment;
import dev.redlock.internal.protocol.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Holds back sending while woken callers are about to bring more work. One reply can wake dozens of
 * callers. If the first of them sent its next operation alone, the nodes would spend more on script
 * calls than on locks.
 */
final class Gathering {

  private static final int CROWD = 4;

  /** For callers that get no processor, such as virtual threads whose carriers are all busy. */
  private static final long LONGEST = 2 * Times.MILLI;

  private final Environment loop;
  private final AtomicInteger callersOnTheirWay = new AtomicInteger();
  private final List<Runnable> heldBack = new ArrayList<>();
  private final Runnable end = this::end;
  private volatile Environment.@Nullable Timer limit;

  Gathering(Environment loop) {
    this.loop = loop;
  }

  void callerWoken() {
    callersOnTheirWay.incrementAndGet();
  }

  /** Returns true if the gathering was waiting for this caller alone. */
  boolean callerResumed() {
    return callersOnTheirWay.decrementAndGet() <= 0 && isOn();
  }

  boolean isOn() {
    return limit != null;
  }

  boolean isComplete() {
    return callersOnTheirWay.get() <= 0;
  }

  boolean isCrowded() {
    return callersOnTheirWay.get() >= CROWD;
  }

  /** Call this and the methods below inside a step. */
  void add(Runnable task) {
    if (isOn()) {
      heldBack.add(task);
      return;
    }
    // Only the end of the step shows how many callers it has woken.
    loop.defer(() -> {
      beginIfCrowded();
      if (isOn()) {
        heldBack.add(task);
      } else {
        task.run();
      }
    });
  }

  void beginIfCrowded() {
    if (!isOn() && isCrowded()) {
      limit = loop.schedule(loop.nanos() + LONGEST, end);
    }
  }

  void end() {
    Environment.Timer timer = limit;
    if (timer != null) {
      timer.cancel();
      limit = null;
      heldBack.forEach(loop::defer);
      heldBack.clear();
    }
  }
}
