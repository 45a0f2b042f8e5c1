package dev.redlock.spring;

import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import dev.redlock.internal.client.Scope;
import dev.redlock.internal.client.WorkCounter;
import dev.redlock.reactor.internal.LockedFlux;
import dev.redlock.reactor.internal.LockedFlux.OnCancel;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * Calls of {@link WithLock} methods that Spring's advice sees as a Mono or a Flux. The method
 * itself is called under the lock, once for each subscription.
 */
final class ReactiveCalls {

  private ReactiveCalls() {}

  static boolean isOnEventLoop() {
    return Schedulers.isInNonBlockingThread();
  }

  static Object mono(AsyncCall call) {
    return locked(call, OnCancel.LET_FINISH, (lease, _) -> proceed(call, lease)).singleOrEmpty();
  }

  static Object flux(AsyncCall call) {
    return locked(call, OnCancel.STOP, (lease, _) -> proceed(call, lease));
  }

  /** A coroutine is cancelled at once, because it reports when it has ended. */
  static Object suspending(AsyncCall call) {
    LockedFlux.Body<Object> body = (lease, work) -> resume(call, lease, work);
    // Under runBlocking, the method comes back to this thread's session and transaction.
    if (!TransactionSynchronizationManager.getResourceMap().isEmpty()) {
      body = CoroutineCalls.InReactor.onCallersDispatcher(call, body);
    }
    return locked(call, OnCancel.STOP, body).singleOrEmpty();
  }

  private static Publisher<?> proceed(AsyncCall call, Lease lease) throws Throwable {
    return publisher(call.steps().proceed(lease, call.copy()));
  }

  private static Publisher<?> resume(AsyncCall call, Lease lease, WorkCounter work)
      throws Throwable {
    return publisher(call.steps().proceed(lease, CoroutineCalls.copyInside(call, lease, work)));
  }

  private static Flux<Object> locked(
      AsyncCall call, OnCancel onCancel, LockedFlux.Body<Object> body) {
    Function<LockTimeoutException, Publisher<?>> onBusy = busy -> answer(call, busy);
    return Flux.deferContextual(context ->
        ReactiveTransactions.mustHold(call, context, LockedFlux.scopeOf(context))
            ? ReactiveTransactions.holdToTheEnd(
                call,
                context,
                start ->
                    LockedFlux.of(call.lock(), start.waitTime(), onCancel, body, onBusy)
                        .contextWrite(Context.of(Scope.class, start.scope())),
                onBusy)
            : LockedFlux.of(call.lock(), call.waitTime(), onCancel, body, onBusy));
  }

  private static Publisher<?> answer(AsyncCall call, LockTimeoutException busy) {
    try {
      return publisher(call.steps().onBusy(busy, call.copy()));
    } catch (Throwable failure) {
      return Flux.error(failure);
    }
  }

  private static Publisher<?> publisher(@Nullable Object returned) {
    return returned instanceof Publisher<?> publisher ? publisher : Mono.justOrEmpty(returned);
  }
}
