package dev.redlock.internal.client;

import dev.redlock.ConfigurationException;
import dev.redlock.Lease;
import dev.redlock.LockActivity;
import dev.redlock.LockListener;
import dev.redlock.LockTimeoutException;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.RedlockException;
import dev.redlock.WaitObserver;
import dev.redlock.internal.Text;
import dev.redlock.internal.node.NodeLink;
import dev.redlock.internal.protocol.Environment;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Outcome;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.protocol.Waiter;
import dev.redlock.internal.runtime.Wakeup;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One call's way to a lease: it hands the protocol's outcome to a blocked thread or a future. */
final class Acquisition extends OpenCall {

  private final Engine engine;
  private final LockSpec spec;
  private final Limits limits;
  private final long wait;
  private final long began;
  private final long outageLimit;
  private final String thread = Thread.currentThread().getName();
  private final AtomicReference<@Nullable WaitObserver> observer = new AtomicReference<>();
  private int submissions;
  private String holder = "";

  // Written inside steps.
  private @Nullable Waiter waiter;
  private @Nullable DefaultLease lease;
  private boolean abandoned;
  private Consumer<Outcome> inStep = outcome -> {};
  private Environment.@Nullable Timer outageTimer;

  /** {@code wait} is in nanoseconds. */
  Acquisition(Engine engine, LockSpec spec, Limits limits, long wait, long outageLimit) {
    this.outageLimit = outageLimit;
    this.engine = engine;
    this.spec = spec;
    this.limits = limits;
    this.wait = wait;
    this.began = engine.loop.nanos();
  }

