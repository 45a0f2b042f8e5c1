package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.redlock.spring.WithLock.Kind;
import dev.redlock.spring.WithLock.OnBusy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.http.ResponseEntity;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

class UnprotectableMethodTest {

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(UnknownParameter.class, "the key uses #skew"),
        arguments(UnknownIndex.class, "the key uses #p1"),
        arguments(NoHash.class, "write #sku"),
        arguments(BadSyntax.class, "#sku +"),
        arguments(ExpressionAsName.class, "put expressions in the key"),
        arguments(BlankName.class, "blank"),
        arguments(UnknownPlaceholder.class, "nowhere"),
        arguments(NoUnit.class, "waitTime needs a unit"),
        arguments(NoTime.class, "'soon'"),
        arguments(CrossedLimits.class, "longer than"),
        arguments(NoPermits.class, "permits"),
        arguments(StrayPermits.class, "permits"),
        arguments(SkippedInt.class, "no int to return"),
        arguments(Private.class, "no proxy"),
        arguments(Final.class, "no proxy"),
        arguments(Static.class, "no proxy"),
        arguments(Subscribed.class, "Disposable"),
        arguments(WrappedMono.class, "Mono"),
        arguments(FutureOfStream.class, "Stream"),
        arguments(Lazy.class, "Stream"),
        arguments(PlainFuture.class, "Future"),
        arguments(FencedWithoutDatabase.class, "one DataSource"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void failsAtStartUpAndNamesTheMethod(Class<?> bean, String cause) {
    Fixture.application(bean)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasMessageContaining(bean.getName() + ".run")
                    .hasMessageContaining(cause));
  }

  @Test
  void failsAtStartUpWithoutNodes() {
    Fixture.withoutProperties()
        .withUserConfiguration(Sound.class)
        .run(context -> assertThat(context).getFailure().hasMessageContaining("set redlock.nodes"));
  }

  static class Sound {
    @WithLock(name = "x")
    void run() {}
  }

  static class UnknownParameter {
    @WithLock(name = "x", key = "#skew ?: 'all'")
    void run(String sku) {}
  }

  static class UnknownIndex {
    @WithLock(name = "x", key = "'a' + #p1")
    void run(String sku) {}
  }

  static class NoHash {
    @WithLock(name = "x", key = "sku")
    void run(String sku) {}
  }

  static class BadSyntax {
    @WithLock(name = "x", key = "#sku +")
    void run(String sku) {}
  }

  static class ExpressionAsName {
    @WithLock(name = "#sku")
    void run(String sku) {}
  }

  static class BlankName {
    @WithLock(name = " ")
    void run() {}
  }

  static class UnknownPlaceholder {
    @WithLock(name = "${nowhere}")
    void run() {}
  }

  static class NoUnit {
    @WithLock(name = "x", waitTime = "5")
    void run() {}
  }

  static class NoTime {
    @WithLock(name = "x", holdAtMost = "soon")
    void run() {}
  }

  static class CrossedLimits {
    @WithLock(name = "x", holdAtMost = "1s", holdAtLeast = "2s")
    void run() {}
  }

  static class NoPermits {
    @WithLock(name = "x", kind = Kind.SEMAPHORE)
    void run() {}
  }

  static class StrayPermits {
    @WithLock(name = "x", permits = 3)
    void run() {}
  }

  static class SkippedInt {
    @WithLock(name = "x", onBusy = OnBusy.SKIP)
    int run() {
      return 1;
    }
  }

  static class Private {
    @WithLock(name = "x")
    @SuppressWarnings("UnusedMethod")
    private void run() {}
  }

  static class Final {
    @WithLock(name = "x")
    final void run() {}
  }

  static class Static {
    @WithLock(name = "x")
    static void run() {}
  }

  static class Subscribed {
    @WithLock(name = "x")
    Disposable run() {
      return Mono.empty().subscribe();
    }
  }

  static class WrappedMono {
    @WithLock(name = "x")
    ResponseEntity<Mono<String>> run() {
      return ResponseEntity.ok(Mono.empty());
    }
  }

  static class FutureOfStream {
    @WithLock(name = "x")
    CompletableFuture<Stream<String>> run() {
      return new CompletableFuture<>();
    }
  }

  static class Lazy {
    @WithLock(name = "x")
    Stream<String> run() {
      return Stream.empty();
    }
  }

  static class PlainFuture {
    @WithLock(name = "x")
    Future<String> run() {
      return new CompletableFuture<>();
    }
  }

  static class FencedWithoutDatabase {
    @WithLock(name = "x", fenced = true)
    void run() {}
  }
}
