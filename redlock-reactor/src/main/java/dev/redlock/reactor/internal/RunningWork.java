package dev.redlock.reactor.internal;

import dev.redlock.internal.client.WorkCounter;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.scheduler.Schedulers;

/**
 * The code that threads are running for one subscription under a lock.
 *
 * <p>Reactor never confirms a cancellation, and a callable on a scheduler runs on after it. To free
 * the lock then would let the next holder in beside that callable. So this counts the calls into
 * the publisher, and the tasks that such a call or task hands to a scheduler, while they run.
 */
final class RunningWork {
  private static final ThreadLocal<@Nullable RunningWork> CURRENT = new ThreadLocal<>();

  static {
    Schedulers.onScheduleHook("dev.redlock", RunningWork::counted);
  }

  final WorkCounter counter;
  private final Runnable onEnd;
  private final AtomicBoolean stopped = new AtomicBoolean();
  private volatile @Nullable Thread completedBy;

  /** {@code onEnd} may run more than once. */
  RunningWork(Runnable onEnd) {
    this.onEnd = onEnd;
    this.counter = new WorkCounter(onEnd);
  }

  /** Runs {@code task} as a part of {@code work}, or of no work at all. */
  static void runAs(@Nullable RunningWork work, Runnable task) {
    if (work == null || !work.runUnlessOver(task)) {
      with(null, task);
    }
  }

  /** Runs {@code task} as a part of this work. Returns false if that is over. */
  boolean runUnlessOver(Runnable task) {
    if (!counter.tryBegin()) {
      return false;
    }
    try {
      with(this, task);
    } finally {
      if (Thread.currentThread().equals(completedBy) && !equals(CURRENT.get())) {
        onEnd.run();
      }
      counter.end();
    }
    return true;
  }

  /** The publisher failed or was cancelled. The work is over once nothing runs any more. */
  void stopped() {
    if (stopped.compareAndSet(false, true)) {
      counter.end();
    }
  }

  /**
   * The publisher completed, so other tasks are no part of its result and must not delay it. Only
   * the task that brings this signal is awaited, because it has yet to run {@code doFinally}.
   */
  void completed() {
    if (equals(CURRENT.get())) {
      completedBy = Thread.currentThread();
    } else {
      onEnd.run();
    }
    stopped();
  }

  private static Runnable counted(Runnable task) {
    RunningWork work = CURRENT.get();
    if (work == null) {
      return task;
    }
    return () -> {
      // Reactor interrupts a task that is disposed just as it starts. That one must not run now
      // that the lock is free. Any other late task does not belong to the subscription.
      if (!work.runUnlessOver(task) && !Thread.currentThread().isInterrupted()) {
        task.run();
      }
    };
  }

  private static void with(@Nullable RunningWork work, Runnable task) {
    RunningWork previous = CURRENT.get();
    CURRENT.set(work);
    try {
      task.run();
    } finally {
      CURRENT.set(previous);
    }
  }
}
