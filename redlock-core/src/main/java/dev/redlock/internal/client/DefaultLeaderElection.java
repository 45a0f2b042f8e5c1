package dev.redlock.internal.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.redlock.DistributedLock;
import dev.redlock.LeaderElection;
import dev.redlock.LeaderListener;
import dev.redlock.Lease;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.runtime.Log;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Waits for a lock, leads while it holds it, and stands again. */
final class DefaultLeaderElection implements LeaderElection {

  /** Keeps a listener that always throws from spinning, and gives the others their chance. */
  private static final long PAUSE_AFTER_FAILURE = 1000 * Times.MILLI;

  private static final long CLOSE_GRACE = 1000 * Times.MILLI;

  private final Engine engine;
  private final DistributedLock lock;
  private final LeaderListener listener;
  private volatile @Nullable CompletableFuture<Lease> standing;
  private volatile @Nullable DefaultLease term;
  private volatile @Nullable Thread inListener;
  private volatile boolean closed;

  DefaultLeaderElection(Engine engine, DistributedLock lock, LeaderListener listener) {
    this.engine = engine;
    this.lock = lock;
    this.listener = listener;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The action handles every failure.
  void stand() {
    if (closed || engine.isClosed()) {
      return;
    }
    CompletableFuture<Lease> election = lock.acquireAsync(ChronoUnit.FOREVER.getDuration());
    standing = election;
    election.whenCompleteAsync(
        (lease, failure) -> {
          if (failure == null) {
            lead((DefaultLease) lease);
          } else {
            standAgain(true); // The client has failed, or has too many calls waiting.
          }
        },
        engine.leaders);
    if (closed) {
      election.cancel(false);
    }
  }

  private void lead(DefaultLease lease) {
    term = lease;
    if (closed) {
      lease.release();
      term = null;
      return;
    }
    boolean failed = true;
    LossInterrupt interrupt = LossInterrupt.on(lease);
    try {
      tell(() -> listener.onElected(lease));
      failed = false;
    } catch (RuntimeException | Error e) {
      // An Error too, which would vanish into a future that nobody reads.
      Log.LOG.warn("The leader under {} threw, and steps down", lease, e);
    } finally {
      interrupt.leave();
      // A lost lease is released only once onLost has stopped the work.
      if (failed && lease.isValid()) {
        lease.release();
      }
      boolean pause = failed;
      lease.onEnd(() -> engine.leaders.execute(() -> stepDown(lease, pause)));
    }
  }

  private void stepDown(DefaultLease lease, boolean pause) {
    try {
      lease.lossReason().ifPresent(reason -> tell(() -> listener.onLost(lease, reason)));
    } finally {
      // Only now, so that the next leader does not start while this one is still stopping.
      lease.release();
      term = null;
      standAgain(pause);
    }
  }

  private void standAgain(boolean pause) {
    if (!pause) {
      stand();
    } else if (!closed && !engine.isClosed()) {
      CompletableFuture.delayedExecutor(PAUSE_AFTER_FAILURE, NANOSECONDS, engine.leaders)
          .execute(this::stand);
    }
  }

  private void tell(Runnable call) {
    inListener = Thread.currentThread();
    try {
      call.run();
    } finally {
      inListener = null;
    }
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
}
