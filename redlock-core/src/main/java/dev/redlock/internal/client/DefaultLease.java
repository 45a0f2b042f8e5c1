package dev.redlock.internal.client;

import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LockActivity;
import dev.redlock.LockMode;
import dev.redlock.LossReason;
import dev.redlock.internal.Text;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Hold;
import dev.redlock.internal.protocol.Holder;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.runtime.Callbacks;
import dev.redlock.internal.runtime.Wakeup;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A {@link Hold} for any thread to use. Fields that are not volatile belong to the steps. */
final class DefaultLease extends OpenCall implements Lease, Hold.Observer {

  private final Engine engine;
  private final Hold hold;
  private final String thread;
  private final long acquiredAt;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile boolean delivered;
  private volatile @Nullable LossReason loss;
  private volatile @Nullable String handle;
  private boolean warned;

  // Made on demand, as most leases need none and there may be 100,000 of them.
  private @Nullable CompletableFuture<LossReason> lost;
  private @Nullable CompletionStage<LossReason> lostView;
  private @Nullable Runnable onLoss;
  private @Nullable Runnable onEnd;

  /** Set by the first release; completes once the nodes have let go. */
  private @Nullable Wakeup<Boolean> released;

  /** Call it inside the step that acquired {@code hold}. */
  DefaultLease(Engine engine, Hold hold, String thread) {
    this.thread = thread;
    engine.calls.add(this);
    this.engine = engine;
    this.hold = hold;
    this.acquiredAt = engine.loop.nanos();
    hold.observe(this);
  }

  /** The caller is about to get the lease. False where it has ended on the way. */
  boolean deliver(long waitedNanos) {
    if (!engine.events.hasListeners()) {
      delivered = isValid();
      return delivered;
    }
    return engine.loop.call(
        () -> {
          delivered = isValid();
          if (delivered) {
            Duration waited = Duration.ofNanos(waitedNanos);
            engine.events.tell(listener -> listener.onAcquired(this, waited));
          }
          return delivered;
        });
  }

  /** The caller will never see the lease. Call it inside a step. */
  void discard() {
    hold.forgoAtLeast();
    beginRelease(false);
  }

  /** Ends the lease as lost, from the holder's side. */
  void giveUp() {
    engine.loop.run(() -> hold.lose(LossReason.CLOSED));
  }

  /** Runs {@code action}, which must be quick, on the interrupt thread if the lease is lost. */
  void onLoss(Runnable action) {
    engine.loop.run(
        () -> {
          onLoss = action;
          if (loss != null) {
            runOn(engine.interrupts, action);
          }
        });
  }

  /** Runs {@code action} on a loss thread once the lease has ended, either way. */
  void onEnd(Runnable action) {
    engine.loop.run(
        () -> {
          onEnd = action;
          if (loss != null || released != null) {
            runOn(engine.losses, action);
          }
        });
  }

  @Override
  public long token() {
    return hold.token();
  }

  @Override
  public List<String> names() {
    return hold.holder().spec().names();
  }

  @Override
  public LockMode mode() {
    return hold.holder().spec().mode();
  }

  @Override
  public OptionalInt slot() {
    int slot = hold.holder().slot();
    return slot == Holder.NO_SLOT ? OptionalInt.empty() : OptionalInt.of(slot);
  }

  @Override
  public OptionalInt permits() {
    return mode() == LockMode.PERMIT
        ? OptionalInt.of(hold.holder().spec().capacity())
        : OptionalInt.empty();
  }

  @Override
  public boolean isValid() {
    return hold.remaining() > 0;
  }

  @Override
  public Duration remaining() {
    return Duration.ofNanos(hold.remaining());
  }

  @Override
  public CompletionStage<LossReason> whenLost() {
    return engine.loop.call(
        () -> {
          if (lostView == null) {
            lost =
                loss == null ? new CompletableFuture<>() : CompletableFuture.completedFuture(loss);
            lostView = lost.minimalCompletionStage();
          }
          return lostView;
        });
  }

  @Override
  public Optional<LossReason> lossReason() {
    if (loss == null && !isValid()) {
      engine.loop.run(hold::noticeExpiry);
    }
    return Optional.ofNullable(loss);
  }