  /** Empty where the lock stayed busy. */
  Optional<DefaultLease> await() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    try {
      begin();
      Outcome outcome;
      do {
        Wakeup<Outcome> wakeup = submit(true);
        try {
          outcome = wakeup.future().get();
        } finally {
          wakeup.resumed();
        }
      } while (cameTooLate(outcome));
      return interpret(outcome);
    } catch (InterruptedException e) {
      abandon();
      throw e;
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Like {@link #await}, keeping its place in the queue, and the flag, through an interrupt. */
  Optional<DefaultLease> awaitUninterruptibly() {
    begin();
    Outcome outcome;
    do {
      Wakeup<Outcome> wakeup = submit(true);
      outcome = wakeup.future().join();
      wakeup.resumed();
    } while (cameTooLate(outcome));
    return interpret(outcome);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The action cannot fail.
  CompletableFuture<Lease> async() {
    CompletableFuture<Lease> future = new CompletableFuture<>();
    future.whenComplete(
        (result, failure) -> {
          if (!(result instanceof DefaultLease)) {
            abandon();
          }
        });
    begin();
    completeLater(future);
    return future;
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

  @SuppressWarnings("FutureReturnValueIgnored") // The action handles its own failure.
  private void completeLater(CompletableFuture<Lease> future) {
    submit(false)
        .future()
        .thenAccept(
            outcome -> {
              try {
                engine.continuations.execute(() -> complete(future, outcome));
              } catch (OutOfMemoryError noThread) {
                future.completeExceptionally(noThread);
              }
            });
  }

  private void complete(CompletableFuture<Lease> future, Outcome outcome) {
    try {
      if (cameTooLate(outcome)) {
        completeLater(future);
      } else if (!future.complete(interpret(outcome).orElseThrow(this::timeout))) {
        abandon();
      }
    } catch (RuntimeException e) {
      future.completeExceptionally(e);
    }
  }

  private Wakeup<Outcome> submit(boolean blocks) {
    Wakeup<Outcome> wakeup = new Wakeup<>(engine.loop, blocks);
    long left = submissions++ == 0 || wait == Times.FOREVER ? wait : Math.max(0, wait - waited());
    Consumer<Outcome> then =
        outcome -> {
          stopWaiting();
          if (outcome instanceof Outcome.Acquired acquired) {
            lease = new DefaultLease(engine, acquired.hold(), thread);
          }
          wakeup.complete(outcome);
        };
    engine.loop.run(
        () -> {
          if (!abandoned) {
            inStep = then;
            engine.calls.add(this);
            waiter = engine.client.acquire(spec, limits, left, then);
            watchOutage();
          }
        });
    return wakeup;
  }

  LockActivity.Waiting describe() {
    return new LockActivity.Waiting(spec.names(), spec.mode(), thread, Duration.ofNanos(waited()));
  }

  /** Plans to give up if the present outage lasts. Call it inside a step. */
  void watchOutage() {
    long at = engine.outage.reaches(outageLimit);
    if (listed && at != Times.FOREVER) {
      if (outageTimer != null) {
        outageTimer.cancel();
      }
      outageTimer = engine.loop.schedule(at, this::giveUpInOutage);
    }
  }

  private void giveUpInOutage() {
    if (engine.loop.nanos() >= engine.outage.reaches(outageLimit)
        && waiter != null
        && waiter.cancel()) {
      inStep.accept(
          new Outcome.Unavailable(
              "no quorum has been reachable for " + Text.of(Duration.ofNanos(outageLimit)),
              engine.links.stream().map(NodeLink::health).toList()));
    }
  }

  private void stopWaiting() {
    engine.calls.remove(this);
    if (outageTimer != null) {
      outageTimer.cancel();
    }
  }

  private void begin() {
    observer.set(engine.events.waitStarted(spec));
    engine.waiting.incrementAndGet();
  }

  private void end(WaitObserver.Result result, @Nullable Throwable failure) {
    WaitObserver told = observer.getAndSet(null);
    if (told != null) {
      engine.waiting.decrementAndGet();
      told.onWaitEnded(result, failure);
    }
  }

  private RedlockException failed(RedlockException failure) {
    end(WaitObserver.Result.FAILED, failure);
    return failure;
  }

  private void abandon() {
    end(WaitObserver.Result.CANCELLED, null);
    engine.loop.run(
        () -> {
          abandoned = true;
          stopWaiting();
          if (waiter != null) {
            waiter.cancel();
          }
          if (lease != null) {
            lease.discard();
          }
        });
  }

  /** A lease that ended while this thread stood still is no success, so the caller tries anew. */
  private boolean cameTooLate(Outcome outcome) {
    DefaultLease granted = lease;
    if (!(outcome instanceof Outcome.Acquired) || granted == null || granted.deliver(waited())) {
      return false;
    }
    engine.loop.run(granted::discard);
    if (submissions > 2 && waited() >= wait) {
      throw unavailable(
          "each lease ended before this thread could take it",
          engine.links.stream().map(NodeLink::health).toList());
    }
    return true;
  }

  private Optional<DefaultLease> interpret(Outcome outcome) {
    if (outcome instanceof Outcome.Acquired) {
      end(WaitObserver.Result.ACQUIRED, null);
      return Optional.of(Objects.requireNonNull(lease));
    }
    if (outcome instanceof Outcome.Busy busy) {
      holder = busy.holder();
      Duration waited = Duration.ofNanos(waited());
      tell(listener -> listener.onBusy(spec.names(), spec.mode(), waited));
      end(WaitObserver.Result.BUSY, null);
      return Optional.empty();
    }
    if (outcome instanceof Outcome.Unavailable unavailable) {
      throw unavailable(unavailable.why(), unavailable.nodes());
    }
    if (outcome instanceof Outcome.OtherCapacity other) {
      throw failed(
          new ConfigurationException(
              "The "
                  + Text.of(spec)
                  + " is in use with "
                  + other.permits()
                  + " permits, not "
                  + spec.capacity()
                  + ". All clients must agree; change it while no permit is held."));
    }
    throw failed(
        new RedlockException("The " + Text.of(spec) + " was not acquired: the client is closed"));
  }

  private QuorumUnavailableException unavailable(String why, List<Health> nodes) {
    QuorumUnavailableException failure =
        engine.unavailable("The " + Text.of(spec) + " was not acquired: " + why, nodes);
    Duration waited = Duration.ofNanos(waited());
    tell(listener -> listener.onUnavailable(spec.names(), spec.mode(), waited, failure));
    end(WaitObserver.Result.UNAVAILABLE, failure);
    return failure;
  }

  private void tell(Consumer<LockListener> event) {
    if (engine.events.hasListeners()) {
      engine.loop.run(() -> engine.events.tell(event));
    }
  }

  private long waited() {
    return engine.loop.nanos() - began;
  }
}
