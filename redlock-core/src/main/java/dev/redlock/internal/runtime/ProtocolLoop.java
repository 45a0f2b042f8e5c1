package dev.redlock.internal.runtime;

import dev.redlock.internal.protocol.Environment;
import dev.redlock.internal.protocol.Times;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the protocol one step at a time, on whichever thread has news for it: a caller, a node's
 * reader or the timer. That saves the two thread hand-offs of an event loop. A step does no I/O and
 * runs no user code; it leaves such work to {@link #afterStep}.
 */
public final class ProtocolLoop implements Environment, AutoCloseable {

  /** The timer thread wakes at least this often, so that its lateness measures a pause. */
  private static final long TICK = 50 * Times.MILLI;

  private static final long USUAL_LATENESS = 10 * Times.MILLI;
  private static final int TIMERS_PER_STEP = 256;

  private static final int CROWD = 4;

  /** For callers that get no processor, such as virtual threads whose carriers are all busy. */
  private static final long LONGEST_GATHERING = 2 * Times.MILLI;

  private final long origin = System.nanoTime();
  private final ReentrantLock lock = new ReentrantLock();

  /** Callers wait here, so that thousands of them never stand between a reply and its step. */
  private final ReentrantLock callers = new ReentrantLock();

  private final ArrayDeque<Runnable> deferred = new ArrayDeque<>();
  private final TreeSet<Task> timers = new TreeSet<>();
  private final Thread timerThread = Threads.daemon("timer", this::runTimers);
  private @Nullable Deque<Runnable> effects;
  private final AtomicInteger callersOnTheirWay = new AtomicInteger();
  private final ArrayDeque<Runnable> gathered = new ArrayDeque<>();
  private volatile @Nullable Timer gathering;
  private long serial;
  private volatile long nextWake;
  private long stalled;
  private volatile boolean closed;

  /** Starts the timer thread. */
  public void start() {
    nextWake = nanos();
    timerThread.start();
  }

  /** Runs one step for a caller. */
  public void run(Runnable step) {
    enterAsCaller();
    try {
      step.run();
    } finally {
      endStep();
    }
  }

  /** Runs one step for a caller, and returns its result. */
  public <T> T call(Supplier<T> step) {
    enterAsCaller();
    try {
      return step.get();
    } finally {
      endStep();
    }
  }

  /** Runs one step for a thread that every lease depends on, ahead of the callers who wait. */
  public void runFirst(Runnable step) {
    lock.lock();
    try {
      step.run();
    } finally {
      endStep();
    }
  }

  @SuppressWarnings("LockNotBeforeTry") // endStep unlocks.
  private void enterAsCaller() {
    if (!lock.tryLock()) {
      callers.lock();
      try {
        lock.lock();
      } finally {
        callers.unlock();
      }
    }
  }

  /** Like {@link #afterStep}, but ahead of those effects, which may wake hundreds of threads. */
  public void afterStepFirst(Runnable effect) {
    effects().addFirst(effect);
  }

  /** Runs {@code effect} on this thread once the step is over. It must not block. */
  public void afterStep(Runnable effect) {
    effects().addLast(effect);
  }

  private Deque<Runnable> effects() {
    if (effects == null) {
      effects = new ArrayDeque<>();
    }
    return effects;
  }

  private void endStep() {
    Deque<Runnable> due;
    try {
      for (Runnable task = deferred.poll(); task != null; task = deferred.poll()) {
        task.run();
      }
    } finally {
      due = effects;
      effects = null;
      lock.unlock();
    }
    if (due != null) {
      for (Runnable effect : due) {
        try {
          effect.run();
        } catch (RuntimeException | Error e) {
          // Other callers wait for the effects behind it.
          Log.LOG.error("A hand-over to another thread failed", e);
        }
      }
    }
  }

  @Override
  public long nanos() {
    return System.nanoTime() - origin;
  }

  @Override
  public long wallMicros() {
    Instant now = Instant.now();
    return now.getEpochSecond() * 1_000_000 + now.getNano() / 1000;
  }

  @Override
  public long stalledNanos() {
    return stalled + Math.max(0, nanos() - nextWake - USUAL_LATENESS);
  }

  @Override
  public Timer schedule(long at, Runnable action) {
    Task task = new Task(at, ++serial, action);
    timers.add(task);
    if (at < nextWake) {
      long planned = nextWake;
      nextWake = Math.min(planned, Math.max(at, nanos()));
      afterStep(() -> LockSupport.unpark(timerThread));
    }
    return task;
  }

  @Override
  public void defer(Runnable task) {
    deferred.add(task);
  }

  /**
   * One reply can wake dozens of callers. If the first of them sent its next operation alone, the
   * nodes would spend more on script calls than on locks.
   */
  @Override
  public void gather(Runnable task) {
    if (gathering == null && callersOnTheirWay.get() < CROWD) {
      defer(task);
      return;
    }
    gathered.add(task);
    if (gathering == null) {
      gathering = schedule(nanos() + LONGEST_GATHERING, this::endGathering);
      if (callersOnTheirWay.get() <= 0) {
        endGathering();
      }
    }
  }

  void callerWoken() {
    callersOnTheirWay.incrementAndGet();
  }

  void callerResumed() {
    if (callersOnTheirWay.decrementAndGet() == 0 && gathering != null) {
      run(this::endGathering);
    }
  }

  private void endGathering() {
    Timer limit = gathering;
    if (limit != null) {
      limit.cancel();
      gathering = null;
      deferred.addAll(gathered);
      gathered.clear();
    }
  }

  @Override
  public long random(long bound) {
    return ThreadLocalRandom.current().nextLong(bound);
  }

  /** Stops the timers. Steps still run. */
  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(timerThread);
  }

  private void runTimers() {
    while (!closed) {
      try {
        runFirst(this::runDueTimers);
        LockSupport.parkNanos(nextWake - nanos());
      } catch (RuntimeException | Error e) {
        // Every lease of this client depends on this thread.
        Log.LOG.error("A timer failed", e);
      }
    }
  }

  private void runDueTimers() {
    stalled = stalledNanos();
    long now = nanos();
    nextWake = now;
    for (int i = 0; i < TIMERS_PER_STEP && !timers.isEmpty() && timers.first().at <= now; i++) {
      Task task = timers.first();
      timers.remove(task);
      task.action.run();
    }
    nextWake =
        Math.max(now, Math.min(now + TICK, timers.isEmpty() ? Times.FOREVER : timers.first().at));
  }

  private final class Task implements Timer, Comparable<Task> {
    private final long at;
    private final long order;
    private final Runnable action;

    Task(long at, long order, Runnable action) {
      this.at = at;
      this.order = order;
      this.action = action;
    }

    @Override
    public void cancel() {
      timers.remove(this);
    }

    @Override
    public int compareTo(Task other) {
      return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
    }
  }
}
