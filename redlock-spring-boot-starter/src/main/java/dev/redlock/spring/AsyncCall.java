package dev.redlock.spring;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.util.ClassUtils;

/**
 * One call of a {@link WithLock} method whose work goes on after the method has returned. Reactor
 * and Kotlin are optional, so only {@link ReactiveCalls} and {@link CoroutineCalls} name them.
 */
record AsyncCall(
    MethodInvocation invocation,
    List<String> names,
    DistributedLock lock,
    Duration waitTime,
    Steps steps) {

  private static final String REACTOR = "reactor.core.publisher.Mono";
  private static final String COROUTINES = "kotlinx.coroutines.future.FutureKt";
  private static final String COROUTINES_FOR_REACTOR = "kotlinx.coroutines.reactor.MonoKt";

  /** A native image must be told of these, or it would not find them. */
  static final List<String> OPTIONAL_CLASSES = List.of(REACTOR, COROUTINES, COROUTINES_FOR_REACTOR);

  static final boolean HAS_REACTOR = isPresent(REACTOR);
  static final boolean HAS_COROUTINES = isPresent(COROUTINES);

  /** If so, Spring shows a suspending method to its advice as one that gives a Mono. */
  static final boolean SUSPENDS_AS_MONO = isPresent(COROUTINES_FOR_REACTOR);

  /** What the interceptor does for the call. Each method returns what the locked method would. */
  interface Steps {
    /** Runs the method under the lock. */
    @Nullable Object proceed(Lease lease, MethodInvocation invocation) throws Throwable;

    /** Throws {@code busy}, or returns null to skip the call, or returns a fallback's result. */
    @Nullable Object onBusy(LockTimeoutException busy, MethodInvocation invocation)
        throws Throwable;
  }

  /** One of the {@link Steps}, which has yet to get its invocation. */
  @FunctionalInterface
  interface Step {
    @Nullable Object run(MethodInvocation invocation) throws Throwable;
  }

  /** Starts a step as asynchronous work. */
  @FunctionalInterface
  interface Starter {
    /**
     * Returns a stage that completes when the work has ended.
     *
     * @param lease null if the step runs without the lock
     * @param result the work should stop if this completes first
     */
    CompletionStage<@Nullable Object> start(
        Step step, @Nullable Lease lease, CompletableFuture<?> result);
  }

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, AsyncCall.class.getClassLoader());
  }

  /** Returns what the proxy must return. */
  @SuppressWarnings("FutureReturnValueIgnored") // The proxy returns it to the caller.
  @Nullable Object run(ResultKind kind) throws Throwable {
    return switch (kind) {
      case STAGE ->
          HAS_REACTOR && ReactiveCalls.isOnEventLoop()
              ? StageCalls.withoutBlocking(this)
              : StageCalls.onCallersThread(this);
      case MONO -> ReactiveCalls.mono(this);
      case FLUX -> ReactiveCalls.flux(this);
      case FLOW -> CoroutineCalls.flow(this);
      case SUSPEND ->
          SUSPENDS_AS_MONO ? ReactiveCalls.suspending(this) : CoroutineCalls.suspending(this);
      case VALUE -> throw new IllegalArgumentException("The method is not asynchronous");
    };
  }

  AsyncCall waiting(Duration remaining) {
    return new AsyncCall(invocation, names, lock, remaining, steps);
  }

  Step proceeding(Lease lease) {
    return own -> steps.proceed(lease, own);
  }

  Step answering(LockTimeoutException busy) {
    return own -> steps.onBusy(busy, own);
  }

  /** An invocation goes down the chain of advice only once, so each run needs its own. */
  MethodInvocation copy() {
    return ((ProxyMethodInvocation) invocation).invocableClone();
  }

  /** Runs the call through {@code withLockAsync}. Cancelling the result ends the wait. */
  @SuppressWarnings("FutureReturnValueIgnored") // Every failure ends up in the result.
  CompletableFuture<@Nullable Object> lockAndStart(Starter starter) {
    CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
    AtomicBoolean started = new AtomicBoolean();
    CompletableFuture<@Nullable Object> locked =
        lock.withLockAsync(
            waitTime,
            lease -> {
              started.set(true);
              return starter.start(proceeding(lease), lease, result);
            });
    result.whenComplete((_, _) -> locked.cancel(false));
    locked
        .exceptionallyCompose(failure ->
            !started.get() && failure instanceof LockTimeoutException busy
                ? starter.start(answering(busy), null, result)
                : CompletableFuture.failedFuture(failure))
        .whenComplete(completing(result));
    return result;
  }

  /** Passes an outcome on to {@code target}, with the original exception. */
  static BiConsumer<@Nullable Object, @Nullable Throwable> completing(
      CompletableFuture<@Nullable Object> target) {
    return (value, failure) -> {
      if (failure == null) {
        target.complete(value);
      } else {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : null;
        target.completeExceptionally(cause == null ? failure : cause);
      }
    };
  }

  /** Lets any Throwable of the method pass through a lambda as it is. */
  @SuppressWarnings("unchecked")
  static <E extends Throwable> RuntimeException undeclared(Throwable failure) throws E {
    throw (E) failure;
  }
}
