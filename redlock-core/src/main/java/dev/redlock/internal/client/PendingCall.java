package dev.redlock.internal.client;

import dev.redlock.internal.Text;
import dev.redlock.internal.protocol.Environment;
import dev.redlock.internal.protocol.Outcome;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.protocol.Waiter;
import dev.redlock.internal.runtime.ProtocolLoop;
import dev.redlock.internal.runtime.Signal;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The protocol's side of an {@link Acquisition}: it joins the queue in a step, and passes the
 * outcome to the caller. If the caller has left by then, it releases what was granted.
 */
final class PendingCall extends OpenCall implements Consumer<Outcome> {

  // Made in advance, as there may be no memory when they are needed. They list no nodes.
  private static final Outcome CLIENT_FAILED =
      new Outcome.Unavailable("the client failed and is starting afresh", List.of());
  private static final Outcome NO_ANSWER =
      new Outcome.Unavailable("the client's own threads are not running", List.of());

  private static final Outcome NO_TURN =
      new Outcome.Unavailable("too many calls of this client were ahead of it", List.of());

  /** A call that does not wait still needs time for its one attempt, even on a busy host. */
  private static final long LEAST_WAIT = 2000 * Times.MILLI;

  private static final AtomicReferenceFieldUpdater<PendingCall, @Nullable Outcome> OUTCOME =
      AtomicReferenceFieldUpdater.newUpdater(PendingCall.class, Outcome.class, "outcome");

  final Acquisition acquisition;
  private final Engine engine;
  private final ProtocolLoop loop;

  /** Wakes a blocked caller. An asynchronous call has none. */
  private final @Nullable Signal answered;

  private volatile @Nullable Outcome outcome;
  private volatile @Nullable DefaultLease lease;
  private volatile boolean started;
  private volatile boolean withdrawn;

  // These belong to the steps.
  private @Nullable Waiter waiter;
  private Environment.@Nullable Timer outageTimer;

  PendingCall(Engine engine, Acquisition acquisition, boolean blocks) {
    this.engine = engine;
    this.loop = engine.loop;
    this.acquisition = acquisition;
    this.answered = blocks ? Signal.ofGrant(loop) : null;
  }

  void submit() {
    loop.submit(this, answered != null);
  }

  /** Blocks until there is an outcome. Returns false if an interrupt came first. */
  boolean await(boolean interruptible) {
    long left = acquisition.waitsAtLeast(1) ? acquisition.waitLeft() : LEAST_WAIT;
    Signal signal = Objects.requireNonNull(answered);
    if (signal.await(left, interruptible)) {
      return true;
    }
    // Behind a flood of calls, the protocol has not yet seen this one or its deadline. As in the
    // protocol, only a wait that is too short for one attempt gets that attempt in any case.
    boolean tooLate = !started && loop.hasBacklog() && acquisition.waitsAtLeast(engine.nodeTimeout);
    if (!tooLate && signal.awaitWhileLoopWorks(0, interruptible)) {
      return true;
    }
    if (interruptible && Thread.currentThread().isInterrupted()) {
      return false;
    }
    if (OUTCOME.compareAndSet(this, null, tooLate ? NO_TURN : NO_ANSWER)) {
      withdrawn = true;
      loop.submit(this, false);
    }
    return true;
  }

  Outcome outcome() {
    return Objects.requireNonNull(outcome);
  }

  /** The lease, if the outcome is one. */
  @Nullable DefaultLease lease() {
    return outcome instanceof Outcome.Acquired ? lease : null;
  }

  /** Leaves nothing held or queued. Any thread may call it, and it allocates nothing. */
  void withdraw() {
    withdrawn = true;
    if (outcome == null) {
      loop.submit(this, false);
    }
    // The step sets the lease and then reads the flag, so one of the two sees the other.
    DefaultLease granted = lease;
    if (granted != null) {
      granted.discard();
    }
  }

  @Override
  protected void run() {
    if (withdrawn) {
      if (listed && waiter != null) {
        waiter.cancel();
      }
      stopWaiting();
    } else {
      started = true;
      engine.calls.add(this);
      waiter =
          engine.client.acquire(acquisition.spec, acquisition.limits, acquisition.waitLeft(), this);
      watchOutage();
    }
  }

  /** The protocol's outcome, inside a step. */
  @Override
  public void accept(Outcome result) {
    DefaultLease granted = null;
    if (result instanceof Outcome.Acquired acquired) {
      granted = new DefaultLease(engine, loop, acquired.hold(), acquisition.thread);
      lease = granted;
    }
    if (!OUTCOME.compareAndSet(this, null, result) || withdrawn) {
      if (granted != null) {
        granted.discard();
      }
    } else if (answered != null) {
      answered.setInStep();
    } else {
      engine.continuations.add(() -> acquisition.completeFuture(this));
      loop.afterStep(engine.continuations.wake);
    }
    // Last, so that the caller is still told if anything above runs out of memory.
    stopWaiting();
  }

  @Override
  protected void refuse() {
    OUTCOME.compareAndSet(this, null, CLIENT_FAILED);
    if (answered != null) {
      answered.set();
    } else if (!withdrawn) {
      engine.continuations.execute(() -> acquisition.completeFuture(this));
    }
  }

  /** Plans to give up if the present outage lasts. Call it inside a step. */
  void watchOutage() {
    long at = engine.outage.reaches(acquisition.outageLimit);
    if (listed && at != Times.FOREVER) {
      cancelOutageTimer();
      outageTimer = loop.schedule(at, this::giveUpInOutage);
    }
  }

  private void giveUpInOutage() {
    long limit = acquisition.outageLimit;
    if (loop.nanos() >= engine.outage.reaches(limit) && waiter != null && waiter.cancel()) {
      String why = "no quorum has been reachable for " + Text.of(Duration.ofNanos(limit));
      accept(new Outcome.Unavailable(why, engine.health()));
    }
  }

  private void stopWaiting() {
    cancelOutageTimer();
    engine.calls.remove(this);
  }

  private void cancelOutageTimer() {
    if (outageTimer != null) {
      outageTimer.cancel();
    }
  }
}
