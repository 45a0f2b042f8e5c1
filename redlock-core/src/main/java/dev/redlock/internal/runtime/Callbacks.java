package dev.redlock.internal.runtime;

import dev.redlock.internal.protocol.Times;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs users' code, away from the threads that do I/O and renewal. One thread is the rule. More are
 * added, up to a limit, only while users' code blocks them all, so that one callback that hangs
 * does not hold up the others.
 *
 * <p>The JDK's pools take locks. Both callers and the protocol's threads add callbacks here, so a
 * lock would let a caller without a processor stop the protocol.
 */
public final class Callbacks implements Executor, AutoCloseable {

  private static final long PATIENCE = 9 * Times.MILLI;
  private static final long LONGEST_IDLING = 10_000 * Times.MILLI;

  /** Gets a thread to run what {@link #add} has queued. */
  public final Runnable wake = this::wake;

  private final String role;
  private final int maxThreads;
  private final boolean urgent;
  private final Runnable askForWatch;
  private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
  private final AtomicLong added = new AtomicLong();
  private final AtomicLong taken = new AtomicLong();
  private final AtomicInteger threads = new AtomicInteger();

  /** The one thread that waits for work. Any other thread ends once it finds none. */
  private final AtomicReference<@Nullable Thread> idle = new AtomicReference<>();

  private volatile boolean watched;
  private volatile boolean closed;

  // What the watch saw when it last looked.
  private long lookedAt = System.nanoTime();
  private long addedThen;
  private long takenThen;

  /**
   * With one thread, callbacks run in order.
   *
   * @param urgent whether a backlog of slow callbacks adds threads too
   * @param askForWatch causes a call of {@link #watch} soon
   */
  public Callbacks(String role, int maxThreads, boolean urgent, Runnable askForWatch) {
    this.role = role;
    this.maxThreads = maxThreads;
    this.urgent = urgent;
    this.askForWatch = askForWatch;
  }

  /** Any thread may call it, and it never blocks. */
  @Override
  public void execute(Runnable callback) {
    add(callback);
    wake();
  }

  /** Only queues the callback. A step calls this, and leaves {@link #wake} for afterwards. */
  public void add(Runnable callback) {
    queue.add(callback);
    added.incrementAndGet();
  }

  /** How many callbacks have yet to start. */
  public long backlog() {
    return added.get() - taken.get();
  }

  /**
   * Adds threads if callbacks are held up. One thread at a time may call it. Returns true to be
   * called again in about 10 ms.
   */
  public boolean watch() {
    long now = System.nanoTime();
    if (now - lookedAt < PATIENCE) {
      return watched;
    }
    // Set first, so that a callback which comes after the look asks for another.
    watched = false;
    long addedNow = added.get();
    long takenNow = taken.get();
    if (takenNow < addedThen && (urgent || takenNow == takenThen)) {
      addThreads(Math.min(Math.max(1, threads.get()), addedNow - takenNow));
    }
    // While callbacks keep coming, it is cheaper to keep looking than to be asked each time.
    boolean busy = addedNow != addedThen || takenNow < addedNow;
    lookedAt = now;
    addedThen = addedNow;
    takenThen = takenNow;
    if (busy && maxThreads > 1) {
      watched = true;
    }
    return watched;
  }

  /** Lets the threads end as soon as they are idle. Late callbacks still run. */
  @Override
  public void close() {
    closed = true;
    addThreads(backlog());
    LockSupport.unpark(idle.getAndSet(null));
  }

  private void wake() {
    if (queue.isEmpty()) {
      return;
    }
    if (!wakeIdleThread()) {
      // Nobody watches a closed client, so each late callback may need a thread of its own.
      startThread(closed ? maxThreads : 1);
    }
    if (!watched && maxThreads > 1) {
      watched = true;
      askForWatch.run();
    }
  }

  private void addThreads(long wanted) {
    long left = wanted;
    while (left > 0 && (wakeIdleThread() || startThread(maxThreads))) {
      left--;
    }
  }

  private boolean wakeIdleThread() {
    Thread thread = idle.get() == null ? null : idle.getAndSet(null);
    LockSupport.unpark(thread);
    return thread != null;
  }

  private boolean startThread(int limit) {
    if (!countThread(limit)) {
      return false;
    }
    try {
      Threads.daemon(role, this::work).start();
      return true;
    } catch (OutOfMemoryError | StackOverflowError e) {
      threads.decrementAndGet(); // The watch tries again.
      return false;
    }
  }

  private boolean countThread(int limit) {
    for (int live = threads.get(); live < limit; live = threads.get()) {
      if (threads.compareAndSet(live, live + 1)) {
        return true;
      }
    }
    return false;
  }

  private void work() {
    do {
      try {
        do {
          runQueued();
        } while (awaitWork());
      } finally {
        threads.decrementAndGet();
      }
      // A callback that came just now may have counted on this thread.
    } while (!queue.isEmpty() && countThread(maxThreads));
  }

  private void runQueued() {
    for (Runnable callback = queue.poll(); callback != null; callback = queue.poll()) {
      taken.incrementAndGet();
      try {
        callback.run();
      } catch (Throwable e) {
        Log.LOG.warn("A callback threw", e);
      }
      Thread.interrupted(); // One callback's interrupt must not reach the next.
    }
  }

  private boolean awaitWork() {
    Thread self = Thread.currentThread();
    if (!idle.compareAndSet(null, self)) {
      return false;
    }
    long until = System.nanoTime() + LONGEST_IDLING;
    while (self.equals(idle.get()) && queue.isEmpty() && !closed && until - System.nanoTime() > 0) {
      Thread.interrupted();
      LockSupport.parkNanos(this, until - System.nanoTime());
    }
    boolean called = !idle.compareAndSet(self, null);
    return called || !queue.isEmpty();
  }
}
