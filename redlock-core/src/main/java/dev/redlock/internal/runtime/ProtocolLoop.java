package dev.redlock.internal.runtime;

import dev.redlock.internal.protocol.Environment;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the protocol one step at a time. A step does no I/O and runs no user code; it leaves such
 * work to {@link #afterStep}.
 *
 * <p>Steps run in turns. A turn takes the nodes' replies, then the timers that are due, and then a
 * bounded number of the callers' requests. The nodes' readers and the timer thread take turns.
 * Callers only add to a queue and never wait for the lock, so no renewal waits behind a caller. The
 * one exception saves two thread hand-offs: a caller that is going to block anyway takes a turn
 * itself, if it is a platform thread and the loop is quiet.
 *
 * <p>If a step throws, the protocol's state cannot be trusted. No further step runs, and the {@link
 * Supervisor} starts afresh with another loop.
 */
public final class ProtocolLoop implements Environment, AutoCloseable {

  /** Looks after what outlives a loop. Both methods run on the timer thread, outside any step. */
  public interface Supervisor {
    /** Runs whenever the timer thread wakes. Returns true to be called again within 10 ms. */
    boolean tick();

    /** The loop has failed, and every request has been refused. */
    void recover();
  }

  /** Work that comes during a turn is mostly small, and cheaper to do than to hand over. */
  private static final int TURNS_IN_A_ROW = 2;

  final Yielding yieldingForGrants;
  final Yielding yieldingForReleases;

  private final LongSupplier clock;
  private final Turns turns = new Turns(this);
  private final TimerThread timerThread;
  private volatile @Nullable Throwable failure;
  private volatile boolean closed;

  /** {@code clock} gives {@link #nanos}. */
  public ProtocolLoop(LongSupplier clock, Supervisor supervisor) {
    this.clock = clock;
    this.timerThread = new TimerThread(this, turns, supervisor);
    AtomicInteger blocked = new AtomicInteger();
    LongSupplier realTime = System::nanoTime;
    Runnable yieldOnce = Thread::yield;
    this.yieldingForGrants = new Yielding(true, blocked, realTime, yieldOnce);
    this.yieldingForReleases = new Yielding(false, blocked, realTime, yieldOnce);
  }

  /** Starts the timer thread. */
  public void start() {
    timerThread.start();
  }

  /** Hands over a caller's request. It may take a turn itself only if the caller {@code blocks}. */
  public void submit(Request request, boolean blocks) {
    submitTo(turns.inbox, request, blocks);
  }

  /** Like {@link #submit}, but the request may pass those that came before it. */
  public void submitRelease(Request request, boolean blocks) {
    submitTo(turns.releases, request, blocks);
  }

  /** Like {@link #call}, for a step without a result. */
  public void run(Runnable step) {
    call(() -> {
      step.run();
      return true;
    });
  }

  /**
   * Runs a step for a caller, and blocks until it has run.
   *
   * @throws dev.redlock.RedlockException if the loop has failed or its threads have stopped
   */
  public <T> T call(Supplier<T> step) {
    return new AwaitedStep<>(this, step).await();
  }

  /** Waits for a future that the protocol completes, and fails as {@link #call} does. */
  public <T> T join(CompletableFuture<T> future) {
    return AwaitedStep.join(this, future);
  }

  /** Runs a step now, on one of the client's own threads. A failed loop drops it. */
  public void runFirst(Runnable step) {
    turns.take(step);
    work(TURNS_IN_A_ROW - 1);
  }

  /** Like {@link #runFirst}, but leaves the step to a thread that is taking a turn already. */
  public void offerFirst(Runnable step) {
    if (!turns.tryTake(step) && failure == null) {
      turns.addReply(step);
    }
    work(TURNS_IN_A_ROW - 1);
  }

  /** Runs {@code effect} on this thread once the turn is over. It must not block. */
  public void afterStep(Runnable effect) {
    turns.effects().addLast(effect);
  }

  /** Like {@link #afterStep}, but ahead of those effects, which may wake hundreds of threads. */
  public void afterStepFirst(Runnable effect) {
    turns.effects().addFirst(effect);
  }

  /** Stops the steps for good, because of {@code cause}. Any thread may call it. */
  public void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    wake();
  }

  /** Why the loop has failed, if it has. */
  public @Nullable Throwable failure() {
    return failure;
  }

  /** Makes the timer thread call {@link Supervisor#tick} soon. */
  public void wake() {
    timerThread.wake();
  }

  /** Whether more requests are queued than one turn takes. */
  public boolean hasBacklog() {
    return turns.hasBacklog();
  }

  /** Nanoseconds by which the timer thread is late now. */
  public long lateness() {
    return timerThread.lateness();
  }

  /** Ends the timer thread. From now on callers run their own steps, as no lease is left. */
  @Override
  public void close() {
    closed = true;
    wake();
  }

  @Override
  public long nanos() {
    return clock.getAsLong();
  }

  @Override
  public long wallMicros() {
    Instant now = Instant.now();
    return now.getEpochSecond() * 1_000_000 + now.getNano() / 1000;
  }

  /** Any thread may ask. */
  @Override
  public long stalledNanos() {
    return timerThread.stalledNanos();
  }

  @Override
  public Timer schedule(long at, Runnable action) {
    timerThread.wakeBy(at);
    return turns.timers.add(at, action);
  }

  @Override
  public void defer(Runnable task) {
    turns.defer(task);
  }

  @Override
  public void gather(Runnable task) {
    turns.gathering.add(task);
  }

  @Override
  public long random(long bound) {
    return ThreadLocalRandom.current().nextLong(bound);
  }

  boolean isClosed() {
    return closed;
  }

  long turns() {
    return turns.count();
  }

  void callerWoken() {
    turns.gathering.callerWoken();
  }

  void callerResumed() {
    if (turns.gathering.callerResumed()) {
      workAsCaller(true);
    }
  }

  private void submitTo(Inbox inbox, Request request, boolean blocks) {
    inbox.add(request);
    if (failure != null) {
      inbox.refuseArrivals();
    } else {
      workAsCaller(blocks);
    }
  }

  private void workAsCaller(boolean blocks) {
    if (!turns.hasWork() || turns.isTaken()) {
      return;
    }
    // Among many runnable threads, a caller that lost its processor would keep the lock for long.
    boolean quiet =
        !turns.gathering.isCrowded() && !turns.hasBacklog() && !timerThread.processorsAreScarce();
    work(blocks && quiet && Threads.mayRunSteps() ? TURNS_IN_A_ROW : 0);
  }

  /** Takes up to {@code limit} turns, and makes sure that some thread does the rest. */
  private void work(int limit) {
    for (int turn = 0; turns.hasWork() && !turns.isTaken(); turn++) {
      if ((turn >= limit && !closed) || !turns.tryTake(null)) {
        timerThread.wakeForWork();
        return;
      }
    }
  }
}
