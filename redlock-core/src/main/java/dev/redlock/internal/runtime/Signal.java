package dev.redlock.internal.runtime;

import dev.redlock.internal.protocol.Times;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Tells a blocked caller, once, that its answer is there. From its wake-up until it runs again, the
 * caller counts as on its way, which lets the {@link ProtocolLoop} gather larger batches.
 */
public final class Signal implements Runnable {

  private static final int OPEN = 0;
  private static final int AWAITED = 1;
  private static final int SET = 2;
  private static final AtomicIntegerFieldUpdater<Signal> STATE =
      AtomicIntegerFieldUpdater.newUpdater(Signal.class, "state");

  /** How long the timer thread may stand still before a caller stops waiting for it. */
  private static final long PATIENCE = 1000 * Times.MILLI;

  /** Patience is used up in parts, so that one pause of the whole process cannot use it all. */
  private static final int PARTS = 10;

  private final ProtocolLoop loop;
  private final @Nullable Yielding yielding;
  private volatile int state;
  private long setAt; // Written before the state.
  private volatile @Nullable Thread waiter;

  /** Makes a signal that is not set. */
  Signal(ProtocolLoop loop, @Nullable Yielding yielding) {
    this.loop = loop;
    this.yielding = yielding;
  }

  /** Makes the signal of a caller who waits for a lock. */
  public static Signal ofGrant(ProtocolLoop loop) {
    return new Signal(loop, loop.yieldingForGrants);
  }

  /** Makes the signal of a caller who waits until the nodes have let go. */
  public static Signal ofRelease(ProtocolLoop loop) {
    return new Signal(loop, loop.yieldingForReleases);
  }

  /** Whether the answer is there. */
  public boolean isSet() {
    return state == SET;
  }

  /** Sets the signal inside a step. The caller is woken once the step is over. */
  public void setInStep() {
    loop.afterStep(this);
    mark();
  }

  /** Sets the signal from any thread, without allocating. */
  public void set() {
    mark();
    run();
  }

  /** Wakes the caller. */
  @Override
  public void run() {
    LockSupport.unpark(waiter);
  }

  /**
   * Waits up to {@code nanos}. An interrupt ends the wait only if it is {@code interruptible}, and
   * the thread keeps its flag either way. Returns whether the signal is set.
   */
  public boolean await(long nanos, boolean interruptible) {
    if (isSet()) {
      return true;
    }
    // Only threads that release one lease at the same time share a signal. The later ones poll.
    if (!STATE.compareAndSet(this, OPEN, AWAITED)) {
      sleep(nanos, Times.MILLI, interruptible);
      return isSet();
    }
    try {
      if (yielding == null || Thread.currentThread().isVirtual()) {
        park(nanos, interruptible);
      } else {
        yielding.await(this, nanos, interruptible);
      }
    } finally {
      waiter = null;
      if (!STATE.compareAndSet(this, AWAITED, OPEN)) {
        loop.callerResumed();
      }
    }
    return isSet();
  }

  /**
   * Like {@link #await}, but goes on after {@code nanos} for as long as the loop is at work. The
   * protocol ends every wait by itself, so this gives up only if the loop's threads have stopped.
   */
  public boolean awaitWhileLoopWorks(long nanos, boolean interruptible) {
    long part = PATIENCE / PARTS;
    long span = nanos == Times.FOREVER ? nanos : nanos + part;
    long seen = loop.turns();
    for (int idle = 0; idle < PARTS && !await(span, interruptible); span = part) {
      if (interruptible && Thread.currentThread().isInterrupted()) {
        break;
      }
      long turns = loop.turns();
      idle = turns == seen ? idle + 1 : 0;
      seen = turns;
    }
    return isSet();
  }

  /** The wait of the one thread that the signal wakes. */
  void park(long nanos, boolean interruptible) {
    waiter = Thread.currentThread();
    sleep(nanos, Times.FOREVER, interruptible);
  }

  /** The {@link System#nanoTime} at which the signal was set, once it is. */
  long setAt() {
    return setAt;
  }

  private void sleep(long nanos, long longestNap, boolean interruptible) {
    long began = System.nanoTime();
    boolean interrupted = false;
    for (long left = nanos; left > 0 && !isSet(); left = nanos - (System.nanoTime() - began)) {
      interrupted |= Thread.interrupted();
      if (interrupted && interruptible) {
        break;
      } else if (Math.min(nanos, longestNap) == Times.FOREVER) {
        LockSupport.park(this);
      } else {
        LockSupport.parkNanos(this, Math.min(left, longestNap));
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void mark() {
    setAt = System.nanoTime();
    if (STATE.getAndSet(this, SET) == AWAITED) {
      loop.callerWoken();
    }
  }
}
