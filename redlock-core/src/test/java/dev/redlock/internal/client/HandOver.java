package dev.redlock.internal.client;

import static dev.redlock.Deployment.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.Lease;
import dev.redlock.LockListener;
import dev.redlock.LockMode;
import dev.redlock.LossReason;
import dev.redlock.Redlock;
import dev.redlock.WaitObserver;
import dev.redlock.WaitObserver.Result;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.runtime.Signal;
import dev.redlock.testkit.Link;
import dev.redlock.testkit.Links;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * A client on a real node, in which nothing happens unless the test says so. It has no timer
 * thread, its node's replies are held back, its clock can jump, and its caller stops on waking.
 */
final class HandOver implements LockListener, AutoCloseable {
  static final Duration LEASE = Duration.ofSeconds(4);
  private static final Duration WAIT = LEASE.dividedBy(2);

  enum Event {
    /** The earlier holder calls releaseAsync. */
    RELEASE,
    /** The loop takes a turn. */
    TURN,
    /** The node's replies arrive. */
    REPLY,
    /** The caller's wait runs out. */
    TIMEOUT,
    /** The caller is interrupted, or its future is cancelled. */
    LEAVE,
    /** From now on the caller gets a processor. */
    RESUME,
    /** The process stands still for longer than a lease. */
    PAUSE
  }

  private final Deployment deployment;
  private final boolean blocks;
  private final Links links;
  private final Link link;
  private final Engine engine;
  private final long origin = System.nanoTime();
  private final AtomicInteger leasesToldOf = new AtomicInteger();
  private final List<Result> results = new CopyOnWriteArrayList<>();
  private final AtomicLong jumped = new AtomicLong();
  private volatile CompletableFuture<Void> processor = CompletableFuture.completedFuture(null);
  private volatile Thread caller;
  private volatile boolean callerStopped;
  private CompletableFuture<Lease> answer;
  private int played;

  HandOver(Deployment deployment, boolean blocks) {
    this.deployment = deployment;
    this.blocks = blocks;
    links = deployment.nodes().newLinks();
    link = links.link(0);
    try (Redlock model = deployment.client(deployment.builder(links).listener(this))) {
      engine = new Engine(((DefaultRedlock) model).engine.settings, this::clock);
    }
    engine.connect();
    turnUntil(() -> engine.links.get(0).health().votes());
  }

  Result play(String events) throws Exception {
    return play(Arrays.stream(events.split(" ")).map(Event::valueOf).toList());
  }

  /** Plays the events, lets the rest happen, and checks what must hold in any order. */
  Result play(List<Event> events) throws Exception {
    try {
      LockSpec spec = LockSpec.exclusive(List.of("job " + played++));
      CompletableFuture<Lease> first = acquisition(spec, Times.FOREVER).async();
      turnUntil(() -> first.isDone() && isDrained());
      Lease holder = first.get();
      results.clear();
      link.silenceReplies();
      call(acquisition(spec, WAIT.toNanos()));
      for (Event event : events) {
        apply(event, holder);
        awaitCaller();
        assertThat(lease() != null && lease().isValid() && holder.isValid()).isFalse();
      }
      return finish(spec, holder);
    } catch (AssertionError e) {
      throw new AssertionError("After " + events, e);
    }
  }

  private void apply(Event event, Lease holder) {
    switch (event) {
      case RELEASE -> {
        var _ = holder.releaseAsync();
        assertThat(holder.isValid()).isFalse();
      }
      case TURN -> engine.loop.runFirst(() -> {});
      case REPLY -> {
        link.heal();
        // A look inside a step would take a turn before the reply does.
        if (!engine.links.get(0).isDrained()) {
          until(() -> engine.links.get(0).isDrained() && isDrained());
        }
        link.silenceReplies();
      }
      case TIMEOUT -> jumped.addAndGet(WAIT.toNanos());
      case PAUSE -> jumped.addAndGet(LEASE.toNanos());
      case LEAVE -> {
        if (blocks) {
          caller.interrupt();
        } else {
          answer.cancel(false);
        }
      }
      case RESUME -> {
        callerStopped = false;
        processor.complete(null);
      }
    }
  }

