package dev.redlock.internal.client;

import dev.redlock.ConfigurationException;
import dev.redlock.Lease;
import dev.redlock.LockActivity;
import dev.redlock.LockTimeoutException;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.RedlockException;
import dev.redlock.WaitObserver;
import dev.redlock.WaitObserver.Result;
import dev.redlock.internal.Text;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Outcome;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.runtime.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One call for a lease, as its caller sees it. It ends in a blocked thread or in a future. */
final class Acquisition {

  /** How often a call asks again after its wait, if each lease ended before the caller ran. */
  private static final int MAX_LATE_TRIES = 3;

  private static final int MAX_WAITING = Redlock.waiterLimit();

  final LockSpec spec;
  final Limits limits;
  final long outageLimit;
  final String thread = Threads.currentName();

  private final Engine engine;
  private final long wait;
  private final long began;

  /** Set while the call counts as waiting. */
  private final AtomicReference<@Nullable WaitObserver> observer = new AtomicReference<>();

  /** The try whose outcome nobody has taken yet. */
  private final AtomicReference<@Nullable PendingCall> pending = new AtomicReference<>();

  private @Nullable CompletableFuture<Lease> future;
  private int tries;
  private String holder = "";

  /** Times are in nanoseconds. */
  Acquisition(Engine engine, LockSpec spec, Limits limits, long wait, long outageLimit) {
    this.engine = engine;
    this.spec = spec;
    this.limits = limits;
    this.wait = wait;
    this.outageLimit = outageLimit;
    this.began = engine.nanos();
  }

