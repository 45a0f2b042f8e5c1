package dev.redlock.spring;

import dev.redlock.Lease;
import dev.redlock.internal.client.Scope;
import dev.redlock.internal.client.WorkCounter;
import dev.redlock.reactor.internal.LockedFlux;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.BuildersKt;
import kotlinx.coroutines.CoroutineScopeKt;
import kotlinx.coroutines.CoroutineStart;
import kotlinx.coroutines.Deferred;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.channels.BufferOverflow;
import kotlinx.coroutines.flow.Flow;
import kotlinx.coroutines.flow.FlowKt;
import kotlinx.coroutines.future.FutureKt;
import kotlinx.coroutines.reactor.MonoKt;
import kotlinx.coroutines.reactor.ReactorContext;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Calls of {@link WithLock} methods that suspend or return a Flow. This is Java, so that the
 * starter needs no Kotlin: a suspending function takes a continuation as its last argument.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure reaches the calling coroutine.
final class CoroutineCalls {

  /** A suspending function that runs one step of the call. */
  @FunctionalInterface
  private interface Block {
    @Nullable Object run(AsyncCall.Step step, Continuation<Object> continuation) throws Throwable;
  }

  /** Spring only takes the context from this, and starts a coroutine of its own. */
  private record InContext(CoroutineContext context) implements Continuation<Object> {
    @Override
    public CoroutineContext getContext() {
      return context;
    }

    @Override
    public void resumeWith(Object result) {
      throw new IllegalStateException("Spring was expected to run this method as a Mono");
    }
  }

  /** A class of its own, so that the rest loads without Reactor. */
  static final class InReactor {
    private InReactor() {}

    /** Runs the advice where the method will run, so that it sees that thread's resources. */
    static LockedFlux.Body<Object> onCallersDispatcher(
        AsyncCall call, LockedFlux.Body<Object> body) {
      return (lease, work) -> {
        ScopeElement element = new ScopeElement(Scope.carried().marking(lease), work);
        Mono<Publisher<Object>> advised =
            MonoKt.mono(
                callerOf(call).getContext().minusKey(Job.Key).plus(element),
                (_, _) -> {
                  try {
                    return body.apply(lease, work);
                  } catch (Throwable failure) {
                    throw AsyncCall.<RuntimeException>undeclared(failure);
                  }
                });
        return advised.flatMapMany(method -> method);
      };
    }

    static CompletableFuture<@Nullable Object> lockAndStart(
        AsyncCall call, CoroutineContext coroutine, AsyncCall.Starter starter) {
      ReactorContext reactor = coroutine.get(ReactorContext.Key);
      if (reactor == null) {
        return call.lockAndStart(starter);
      }
      ContextView context = reactor.getContext();
      Scope scope = LockedFlux.scopeOf(context);
      if (!ReactiveTransactions.mustHold(call, context, scope)) {
        return scope.call(() -> call.lockAndStart(starter));
      }
      return ReactiveTransactions.holdToTheEnd(
              call,
              context,
              start ->
                  Mono.fromFuture(() ->
                      start
                          .scope()
                          .call(() -> call.waiting(start.waitTime()).lockAndStart(starter))),
              busy ->
                  Mono.fromCompletionStage(
                      () -> starter.start(call.answering(busy), null, new CompletableFuture<>())))
          .singleOrEmpty()
          .toFuture();
    }
  }

  /** Follows each value of a flow. The collector only takes it once it has handled that value. */
  private static final Object HANDLED = new Object();

  private CoroutineCalls() {}

  /** For an application without Reactor, in which Spring passes the continuation through. */
  static @Nullable Object suspending(AsyncCall call) {
    return underLock(call, callerOf(call), (step, own) -> step.run(copyWith(call, own)));
  }

  /** An invocation whose coroutine is inside the lock, and keeps it until it has really ended. */
  static MethodInvocation copyInside(AsyncCall call, Lease lease, WorkCounter work) {
    ScopeElement element = new ScopeElement(Scope.carried().marking(lease), work);
    return copyWith(call, new InContext(callerOf(call).getContext().plus(element)));
  }

  /** The flow runs in a coroutine of its own, so that a loss can cancel it. */
  static Object flow(AsyncCall call) {
    Flow<Object> locked =
        FlowKt.channelFlow((producer, caller) ->
            underLock(
                call,
                anyResult(caller),
                (step, own) ->
                    step.run(call.copy()) instanceof Flow<?> flow
                        ? flow.collect(
                            (value, next) ->
                                FlowKt.flowOf(value, HANDLED).collect(producer::send, next),
                            own)
                        : Unit.INSTANCE));
    return FlowKt.filter(
        FlowKt.buffer(locked, 0, BufferOverflow.SUSPEND), (value, _) -> !HANDLED.equals(value));
  }

  private static @Nullable Object underLock(
      AsyncCall call, Continuation<Object> caller, Block block) {
    CoroutineContext context = caller.getContext().minusKey(Job.Key);
    AsyncCall.Starter starter =
        (step, lease, result) -> {
          CoroutineContext own =
              lease == null
                  ? context
                  : context.plus(new ScopeElement(Scope.carried().marking(lease), null));
          return launch(own, block, step, result);
        };
    return FutureKt.await(
        AsyncCall.SUSPENDS_AS_MONO
            ? InReactor.lockAndStart(call, context, starter)
            : call.lockAndStart(starter),
        caller);
  }

  /** The future completes when the coroutine has really ended, also after a cancellation. */
  private static CompletableFuture<@Nullable Object> launch(
      CoroutineContext context, Block block, AsyncCall.Step step, CompletableFuture<?> result) {
    Deferred<Object> coroutine =
        BuildersKt.async(
            CoroutineScopeKt.CoroutineScope(context),
            context,
            CoroutineStart.LAZY,
            (_, own) -> {
              try {
                return block.run(step, anyResult(own));
              } catch (Throwable failure) {
                throw AsyncCall.<RuntimeException>undeclared(failure);
              }
            });
    result.whenComplete((_, _) -> coroutine.cancel(null));
    Scope.EMPTY.call(coroutine::start);
    return FutureKt.asCompletableFuture(coroutine);
  }

  private static Continuation<Object> callerOf(AsyncCall call) {
    Object[] arguments = call.invocation().getArguments();
    return anyResult(Objects.requireNonNull(arguments[arguments.length - 1]));
  }

  private static MethodInvocation copyWith(AsyncCall call, Continuation<Object> continuation) {
    Object[] arguments = call.invocation().getArguments().clone();
    arguments[arguments.length - 1] = continuation;
    return ((ProxyMethodInvocation) call.invocation()).invocableClone(arguments);
  }

  @SuppressWarnings("unchecked")
  private static Continuation<Object> anyResult(Object continuation) {
    return (Continuation<Object>) continuation;
  }
}