  private Result finish(LockSpec spec, Lease holder) {
    link.heal();
    apply(Event.RESUME, holder);
    CompletableFuture<Boolean> holderFreed = holder.releaseAsync().toCompletableFuture();
    turnUntil(() -> answer.isDone() && holderFreed.isDone() && !results.isEmpty());
    Lease lease = lease();
    if (lease != null) {
      assertThat(lease.token()).isGreaterThan(holder.token());
      turnUntil(lease.releaseAsync().toCompletableFuture()::isDone);
    }
    turnUntil(() -> engine.loop.call(() -> engine.client.isIdle()) && isDrained());
    turnUntil(() -> leasesToldOf.get() == 0 && engine.loop.call(engine.calls::copy).isEmpty());

    assertThat(deployment.node(0).callForLong("EXISTS", "lock:" + spec.names().get(0))).isZero();
    assertThat(engine.loop.failure()).isNull();
    assertThat(engine.waiting).hasValue(0);
    assertThat(results).hasSize(1);
    assertThat(lease != null).isEqualTo(results.get(0) == Result.ACQUIRED);
    return results.get(0);
  }

  private void call(Acquisition acquisition) {
    CompletableFuture<Void> gate = new CompletableFuture<>();
    if (blocks) {
      CompletableFuture<Lease> result = new CompletableFuture<>();
      answer = result;
      caller =
          new Thread(() -> {
            try {
              result.complete(acquisition.await().orElse(null));
            } catch (InterruptedException | RuntimeException e) {
              result.completeExceptionally(e);
            }
          });
      caller.start();
      awaitCaller();
    } else {
      engine.continuations.execute(gate::join);
      answer = acquisition.async();
    }
    processor = gate;
  }

  /** Returns once the caller has done all that it can. */
  private void awaitCaller() {
    if (blocks) {
      until(() ->
          answer.isDone()
              || callerStopped
              || (!caller.isInterrupted()
                  && LockSupport.getBlocker(caller) instanceof Signal signal
                  && !signal.isSet()));
    } else if (processor.isDone()) {
      until(CompletableFuture.runAsync(() -> {}, engine.continuations)::isDone);
    }
  }

  /** A caller that has woken up reads the clock before it takes its answer. */
  private long clock() {
    if (Thread.currentThread().equals(caller) && !processor.isDone()) {
      callerStopped = true;
      processor.join();
    }
    return System.nanoTime() - origin + jumped.get();
  }

  private Lease lease() {
    return answer.isCompletedExceptionally() ? null : answer.getNow(null);
  }

  private Acquisition acquisition(LockSpec spec, long wait) {
    return new Acquisition(engine, spec, Limits.NONE, wait, Times.FOREVER);
  }

  private boolean isDrained() {
    return engine.loop.call(engine.links.get(0)::isDrained);
  }

  private void turnUntil(BooleanSupplier condition) {
    until(() -> {
      engine.loop.runFirst(() -> {});
      return condition.getAsBoolean();
    });
  }

  private static void until(BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("time left to wait").isPositive();
      LockSupport.parkNanos(30_000);
    }
  }

  @Override
  public WaitObserver onWaitStarted(List<String> names, LockMode mode) {
    return (result, failure) -> results.add(result);
  }

  @Override
  public void onAcquired(Lease lease, Duration waited) {
    leasesToldOf.incrementAndGet();
  }

  @Override
  public void onReleased(Lease lease, Duration held) {
    leasesToldOf.decrementAndGet();
  }

  @Override
  public void onLost(Lease lease, LossReason reason, Duration held) {
    leasesToldOf.decrementAndGet();
  }

  @Override
  public void close() {
    processor.complete(null);
    link.heal();
    engine.close();
    links.close();
  }
}
