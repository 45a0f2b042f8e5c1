package dev.redlock.reactor.internal;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import dev.redlock.internal.client.Scope;
import dev.redlock.internal.client.Section;
import dev.redlock.internal.client.WorkCounter;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.util.context.ContextView;

/** A publisher that holds a lock for each subscription. */
public final class LockedFlux<T> extends Flux<T> {

  /** Makes the publisher that runs under the lock. */
  @FunctionalInterface
  public interface Body<T> {
    /** Work that outlives the publisher keeps the lock if it counts itself in {@code work}. */
    Publisher<? extends T> apply(Lease lease, WorkCounter work) throws Throwable;
  }

  /** What happens to a publisher that is running when its subscriber cancels. */
  public enum OnCancel {
    /** It is cancelled at once. A cancellation is a normal way to end a stream. */
    STOP,
    /** It gets some time to end by itself, which is the only sign that its work has stopped. */
    LET_FINISH
  }

  private final DistributedLock lock;
  private final Duration wait;
  private final OnCancel onCancel;
  private final Body<T> body;

  private LockedFlux(DistributedLock lock, Duration wait, OnCancel onCancel, Body<T> body) {
    this.lock = lock;
    this.wait = wait;
    this.onCancel = onCancel;
    this.body = body;
  }

  /** Goes on with {@code onBusy} if this lock stays busy, but not if the body times out itself. */
  public static <T> Flux<T> of(
      DistributedLock lock,
      Duration wait,
      OnCancel onCancel,
      Body<T> body,
      Function<LockTimeoutException, ? extends Publisher<? extends T>> onBusy) {
    return Flux.defer(() -> {
      AtomicBoolean started = new AtomicBoolean();
      Body<T> noting =
          (lease, work) -> {
            started.set(true);
            return body.apply(lease, work);
          };
      return new LockedFlux<>(lock, wait, onCancel, noting)
          .onErrorResume(
              LockTimeoutException.class,
              busy -> started.get() ? Flux.error(busy) : onBusy.apply(busy));
    });
  }

  /** The locks that a subscriber with this context is inside, with those of the current thread. */
  public static Scope scopeOf(ContextView context) {
    return context.<Scope>getOrEmpty(Scope.class).orElse(Scope.EMPTY).withCurrent();
  }

  @Override
  public void subscribe(CoreSubscriber<? super T> subscriber) {
    Section section = new Section(lock, wait, scopeOf(subscriber.currentContext()));
    new LockSubscriber<T>(subscriber, section, onCancel).start(body);
  }
}
