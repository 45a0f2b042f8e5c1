package dev.redlock.reactor.internal;

import dev.redlock.Lease;
import dev.redlock.internal.client.Scope;
import dev.redlock.internal.client.Section;
import dev.redlock.reactor.internal.LockedFlux.OnCancel;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Stands between the publisher under a lock and its subscriber, for one subscription. */
final class LockSubscriber<T> extends Operators.DeferredSubscription implements CoreSubscriber<T> {

  /** Some publishers only end if they are cancelled, and must not keep the lock for ever. */
  private static final Duration TIME_TO_FINISH = Duration.ofSeconds(5);

  private static final String SPRING_TRANSACTION =
      "org.springframework.transaction.reactive.TransactionContext";

  private final CoreSubscriber<T> downstream;
  private final Section section;
  private final RunningWork work;

  /** The work of the lock around this one, to which the subscriber belongs. */
  private final @Nullable RunningWork outerWork;

  private final @Nullable LockSubscriber<?> outer;
  private final OnCancel onCancel;

  /** Set by the start of the body, or by a cancellation that comes first and so prevents it. */
  private final AtomicBoolean startDecided = new AtomicBoolean();

  private final AtomicBoolean cancelled = new AtomicBoolean();
  private final Disposable.Swap delayedCancel = Disposables.swap();

  private volatile Context context;
  private volatile @Nullable Throwable failure;
  private volatile boolean lost;

  LockSubscriber(CoreSubscriber<? super T> subscriber, Section section, OnCancel onCancel) {
    // A loss arrives on another thread than the values do.
    this.downstream = Operators.serialize(subscriber);
    this.section = section;
    this.context = subscriber.currentContext();
    this.work = new RunningWork(section::end);
    this.onCancel = onCancel;
    this.outer = context.<LockSubscriber<?>>getOrEmpty(LockSubscriber.class).orElse(null);
    this.outerWork = outer != null && outer.work.counter.tryBegin() ? outer.work : null;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failure arrives through whenOver.
  void start(LockedFlux.Body<T> body) {
    try {
      downstream.onSubscribe(this);
    } catch (RuntimeException | Error e) {
      cancel();
      throw e;
    } finally {
      section.whenOver(this::finish);
    }
    section.entered().thenAccept(inside -> work.runUnlessOver(() -> subscribe(body, inside)));
  }

  private void subscribe(LockedFlux.Body<T> body, Section.Inside inside) {
    if (!startDecided.compareAndSet(false, true)) {
      return;
    }
    context =
        context
            .put(Lease.class, inside.lease())
            .put(Scope.class, inside.scope())
            .put(LockSubscriber.class, this);
    try {
      Flux.<T>from(call(body, inside)).subscribe(this);
    } catch (Throwable thrown) {
      onError(Exceptions.unwrap(thrown));
    }
  }

  private Publisher<? extends T> call(LockedFlux.Body<T> body, Section.Inside inside)
      throws Throwable {
    Scope previous = inside.scope().install();
    try {
      return Objects.requireNonNull(
          body.apply(inside.lease(), section.work()),
          "The body returned null instead of a publisher");
    } finally {
      previous.restore();
    }
  }

  @Override
  public Context currentContext() {
    return context;
  }

  @Override
  public void onSubscribe(Subscription upstream) {
    set(upstream);
  }

  @Override
  public void request(long count) {
    if (!work.runUnlessOver(() -> super.request(count))) {
      super.request(count);
    }
  }

  @Override
  public void onNext(T value) {
    RunningWork.runAs(outerWork, () -> downstream.onNext(value));
  }

  @Override
  public void onError(Throwable thrown) {
    failure = thrown;
    work.stopped();
  }

  @Override
  public void onComplete() {
    work.completed();
  }

  @Override
  public void cancel() {
    if (!cancelled.compareAndSet(false, true)) {
      return;
    }
    boolean started = !startDecided.compareAndSet(false, true);
    if (started && onCancel == OnCancel.LET_FINISH && !isUnderLostLease() && !isInTransaction()) {
      delayedCancel.update(
          Mono.delay(TIME_TO_FINISH).subscribe(_ -> stopUpstream(), _ -> stopUpstream()));
    } else {
      stopUpstream();
    }
  }

  private boolean isUnderLostLease() {
    return lost || (outer != null && outer.isUnderLostLease());
  }

  /**
   * A cancellation rolls back the subscriber's transaction. If the publisher went on, its next
   * statements would run outside that transaction, and each would commit by itself.
   */
  private boolean isInTransaction() {
    return context.stream()
        .anyMatch(entry -> entry.getValue().getClass().getName().equals(SPRING_TRANSACTION));
  }

  private void stopUpstream() {
    try {
      super.cancel();
    } finally {
      work.stopped();
    }
  }

  /** The lock is released, or lost, or was never acquired. */
  private void finish(@Nullable Throwable lockFailure) {
    delayedCancel.dispose();
    Throwable own = failure;
    if (lockFailure != null) {
      lost = true;
      stopUpstream();
      if (own != null) {
        own.addSuppressed(lockFailure);
      }
    }
    Throwable thrown = own != null ? own : lockFailure;
    try {
      if (!cancelled.get()) {
        RunningWork.runAs(
            outerWork, thrown == null ? downstream::onComplete : () -> downstream.onError(thrown));
      }
    } finally {
      if (outerWork != null) {
        outerWork.counter.end();
      }
    }
  }
}
