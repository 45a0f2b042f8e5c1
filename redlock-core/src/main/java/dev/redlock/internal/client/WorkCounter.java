package dev.redlock.internal.client;

import java.util.concurrent.atomic.AtomicInteger;

/** Counts pieces of running work. It starts at one, and stays at zero once it has got there. */
public final class WorkCounter {
  private final AtomicInteger running = new AtomicInteger(1);
  private final Runnable atZero;

  public WorkCounter(Runnable atZero) {
    this.atZero = atZero;
  }

  /** Adds a piece, which must {@link #end}. Returns false if it is too late for that. */
  public boolean tryBegin() {
    return running.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  public void end() {
    if (running.decrementAndGet() == 0) {
      atZero.run();
    }
  }
}