  @Override
  public boolean changeHoldLimits(Duration atLeast, Duration atMost) {
    Limits limits =
        Arguments.limits(
            Arguments.atLeast(atLeast, Duration.ZERO),
            Arguments.atMost(atMost),
            hold.hasFixedTerm());
    CompletableFuture<List<Health>> failure = new CompletableFuture<>();
    engine.loop.run(
        () ->
            hold.changeLimits(
                limits, causes -> engine.loop.afterStep(() -> failure.complete(causes))));
    if (!failure.join().isEmpty()) {
      throw engine.unavailable("Too few nodes recorded the new limits of " + this, failure.join());
    }
    return isValid();
  }

  @Override
  public boolean release() {
    Wakeup<Boolean> done = engine.loop.call(() -> beginRelease(true));
    await(done.future());
    done.resumed();
    return loss == null;
  }

  @Override
  public CompletionStage<Boolean> releaseAsync() {
    return engine
        .loop
        .call(() -> beginRelease(false))
        .future()
        .thenApplyAsync(valid -> valid, engine.continuations);
  }

  @Override
  public String detach() {
    if (!hold.hasFixedTerm()) {
      return Lease.super.detach();
    }
    engine.loop.run(this::beginDetach);
    throwIfLost();
    String detached = handle;
    if (detached == null) {
      throw new IllegalStateException(this + " was released, so it cannot be detached");
    }
    return detached;
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true) && !release()) {
      throwIfLost();
    }
  }

  LockActivity.Held describe() {
    return new LockActivity.Held(names(), mode(), token(), thread, held(), remaining());
  }

  void throwIfLost() {
    LossReason reason = lossReason().orElse(null);
    if (reason != null) {
      throw new LeaseLostException(this, reason);
    }
  }

  @Override
  public void renewalFailed(List<Health> nodes) {
    if (!warned || engine.events.hasListeners()) {
      Duration left = remaining();
      engine.events.renewalFailed(
          this,
          () ->
              engine.unavailable(
                  "A renewal of " + this + " failed, with " + Text.of(left) + " left", nodes),
          !warned);
    }
    warned = true;
  }

  @Override
  public void lost(LossReason reason) {
    loss = reason;
    engine.calls.remove(this);
    runOn(engine.interrupts, onLoss);
    runOn(engine.losses, onEnd);
    CompletableFuture<LossReason> future = lost;
    if (future != null) {
      runOn(engine.losses, () -> future.complete(reason));
    }
    if (delivered) {
      engine.events.lost(this, reason, held());
    }
  }

  @Override
  public String toString() {
    return "Lease " + token() + " on " + Text.of(hold.holder().spec());
  }

  private Wakeup<Boolean> beginRelease(boolean blocks) {
    if (released != null) {
      return released;
    }
    Wakeup<Boolean> done = new Wakeup<>(engine.loop, blocks);
    released = done;
    if (hold.release(() -> done.complete(loss == null))) {
      endedWhileValid();
    }
    return done;
  }

  private void endedWhileValid() {
    engine.calls.remove(this);
    runOn(engine.losses, onEnd);
    if (delivered && engine.events.hasListeners()) {
      Duration held = held();
      engine.events.tell(listener -> listener.onReleased(this, held));
    }
  }

  private void beginDetach() {
    if (released == null && hold.detach()) {
      long keepMillis = TimeUnit.NANOSECONDS.toMillis(hold.atLeastLeft());
      handle =
          new Handle(hold.holder(), keepMillis == 0 ? 0 : System.currentTimeMillis() + keepMillis)
              .toText();
      released = new Wakeup<>(engine.loop, false);
      released.complete(true);
      endedWhileValid();
    }
  }

  private void runOn(Callbacks threads, @Nullable Runnable action) {
    if (action != null) {
      engine.loop.afterStep(() -> threads.execute(action));
    }
  }

  private Duration held() {
    return Duration.ofNanos(engine.loop.nanos() - acquiredAt);
  }

  private void await(CompletableFuture<Boolean> done) {
    long deadline = engine.loop.nanos() + engine.settings.nodeTimeout().toNanos();
    boolean interrupted = false;
    while (true) {
      try {
        done.get(deadline - engine.loop.nanos(), TimeUnit.NANOSECONDS);
        break;
      } catch (InterruptedException e) {
        interrupted = true;
      } catch (ExecutionException | TimeoutException e) {
        break; // The release stays queued, and the keys expire in any case.
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
