package dev.redlock.internal.runtime;

import dev.redlock.internal.protocol.Times;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * Lets a blocked platform thread yield its processor a few times before it parks. From a node that
 * is near, the answer often comes meanwhile, and that costs less than parking and being woken.
 *
 * <p>It keeps an account, in yields, of what this has saved and wasted. While the account is below
 * zero, threads park at once, and each of them pays one back. So with distant nodes, long waits or
 * busy processors, only a rare wait tries it.
 */
final class Yielding {

  /** What parking and being woken costs, in yields. */
  private static final int PARKING = 12;

  private static final int LIMIT = 16;

  /** For one thread at a time, which can keep only one processor busy. */
  private static final int LIMIT_ALONE = 128;

  /** With more blocked callers than this, a wake-up costs far more, and a new call has to queue. */
  private static final int CROWD = 256;

  private static final int PARKING_IN_A_CROWD = 64;
  private static final int LARGEST_BALANCE = 4096;

  /** A delay of this many nanoseconds counts as one yield. */
  private static final long DELAY_PER_YIELD = 4000;

  private static final long HARMLESS_DELAY = 200_000;

  /** The mean delays follow about this many of the latest waits. */
  private static final int SAMPLES = 64;

  /** So that it always knows what parking would cost now. */
  private static final int PARK_ONE_IN = 128;

  private final boolean queues;
  private final AtomicInteger blocked;
  private final LongSupplier clock;
  private final Runnable yieldOnce;
  private final AtomicInteger yielding = new AtomicInteger();
  private final AtomicInteger tries = new AtomicInteger();
  private final AtomicLong balance = new AtomicLong();

  // From an answer until its caller runs. Threads may overwrite each other's samples.
  private volatile long meanDelayParked;
  private volatile long meanDelayYielding;

  /**
   * @param queues whether these waits are for calls that stand behind all earlier ones
   * @param blocked counts the loop's blocked callers of all kinds
   */
  Yielding(boolean queues, AtomicInteger blocked, LongSupplier clock, Runnable yieldOnce) {
    this.queues = queues;
    this.blocked = blocked;
    this.clock = clock;
    this.yieldOnce = yieldOnce;
  }

  /** Like {@link Signal#park}, but it may yield first. */
  void await(Signal signal, long nanos, boolean interruptible) {
    boolean crowded = blocked.incrementAndGet() > CROWD;
    try {
      long left = nanos;
      if (balance.get() < 0) {
        balance.incrementAndGet();
      } else if (!(crowded && queues) && tries.incrementAndGet() % PARK_ONE_IN != 0) {
        long began = clock.getAsLong();
        if (yieldUntilSet(signal, crowded, began, nanos)) {
          return;
        }
        left = nanos == Times.FOREVER ? nanos : nanos - (clock.getAsLong() - began);
      }
      signal.park(left, interruptible);
      if (signal.isSet()) {
        // One pause of the whole process must not make long delays look usual.
        long delay = Math.min(clock.getAsLong() - signal.setAt(), 4 * usualDelay());
        meanDelayParked = withSample(meanDelayParked, delay);
      }
    } finally {
      blocked.decrementAndGet();
    }
  }

  private boolean yieldUntilSet(Signal signal, boolean crowded, long began, long nanos) {
    boolean alone = yielding.incrementAndGet() == 1;
    int limit = alone ? LIMIT_ALONE : crowded ? PARKING_IN_A_CROWD : LIMIT;
    int yields = 0;
    try {
      while (yields < limit
          && !signal.isSet()
          && !Thread.currentThread().isInterrupted()
          && clock.getAsLong() - began < nanos) {
        yieldOnce.run();
        yields++;
      }
    } finally {
      yielding.decrementAndGet();
    }
    if (!signal.isSet()) {
      book(-2L * yields);
      return false;
    }
    int saved =
        (crowded ? PARKING_IN_A_CROWD : PARKING) - (alone ? yields * LIMIT / LIMIT_ALONE : yields);
    book(saved - extraDelay(clock.getAsLong() - signal.setAt()) / DELAY_PER_YIELD);
    return true;
  }

  /**
   * A thread that has yielded to one that computes comes back only after that one's time slice. A
   * single long delay proves nothing, since it may be a pause of the whole process.
   */
  private long extraDelay(long delay) {
    long mean = withSample(meanDelayYielding, delay);
    meanDelayYielding = mean;
    long usual = usualDelay();
    return mean > usual ? Math.max(0, delay - usual) : 0;
  }

  private long usualDelay() {
    return HARMLESS_DELAY + 2 * meanDelayParked;
  }

  private void book(long gain) {
    balance.accumulateAndGet(
        gain, (before, more) -> Math.clamp(before + more, -LARGEST_BALANCE, LARGEST_BALANCE));
  }

  private static long withSample(long mean, long sample) {
    return mean + (sample - mean) / SAMPLES;
  }
}
