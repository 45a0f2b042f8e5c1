package dev.redlock.spring;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ConcurrentLruCache;

/** When the work of a method is over, as far as its return type tells. */
enum ResultKind {
  /** When it returns, or when the future that it returns to {@code @Async} is done. */
  VALUE,
  /** When its stage completes, perhaps on another thread. */
  STAGE,
  /** When a subscription to its Mono ends. */
  MONO,
  /** When a subscription to its Flux or Publisher ends. */
  FLUX,
  /** When a collection of its Kotlin Flow ends. */
  FLOW,
  /** When the suspending function has returned. */
  SUSPEND;

  // All types are listed by name, because most of them are optional.
  private static final Map<String, ResultKind> ASYNCHRONOUS =
      Map.of(
          "java.util.concurrent.CompletableFuture", STAGE,
          "java.util.concurrent.CompletionStage", STAGE,
          "reactor.core.publisher.Mono", MONO,
          "reactor.core.publisher.Flux", FLUX,
          "org.reactivestreams.Publisher", FLUX,
          "kotlinx.coroutines.flow.Flow", FLOW);

  /** Types, with their subtypes, whose work is still running or runs when they are consumed. */
  private static final Set<String> DEFERRED =
      Set.of(
          "java.util.concurrent.Callable",
          "java.util.concurrent.Flow$Publisher",
          "java.util.stream.BaseStream",
          "org.reactivestreams.Publisher",
          "io.reactivex.CompletableSource",
          "io.reactivex.MaybeSource",
          "io.reactivex.ObservableSource",
          "io.reactivex.SingleSource",
          "io.reactivex.rxjava3.core.CompletableSource",
          "io.reactivex.rxjava3.core.MaybeSource",
          "io.reactivex.rxjava3.core.ObservableSource",
          "io.reactivex.rxjava3.core.SingleSource",
          "io.smallrye.mutiny.Uni",
          "kotlin.sequences.Sequence",
          "kotlinx.coroutines.Job",
          "kotlinx.coroutines.channels.ReceiveChannel",
          "kotlinx.coroutines.flow.Flow",
          "org.springframework.web.context.request.async.DeferredResult",
          "org.springframework.web.context.request.async.WebAsyncTask",
          "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
          "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody");

  /** What starting background work returns. Ordinary values, such as connections, extend these. */
  private static final Set<String> HANDLES =
      Set.of(
          "java.lang.Thread",
          "reactor.core.Disposable",
          "io.reactivex.disposables.Disposable",
          "io.reactivex.rxjava3.disposables.Disposable");

  private static final ConcurrentLruCache<Class<?>, Boolean> IS_DEFERRED =
      new ConcurrentLruCache<>(256, ResultKind::isDeferred);

  /** Throws {@link IllegalArgumentException} if some of the work would run without the lock. */
  static ResultKind of(Method method, Class<?> beanType) {
    ResolvableType type = declaredResult(method);
    boolean async =
        AnnotatedElementUtils.hasAnnotation(method, Async.class)
            || AnnotatedElementUtils.hasAnnotation(beanType, Async.class);
    ResultKind kind =
        KotlinDetector.isSuspendingFunction(method)
            ? SUSPEND
            : ASYNCHRONOUS.getOrDefault(type.toClass().getName(), VALUE);
    if ((kind == SUSPEND || kind == FLOW) && !AsyncCall.HAS_COROUTINES) {
      throw new IllegalArgumentException(
          "a suspending function or a Flow needs kotlinx-coroutines-core 1.7 or later");
    }
    if (kind == FLUX && !AsyncCall.HAS_REACTOR) {
      throw unprotected(type.toClass());
    }
    if (kind == SUSPEND || (kind == VALUE && !(async && isFuture(type.toClass())))) {
      requireFinished(type.toClass());
    }
    requireFinishedArguments(type, new HashSet<>());
    return async && kind == STAGE ? VALUE : kind;
  }

  /** The type that the method gives its caller, also if it suspends. */
  static Class<?> valueType(Method method) {
    return declaredResult(method).toClass();
  }

  /** For the class of a returned object, of which the declaration may have said nothing. */
  static void requireEager(Class<?> type) {
    if (IS_DEFERRED.get(type)) {
      throw unprotected(type);
    }
  }

  /** Whether the method runs later than its call, and without the caller's thread. */
  boolean isReactive() {
    return this != VALUE && this != STAGE;
  }

  private static ResolvableType declaredResult(Method method) {
    if (!KotlinDetector.isSuspendingFunction(method)) {
      return ResolvableType.forMethodReturnType(method);
    }
    return ResolvableType.forMethodParameter(method, method.getParameterCount() - 1).getGeneric(0);
  }

  /** Such as the Flux in {@code ResponseEntity<Flux<T>>}, or the futures in a list. */
  private static void requireFinishedArguments(ResolvableType type, Set<String> seen) {
    for (ResolvableType argument : type.getGenerics()) {
      if (type.toClass() != Class.class && seen.add(argument.getType().getTypeName())) {
        requireFinished(argument.toClass());
        requireFinishedArguments(argument, seen);
      }
    }
  }

  private static void requireFinished(Class<?> type) {
    if (isFuture(type) || HANDLES.contains(type.getName())) {
      throw unprotected(type);
    }
    requireEager(type);
  }

  private static boolean isFuture(Class<?> type) {
    return Future.class.isAssignableFrom(type) || CompletionStage.class.isAssignableFrom(type);
  }

  private static IllegalArgumentException unprotected(Class<?> type) {
    return new IllegalArgumentException(
        ("the work behind a %s would run after the release. Finish the work in the method, or make"
                + " it a suspending function that returns a value, or declare that it returns a"
                + " CompletableFuture, Mono, Flux or Flow of plain values")
            .formatted(type.getName()));
  }

  private static boolean isDeferred(Class<?> type) {
    return DEFERRED.contains(type.getName())
        || Arrays.stream(type.getInterfaces()).anyMatch(ResultKind::isDeferred)
        || Optional.ofNullable(type.getSuperclass()).filter(ResultKind::isDeferred).isPresent();
  }
}
