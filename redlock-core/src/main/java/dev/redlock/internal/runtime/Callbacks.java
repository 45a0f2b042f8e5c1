package dev.redlock.internal.runtime;

import dev.redlock.internal.protocol.Times;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Runs users' code, away from the threads that do I/O and renewal. One thread is the rule. More are
 * added, up to a limit, only while users' code blocks them all, so that one callback that hangs
 * does not hold up the others. Call it outside a step.
 */
public final class Callbacks implements Executor, AutoCloseable {

  private static final long PATIENCE = 10 * Times.MILLI;

  private final ProtocolLoop loop;
  private final int maxThreads;
  private final boolean urgent;
  private final ThreadPoolExecutor pool;
  private final AtomicBoolean watching = new AtomicBoolean();
  private @Nullable Runnable lastInFront;

  /**
   * With one thread, callbacks run in order. Where they are {@code urgent}, a backlog of slow ones
   * adds threads too.
   */
  public Callbacks(ProtocolLoop loop, String role, int maxThreads, boolean urgent) {
    this.urgent = urgent;
    this.loop = loop;
    this.maxThreads = maxThreads;
    this.pool =
        new ThreadPoolExecutor(
            1,
            maxThreads,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> Threads.daemon(role, task));
    pool.allowCoreThreadTimeOut(true);
  }

  @Override
  public void execute(Runnable callback) {
    pool.execute(new Queued(callback, loop.nanos()));
    if (maxThreads > 1 && !watching.get() && watching.compareAndSet(false, true)) {
      loop.runFirst(this::watchAgain);
    }
  }

  /** How many callbacks have yet to start. */
  public int backlog() {
    return pool.getQueue().size();
  }

  private void watchAgain() {
    loop.schedule(loop.nanos() + PATIENCE, () -> loop.afterStep(this::watch));
  }

  private void watch() {
    watching.set(false);
    Runnable inFront = pool.getQueue().peek();
    int busy = pool.getActiveCount();
    if (inFront == null) {
      pool.setCorePoolSize(Math.max(1, Math.min(busy, maxThreads)));
    } else if (busy >= pool.getCorePoolSize() && (inFront.equals(lastInFront) || isLate(inFront))) {
      pool.setCorePoolSize(Math.min(2 * busy, maxThreads));
    }
    lastInFront = inFront;
    if (inFront != null && watching.compareAndSet(false, true)) {
      loop.runFirst(this::watchAgain);
    }
  }

  private boolean isLate(Runnable callback) {
    return urgent && loop.nanos() - ((Queued) callback).at > PATIENCE;
  }

  /** Lets the threads end as soon as they are idle. Late callbacks still run. */
  @Override
  public void close() {
    pool.setKeepAliveTime(1, TimeUnit.MILLISECONDS);
    pool.setCorePoolSize(maxThreads);
  }

  private static final class Queued implements Runnable {
    private final Runnable callback;
    private final long at;

    Queued(Runnable callback, long at) {
      this.callback = callback;
      this.at = at;
    }

    @Override
    public void run() {
      try {
        callback.run();
      } catch (RuntimeException e) {
        Log.LOG.warn("A callback threw", e);
      }
    }
  }
}
