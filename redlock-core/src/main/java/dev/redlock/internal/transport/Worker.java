package dev.redlock.internal.transport;

import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.runtime.Log;
import dev.redlock.internal.runtime.Threads;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * A thread that repeats one task until it is stopped. It survives anything that the task throws.
 * Its own code allocates nothing, so it also survives when the heap is full.
 */
final class Worker {

  private static final long PAUSE_AFTER_ERROR = 50 * Times.MILLI;

  private final Thread thread;
  private final LongSupplier task;
  private volatile boolean woken;
  private volatile boolean stopping;

  /**
   * {@code task} returns the nanoseconds to pause before it runs again. After {@link #stop} it runs
   * once more, to clean up.
   */
  Worker(String role, LongSupplier task) {
    this.thread = Threads.daemon(role, this::repeat);
    this.task = task;
  }

  void start() {
    thread.start();
  }

  /** Ends the present pause, or the next one if the task is running. */
  void wake() {
    woken = true;
    LockSupport.unpark(thread);
  }

  /** Does not wait for the thread. */
  void stop() {
    stopping = true;
    LockSupport.unpark(thread);
  }

  boolean isStopping() {
    return stopping;
  }

  private void repeat() {
    boolean last = false;
    while (!last) {
      last = stopping;
      woken = false;
      try {
        pause(task.getAsLong());
      } catch (OutOfMemoryError e) {
        last = false;
        LockSupport.parkNanos(PAUSE_AFTER_ERROR);
      } catch (RuntimeException | Error e) {
        log(e);
        LockSupport.parkNanos(PAUSE_AFTER_ERROR);
      }
    }
  }

  private void pause(long nanos) {
    long began = System.nanoTime();
    for (long left = nanos;
        left > 0 && !woken && !stopping;
        left = nanos - (System.nanoTime() - began)) {
      Thread.interrupted(); // An interrupt would turn the pause into a busy loop.
      LockSupport.parkNanos(left);
    }
  }

  private void log(Throwable failure) {
    try {
      Log.LOG.error("{} failed, and tries again", thread.getName(), failure);
    } catch (RuntimeException | Error _) {
      // The node's connection matters more than the log line.
    }
  }
}
