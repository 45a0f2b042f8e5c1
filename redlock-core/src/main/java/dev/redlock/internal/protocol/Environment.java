package dev.redlock.internal.protocol;

/** Time, timers and randomness. Production and the simulator each supply one. */
public interface Environment {

  /** The monotonic clock, which is never negative. Any thread may read it. */
  long nanos();

  /** The wall clock. Nothing that is promised depends on it. */
  long wallMicros();

  /** How long this process has stood still in all, as far as it can tell. */
  long stalledNanos();

  /** Runs a task in a later step, once {@link #nanos()} has reached {@code at}. */
  Timer schedule(long at, Runnable task);

  /** Runs a task at the end of the current step, after those that were deferred before it. */
  void defer(Runnable task);

  /** Like {@link #defer}, but a little later while callers are about to add to the task's work. */
  default void gather(Runnable task) {
    defer(task);
  }

  /** A number from 0 up to, and not including, {@code bound}. */
  long random(long bound);

  /** A scheduled task. */
  interface Timer {
    /** Keeps the task from running, if it has not yet. */
    void cancel();
  }
}
