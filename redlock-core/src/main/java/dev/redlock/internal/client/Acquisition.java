package dev.redlock.internal.client;

import dev.redlock.ConfigurationException;
import dev.redlock.Lease;
import dev.redlock.LockListener;
import dev.redlock.LockTimeoutException;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.RedlockException;
import dev.redlock.internal.Text;
import dev.redlock.internal.node.NodeLink;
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
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One call's way to a lease: it hands the protocol's outcome to a blocked thread or a future. */
final class Acquisition {

  private final Engine engine;
  private final LockSpec spec;
  private final Limits limits;
  private final long wait;
  private final long began;
  private int submissions;
  private String holder = "";

  // Written inside steps.
  private @Nullable Waiter waiter;
  private @Nullable DefaultLease lease;
  private boolean abandoned;

  /** {@code wait} is in nanoseconds. */
  Acquisition(Engine engine, LockSpec spec, Limits limits, long wait) {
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
    Consumer<Outcome> inStep =
        outcome -> {
          if (outcome instanceof Outcome.Acquired acquired) {
            lease = new DefaultLease(engine, acquired.hold());
          }
          wakeup.complete(outcome);
        };
    engine.loop.run(
        () -> {
          if (!abandoned) {
            waiter = engine.client.acquire(spec, limits, left, inStep);
          }
        });
    return wakeup;
  }

  private void abandon() {
    engine.loop.run(
        () -> {
          abandoned = true;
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
      return Optional.of(Objects.requireNonNull(lease));
    }
    if (outcome instanceof Outcome.Busy busy) {
      holder = busy.holder();
      Duration waited = Duration.ofNanos(waited());
      tell(listener -> listener.onBusy(spec.names(), spec.mode(), waited));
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
    throw new RedlockException("The " + Text.of(spec) + " was not acquired: the client is closed");
  }

  private QuorumUnavailableException unavailable(String why, List<Health> nodes) {
    QuorumUnavailableException failure =
        engine.unavailable("The " + Text.of(spec) + " was not acquired: " + why, nodes);
    Duration waited = Duration.ofNanos(waited());
    tell(listener -> listener.onUnavailable(spec.names(), spec.mode(), waited, failure));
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
