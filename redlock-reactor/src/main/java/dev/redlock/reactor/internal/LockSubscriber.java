package dev.redlock.reactor.internal;

import dev.redlock.Lease;
import dev.redlock.internal.client.Scope;
import dev.redlock.internal.client.Section;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/** Stands between the publisher under a lock and its subscriber, for one subscription. */
final class LockSubscriber<T> extends Operators.DeferredSubscription implements CoreSubscriber<T> {
  private final CoreSubscriber<T> downstream;
  private final Section section;
  private final RunningWork work;

  /** The work of the lock around this one, to which the subscriber belongs. */
  private final @Nullable RunningWork outerWork;

  private volatile Context context;
  private volatile @Nullable Throwable failure;
  private volatile boolean cancelled;

  LockSubscriber(CoreSubscriber<? super T> subscriber, Section section) {
    // A loss arrives on another thread than the values do.
    this.downstream = Operators.serialize(subscriber);
    this.section = section;
    this.context = subscriber.currentContext();
    this.work = new RunningWork(section::end);
    RunningWork outer = context.<RunningWork>getOrEmpty(RunningWork.class).orElse(null);
    this.outerWork = outer != null && outer.counter.tryBegin() ? outer : null;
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
    context =
        context
            .put(Lease.class, inside.lease())
            .put(Scope.class, inside.scope())
            .put(RunningWork.class, work);
    try {
      Flux.<T>from(call(body, inside)).subscribe(this);
    } catch (Throwable thrown) {
      onError(Exceptions.unwrap(thrown));
    }
  }

  private Publisher<? extends T> call(LockedFlux.Body<T> body, Section.Inside inside)
      throws Throwable {
    Scope outer = inside.scope().install();
    try {
      return Objects.requireNonNull(
          body.apply(inside.lease(), section.work()),
          "The body returned null instead of a publisher");
    } finally {
      outer.restore();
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
    cancelled = true;
    stopUpstream();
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
    Throwable own = failure;
    if (lockFailure != null) {
      stopUpstream();
      if (own != null) {
        own.addSuppressed(lockFailure);
      }
    }
    Throwable thrown = own != null ? own : lockFailure;
    try {
      if (!cancelled) {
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
