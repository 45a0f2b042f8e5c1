package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.redlock.spring.WithLock.Kind;
import dev.redlock.spring.WithLock.OnBusy;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.env.StandardEnvironment;

/** A mistake in what a {@link WithLock} says fails the start. */
class InvalidAnnotationTest {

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
        arguments(UnknownType.class, "app.Nowhere"),
        arguments(UnknownBean.class, "no such bean"),
        arguments(TemplateInKey.class, "not evaluated"),
        arguments(TinyLimit.class, "holdAtMost must be"),
        arguments(TwoLimits.class, "remove holdAtMost"),
        arguments(TwoLocks.class, "more than once"),
        arguments(MadeLater.class, "plain text"),
        arguments(NoFallback.class, "no other method"),
        arguments(OwnFallback.class, "no other method"),
        arguments(FallbackParameters.class, "parameters (String)"),
        arguments(FallbackResult.class, "returns void"),
        arguments(FallbackGenerics.class, "List<java.lang.Long>"),
        arguments(FallbackException.class, "does not declare"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void failsAtStartUpAndNamesTheMethod(Class<?> bean, String cause) {
    Fixture.assertRunMethodFailsTheStart(bean, cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{#code}",
        "#{code}",
        "order:#code",
        "order:{code}",
        "order-{0}",
        "{{code}}",
        "order:%s",
        "order:%1$d",
        "order:$code",
        "order:<code>",
        "order:?1",
        "'order:' + code",
        "@names.of()",
        "T(app.Names).of()",
        " #code",
        "${app.name:shop}:{code}",
        "${app.name:#{code}}"
      })
  void aNameThatLooksLikeATemplateIsRefused(String name) {
    assertThatThrownBy(() -> parse(name)).hasMessageContaining("put expressions in the key");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"order:1", "C#", "ticket#12", "100%", "US$", "ops@example.org", "Ann's", "${a:b}"})
  void aPlainNameIsNot(String name) throws Exception {
    assertThat(parse(name).names(new Object[0]))
        .containsExactly(name.equals("${a:b}") ? "b" : name);
  }

  private static LockedMethod parse(String name) throws NoSuchMethodException {
    Method method = Sound.class.getDeclaredMethod("run");
    var beans = new DefaultListableBeanFactory();
    beans.addEmbeddedValueResolver(new StandardEnvironment()::resolvePlaceholders);
    var annotation = MergedAnnotation.of(method, WithLock.class, Map.of("name", name));
    return new LockedMethod(method, Sound.class, annotation, beans, true);
  }

  @Retention(RetentionPolicy.RUNTIME)
  @WithLock(name = "nightly")
  @interface Nightly {}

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

  static class UnknownType {
    @WithLock(name = "x", key = "T(app.Nowhere).of(#p0)")
    void run(String sku) {}
  }

  static class UnknownBean {
    @WithLock(name = "x", key = "@nobody.id()")
    void run() {}
  }

  static class TemplateInKey {
    @WithLock(name = "x", key = "'order-{#id}'")
    void run(String id) {}
  }

  static class TinyLimit {
    @WithLock(name = "x", holdAtMost = "1ms")
    void run() {}
  }

  static class TwoLimits {
    @WithLock(name = "x", holdFor = "1m", holdAtMost = "1m")
    void run() {}
  }

  static class TwoLocks {
    @WithLock(name = "x")
    @Nightly
    void run() {}
  }

  @org.springframework.context.annotation.Lazy
  static class MadeLater {
    @WithLock(name = "{#code}")
    void run(String code) {}
  }

  static class NoFallback {
    @WithLock(name = "x", fallback = "other")
    void run() {}
  }

  static class OwnFallback {
    @WithLock(name = "x", fallback = "run")
    void run() {}
  }

  static class FallbackParameters {
    @WithLock(name = "x", fallback = "other")
    void run(String sku) {}

    void other(int number) {}
  }

  static class FallbackResult {
    @WithLock(name = "x", fallback = "other")
    int run() {
      return 1;
    }

    void other() {}
  }

  static class FallbackGenerics {
    @WithLock(name = "x", fallback = "other")
    List<String> run() {
      return List.of();
    }

    List<Long> other() {
      return List.of();
    }
  }

  static class FallbackException {
    @WithLock(name = "x", fallback = "other")
    void run() {}

    void other() throws IOException {}
  }
}