  /** Returns empty if the lock stayed busy. */
  Optional<DefaultLease> await() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return block(true);
  }

  /** Like {@link #await}, but an interrupt only sets the flag, and the call keeps its place. */
  Optional<DefaultLease> awaitUninterruptibly() {
    try {
      return block(false);
    } catch (InterruptedException impossible) {
      throw new AssertionError(impossible);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The action cannot fail.
  CompletableFuture<Lease> async() {
    CompletableFuture<Lease> result = new CompletableFuture<>();
    future = result;
    result.whenComplete((lease, failure) -> leave(pending.getAndSet(null), Result.CANCELLED, null));
    try {
      begin();
      submit(false);
    } catch (Throwable e) {
      leave(pending.getAndSet(null), Result.FAILED, e);
      result.completeExceptionally(e);
    }
    return result;
  }

  LockTimeoutException timeout() {
    return new LockTimeoutException(
        "The "
            + Text.of(spec)
            + " stayed busy for "
            + Text.of(Duration.ofNanos(wait))
            + ": "
            + Text.holder(holder));
  }

  boolean waitsAtLeast(long nanos) {
    return wait >= nanos;
  }

  /** Time in the loop's queue counts. A call that waits stays one, so that it keeps its order. */
  long waitLeft() {
    return wait == 0 || wait == Times.FOREVER ? wait : Math.max(1, wait - waited());
  }

  LockActivity.Waiting describe() {
    return new LockActivity.Waiting(spec.names(), spec.mode(), thread, Duration.ofNanos(waited()));
  }

  /** Passes the outcome of {@code call} to the future. It runs on a callback thread. */
  void completeFuture(PendingCall call) {
    if (!pending.compareAndSet(call, null)) {
      return;
    }
    CompletableFuture<Lease> result = Objects.requireNonNull(future);
    try {
      if (cameTooLate(call)) {
        submit(false);
        if (result.isDone()) {
          leave(pending.getAndSet(null), Result.CANCELLED, null);
        }
      } else if (!result.complete(interpret(call).orElseThrow(this::timeout))) {
        call.withdraw();
      }
    } catch (Throwable e) {
      failFuture(result, call, e);
    }
  }

  private Optional<DefaultLease> block(boolean interruptible) throws InterruptedException {
    try {
      begin();
      PendingCall call;
      do {
        call = submit(true);
        if (!call.await(interruptible)) {
          leave(call, Result.CANCELLED, null);
          Thread.interrupted();
          throw new InterruptedException();
        }
      } while (cameTooLate(call));
      return interpret(call);
    } catch (Throwable e) {
      leave(pending.get(), Result.FAILED, e);
      throw e;
    }
  }

  private void failFuture(CompletableFuture<Lease> result, PendingCall call, Throwable cause) {
    // An error can also come from inside complete(), when the caller has its lease already.
    if (result.isDone() && !result.isCompletedExceptionally()) {
      return;
    }
    call.withdraw();
    while (!result.isDone()) {
      try {
        end(Result.FAILED, cause);
        result.completeExceptionally(cause);
      } catch (OutOfMemoryError e) {
        Threads.pauseBriefly();
      }
    }
  }

  private PendingCall submit(boolean blocks) {
    tries++;
    PendingCall call = new PendingCall(engine, this, blocks);
    pending.set(call);
    call.submit();
    return call;
  }

  /** A lease that ended while this thread stood still is no success, so the caller tries anew. */
  private boolean cameTooLate(PendingCall call) {
    DefaultLease granted = call.lease();
    if (granted == null || granted.deliver(waited())) {
      return false;
    }
    granted.discard();
    if (tries >= MAX_LATE_TRIES && waited() >= wait) {
      throw unavailable("each lease ended before this thread could take it", List.of());
    }
    return true;
  }

  private Optional<DefaultLease> interpret(PendingCall call) {
    Outcome outcome = call.outcome();
    DefaultLease lease = call.lease();
    if (lease != null) {
      end(Result.ACQUIRED, null);
      return Optional.of(lease);
    }
    if (outcome instanceof Outcome.Busy busy) {
      holder = busy.holder();
      engine.events.busy(spec, waited());
      end(Result.BUSY, null);
      return Optional.empty();
    }
    if (outcome instanceof Outcome.Unavailable unavailable) {
      throw unavailable(unavailable.why(), unavailable.nodes());
    }
    if (outcome instanceof Outcome.OtherCapacity other) {
      throw new ConfigurationException(
          "The "
              + Text.of(spec)
              + " is in use with "
              + other.permits()
              + " permits, not "
              + spec.capacity()
              + ". All clients must agree; change it while no permit is held.");
    }
    throw refused("the client is closed");
  }

  /** Without {@code nodes}, it shows what is known of them now. */
  private QuorumUnavailableException unavailable(String why, List<Health> nodes) {
    QuorumUnavailableException failure =
        engine.unavailable(notAcquired(why), nodes.isEmpty() ? engine.health() : nodes);
    engine.events.unavailable(spec, waited(), failure);
    end(Result.UNAVAILABLE, failure);
    return failure;
  }

  private RedlockException refused(String why) {
    return new RedlockException(notAcquired(why));
  }

  private String notAcquired(String why) {
    return "The " + Text.of(spec) + " was not acquired: " + why;
  }

  private void begin() {
    int waiting = engine.waiting.incrementAndGet();
    observer.set(WaitObserver.NONE);
    if (engine.events.hasListeners()) {
      observer.set(engine.events.waitStarted(spec));
    }
    if (engine.isClosed()) {
      throw refused("the client is closed");
    }
    if (waiting > MAX_WAITING) {
      throw refused(
          MAX_WAITING
              + " calls of this client are waiting already, which is its limit. Make fewer calls"
              + " at once, or let them wait for less time.");
    }
  }

  private void leave(@Nullable PendingCall call, Result result, @Nullable Throwable failure) {
    if (call != null) {
      call.withdraw();
    }
    end(result, failure);
  }

  private void end(Result result, @Nullable Throwable failure) {
    WaitObserver told = observer.getAndSet(null);
    if (told != null) {
      engine.waiting.decrementAndGet();
      told.onWaitEnded(result, failure);
    }
  }

  private long waited() {
    return engine.nanos() - began;
  }
}
