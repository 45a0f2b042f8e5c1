package dev.redlock.spring;

import dev.redlock.internal.client.Scope;
import java.util.Collection;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationSource;
import org.springframework.cache.interceptor.CacheableOperation;
import org.springframework.core.KotlinDetector;
import org.springframework.core.NestedExceptionUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Answers a {@code @Cacheable} call from the cache before the lock is taken. It never stores
 * anything. After a miss, Spring's caching runs again under the lock, so only the first caller
 * loads, and the result of a skipped call is not cached.
 */
final class CacheLookUp implements MethodInterceptor {
  private final CacheInterceptor cache;

  CacheLookUp(CacheInterceptor cache) {
    this.cache = cache;
  }

  @Override
  public @Nullable Object invoke(MethodInvocation invocation) throws Throwable {
    if (!onlyReadsCache(invocation)) {
      return invocation.proceed();
    }
    Object found;
    try {
      found =
          cache.invoke(
              new Detour(
                  invocation,
                  () -> {
                    throw new Miss();
                  }));
    } catch (RuntimeException e) {
      if (!isMiss(e)) {
        throw e;
      }
      return invocation.proceed();
    }
    if (found instanceof CompletableFuture<?> future) {
      if (!future.isDone() && AsyncCall.HAS_REACTOR && ReactiveCalls.isOnEventLoop()) {
        return Reactive.orProceedLater(future, invocation);
      }
      // The calling thread would also wait for the lock. The cache's own thread must not.
      return future.handle((_, failure) -> isMiss(failure)).join() ? invocation.proceed() : found;
    }
    boolean reactive = invocation.getMethod().getReturnType().getName().startsWith("reactor.");
    return reactive && found != null ? Reactive.orProceed(found, invocation) : found;
  }

  /** A method that also puts or evicts must do all of that under the lock, and only once. */
  private boolean onlyReadsCache(MethodInvocation invocation) {
    CacheOperationSource source = Objects.requireNonNull(cache.getCacheOperationSource());
    Class<?> type = AopProxyUtils.ultimateTargetClass(Objects.requireNonNull(invocation.getThis()));
    Collection<CacheOperation> operations = source.getCacheOperations(invocation.getMethod(), type);
    return operations != null
        && operations.stream().allMatch(CacheableOperation.class::isInstance)
        && !KotlinDetector.isSuspendingFunction(invocation.getMethod());
  }

  private static boolean isMiss(@Nullable Throwable failure) {
    return failure != null && NestedExceptionUtils.getMostSpecificCause(failure) instanceof Miss;
  }

  /** Stands in for the method. Spring caches nothing if the method throws. */
  private static final class Miss extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Miss() {
      super("Not in the cache, so the lock is taken", null, false, false);
    }
  }

  /** A class of its own, because Reactor is optional. */
  private static final class Reactive {
    /** The cache's thread would wait for the lock, so a miss goes on in a thread that does not. */
    static CompletableFuture<?> orProceedLater(
        CompletableFuture<?> found, MethodInvocation invocation) {
      Scope scope = Scope.current();
      Mono<Object> locked =
          Mono.fromCallable(() -> scope.call(() -> proceed(invocation)))
              .subscribeOn(Schedulers.parallel())
              .flatMap(stage -> Mono.fromCompletionStage((CompletionStage<?>) stage));
      return Mono.<Object>fromFuture(found, true)
          .onErrorResume(CacheLookUp::isMiss, _ -> locked)
          .toFuture();
    }

    private static @Nullable Object proceed(MethodInvocation invocation) {
      try {
        return invocation.proceed();
      } catch (Throwable failure) {
        throw AsyncCall.<RuntimeException>undeclared(failure);
      }
    }

    @SuppressWarnings("unchecked")
    static Object orProceed(Object found, MethodInvocation invocation) {
      Flux<Object> values =
          Flux.from((Publisher<Object>) found)
              .onErrorResume(
                  CacheLookUp::isMiss,
                  _ -> {
                    try {
                      MethodInvocation again =
                          ((ProxyMethodInvocation) invocation).invocableClone();
                      return (Publisher<Object>) Objects.requireNonNull(again.proceed());
                    } catch (Throwable failure) {
                      return Flux.error(failure);
                    }
                  });
      return found instanceof Mono<?> ? values.singleOrEmpty() : values;
    }
  }
}
