package dev.redlock.internal.client;

import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LockActivity;
import dev.redlock.LockMode;
import dev.redlock.LossReason;
import dev.redlock.RedlockException;
import dev.redlock.internal.Text;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Hold;
import dev.redlock.internal.protocol.Holder;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.runtime.ProtocolLoop;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Hold} for any thread to use. Only {@link #release}, {@link #close}, {@link #detach} and
 * {@link #changeHoldLimits} block.
 */
final class DefaultLease implements Lease {

  private final Engine engine;
  private final ProtocolLoop loop;
  private final Hold hold;
  private final HeldCall call;
  private final String thread;
  private final long acquiredAt;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile @Nullable CompletionStage<LossReason> lost;
  private volatile @Nullable String handle;
  private @Nullable Thread owner;
  private boolean ownerSawEnd;

  /** Call it inside the step that acquired {@code hold}. */
  DefaultLease(Engine engine, ProtocolLoop loop, Hold hold, String thread) {
    this.engine = engine;
    this.loop = loop;
    this.hold = hold;
    this.thread = thread;
    this.acquiredAt = loop.nanos();
    this.call = new HeldCall(engine, loop, hold, this);
    hold.observe(call);
    engine.calls.add(call);
  }

  /** The caller is about to get the lease. Returns false if it has ended on the way. */
  boolean deliver(long waitedNanos) {
    if (!isValid()) {
      return false;
    }
    call.events.acquired(waitedNanos);
    call.announce();
    return true;
  }

  /** Releases a lease that the caller will never use, without its "hold at least". */
  void discard() {
    call.discard();
  }

  /** Ends the lease as lost, from the holder's side. */
  void giveUp() {
    call.lose(LossReason.CLOSED);
  }

  /** Runs {@code action}, which must be quick, on the interrupt thread if the lease is lost. */
  void onLoss(Runnable action) {
    call.end.then(engine.interrupts, action, true);
  }

  /** Runs {@code action} on a loss thread once the lease has ended, either way. */
  void onEnd(Runnable action) {
    call.end.then(engine.losses, action, false);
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
    boolean valid = remainingNanos() > 0;
    if (!valid && Thread.currentThread().equals(owner)) {
      ownerSawEnd = true;
    }
    return valid;
  }

  /** Names the thread that has locked this lease through a {@code JavaLock}. */
  void ownedBy(Thread thread) {
    owner = thread;
  }

  /** Whether that thread has found the lease invalid. Only that thread may ask. */
  boolean ownerSawEnd() {
    return ownerSawEnd;
  }

  boolean hasFixedTerm() {
    return hold.hasFixedTerm();
  }

  @Override
  public Duration remaining() {
    return Duration.ofNanos(remainingNanos());
  }

  @Override
  public CompletionStage<LossReason> whenLost() {
    // Kept, so that a caller who asks in a loop does not add an action each time.
    CompletionStage<LossReason> stage = lost;
    if (stage == null) {
      CompletableFuture<LossReason> future = new CompletableFuture<>();
      LossReason reason = loss();
      if (reason != null) {
        future.complete(reason);
      } else {
        call.end.then(engine.losses, () -> future.complete(Objects.requireNonNull(loss())), true);
      }
      stage = future.minimalCompletionStage();
      lost = stage;
    }
    return stage;
  }

  @Override
  public Optional<LossReason> lossReason() {
    return Optional.ofNullable(loss());
  }

  @Override
  public boolean changeHoldLimits(Duration atLeast, Duration atMost) {
    Limits limits =
        Arguments.limits(
            Arguments.atLeast(atLeast, Duration.ZERO),
            Arguments.atMost(atMost),
            hold.hasFixedTerm());
    CompletableFuture<List<Health>> failure = new CompletableFuture<>();
    whileValid(() -> {
      loop.run(() -> hold.changeLimits(limits, failure::complete));
      loop.join(failure);
    });
    List<Health> causes = failure.getNow(List.of());
    if (!causes.isEmpty()) {
      throw engine.unavailable("Too few nodes recorded the new limits of " + this, causes);
    }
    return isValid();
  }

  @Override
  public boolean release() {
    call.release(true);
    call.awaitFreed();
    return call.end.loss() == null;
  }

  @Override
  public CompletionStage<Boolean> releaseAsync() {
    call.release(false);
    return call.whenFreed();
  }

  @Override
  public String detach() {
    if (!hold.hasFixedTerm()) {
      return Lease.super.detach();
    }
    whileValid(() -> loop.run(this::detachInStep));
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

  @Override
  public String toString() {
    return "Lease " + token() + " on " + Text.of(hold.holder().spec());
  }

  LockActivity.Held describe() {
    return new LockActivity.Held(names(), mode(), token(), thread, held(), remaining());
  }

  Duration held() {
    return Duration.ofNanos(loop.nanos() - acquiredAt);
  }

  void throwIfLost() {
    LossReason reason = loss();
    if (reason != null) {
      throw new LeaseLostException(this, reason);
    }
  }

  private long remainingNanos() {
    return call.end.hasCome() ? 0 : hold.remaining();
  }

  private @Nullable LossReason loss() {
    call.noticeExpiry();
    return call.end.loss();
  }

  private void detachInStep() {
    long keepMillis = TimeUnit.NANOSECONDS.toMillis(hold.atLeastLeft());
    String text =
        new Handle(hold.holder(), keepMillis == 0 ? 0 : System.currentTimeMillis() + keepMillis)
            .toText();
    if (call.detach()) {
      handle = text;
    }
  }

  /** Makes a call to the loop, unless the lease has ended. A failure of the loop ends the lease. */
  private void whileValid(Runnable blockingCall) {
    try {
      if (isValid()) {
        blockingCall.run();
      }
    } catch (RedlockException e) {
      if (loop.failure() == null) {
        throw e;
      }
      call.lose(LossReason.CLIENT_FAILED);
    }
  }
}
