package dev.redlock.internal.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.redlock.DistributedLock;
import dev.redlock.LeaderElection;
import dev.redlock.LeaderListener;
import dev.redlock.Lease;
import dev.redlock.LossReason;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.runtime.Log;
import dev.redlock.internal.runtime.Threads;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Waits for a lock, leads while it holds it, and stands again. Each stage runs on a leader thread,
 * and can be repeated if it runs out of memory. Otherwise a full heap could leave the lock held
 * with no leader.
 */
final class DefaultLeaderElection implements LeaderElection {

  private enum Stage {
    BETWEEN_TERMS,
    CANDIDATE,
    LEADER
  }

  /** Keeps a listener that always throws from spinning, and gives the others their chance. */
  private static final long PAUSE_AFTER_FAILURE_MILLIS = 1000;

  private static final long CLOSE_GRACE = 1000 * Times.MILLI;

  private final Engine engine;
  private final DistributedLock lock;
  private final LeaderListener listener;
  private final Runnable advance = this::advance;
  private final Runnable resume = this::resume;
  private volatile @Nullable CompletableFuture<Lease> standing;
  private volatile @Nullable DefaultLease term;
  private volatile @Nullable Thread inListener;
  private volatile boolean closed;

  // These belong to advance().
  private Stage stage = Stage.BETWEEN_TERMS;
  private boolean failed;

  DefaultLeaderElection(Engine engine, DistributedLock lock, LeaderListener listener) {
    this.engine = engine;
    this.lock = lock;
    this.listener = listener;
  }

  /** Stands for the first time. */
  void start() {
    stand();
    awaitResult();
  }

  @Override
  public Optional<Lease> lease() {
    return Optional.<Lease>ofNullable(term).filter(Lease::isValid);
  }

  @Override
  public void close() {
    closed = true;
    CompletableFuture<Lease> election = standing;
    if (election != null) {
      election.cancel(false);
    }
    DefaultLease lease = term;
    if (lease != null) {
      lease.giveUp();
      // The term ends only once the listener has returned, so the listener must not wait for that.
      if (!Thread.currentThread().equals(inListener)) {
        engine.awaitUpTo(CLOSE_GRACE, () -> term == null);
      }
    }
  }

  private void resume() {
    while (true) {
      try {
        engine.leaders.execute(advance);
        return;
      } catch (OutOfMemoryError e) {
        Threads.pauseBriefly();
      }
    }
  }

  /** Goes on until it must wait for something, which then calls {@link #resume}. */
  private synchronized void advance() {
    boolean goesOn = true;
    while (goesOn) {
      try {
        goesOn =
            switch (stage) {
              case BETWEEN_TERMS -> standAgain();
              case CANDIDATE -> takeOffice();
              case LEADER -> stepDown();
            };
      } catch (OutOfMemoryError e) {
        Threads.pauseBriefly();
      }
    }
  }

  private boolean standAgain() {
    if (closed || engine.isClosed()) {
      return false;
    }
    if (failed) {
      CompletableFuture.delayedExecutor(PAUSE_AFTER_FAILURE_MILLIS, MILLISECONDS, Runnable::run)
          .execute(resume);
      failed = false;
      return false;
    }
    stand();
    return true;
  }

  private void stand() {
    CompletableFuture<Lease> election = lock.acquireAsync(ChronoUnit.FOREVER.getDuration());
    standing = election;
    stage = Stage.CANDIDATE;
    if (closed) {
      election.cancel(false);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The action cannot fail.
  private void awaitResult() {
    Objects.requireNonNull(standing).whenComplete((lease, failure) -> resume());
  }

  private boolean takeOffice() {
    CompletableFuture<Lease> election = Objects.requireNonNull(standing);
    if (!election.isDone()) {
      awaitResult();
      return false;
    }
    // It fails if the client has failed or is closed, or has too many calls waiting.
    failed = election.isCompletedExceptionally();
    stage = Stage.BETWEEN_TERMS;
    if (!failed) {
      DefaultLease lease = (DefaultLease) election.join();
      term = lease;
      if (closed) {
        leaveOffice(lease);
      } else {
        stage = Stage.LEADER;
        lead(lease);
      }
    }
    return true;
  }

  private void lead(DefaultLease lease) {
    failed = true;
    try {
      LossInterrupt interrupt = LossInterrupt.on(lease);
      try {
        inListener = Thread.currentThread();
        listener.onElected(lease);
        failed = false;
      } finally {
        inListener = null;
        interrupt.leave();
      }
    } catch (Throwable e) {
      Log.LOG.warn("The leader under {} threw, and steps down", lease, e);
    } finally {
      // A lost lease is released only once onLost has stopped the work.
      if (failed && lease.isValid()) {
        lease.release();
      }
    }
  }

  private boolean stepDown() {
    DefaultLease lease = Objects.requireNonNull(term);
    if (lease.isValid()) {
      lease.onEnd(resume);
      return false;
    }
    LossReason reason = lease.lossReason().orElse(null);
    try {
      if (reason != null) {
        inListener = Thread.currentThread();
        listener.onLost(lease, reason);
      }
    } catch (Throwable e) {
      Log.LOG.warn("The leader under {} threw while it was stopping", lease, e);
    } finally {
      inListener = null;
      // Only now, so that the next leader does not start while this one is still stopping.
      leaveOffice(lease);
    }
    return true;
  }

  private void leaveOffice(DefaultLease lease) {
    stage = Stage.BETWEEN_TERMS;
    lease.release();
    term = null;
  }
}
