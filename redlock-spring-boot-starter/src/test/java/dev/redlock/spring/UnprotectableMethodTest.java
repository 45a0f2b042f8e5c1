package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.redlock.spring.WithLock.Kind;
import dev.redlock.spring.WithLock.OnBusy;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.aspectj.lang.annotation.Aspect;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.BeanNameAware;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.env.Environment;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.Transactional;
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
        arguments(UnknownType.class, "app.Nowhere"),
        arguments(UnknownBean.class, "no such bean"),
        arguments(TemplateInKey.class, "not evaluated"),
        arguments(TinyLimit.class, "holdAtMost must be"),
        arguments(TwoLimits.class, "remove holdAtMost"),
        arguments(TwoLocks.class, "more than once"),
        arguments(FencedReadOnly.class, "does not allow"),
        arguments(TransactionalWithoutDatabase.class, "redlock.fenced=false"),
        arguments(AtStart.class, "on the bean itself"),
        arguments(AtEnd.class, "on the bean itself"),
        arguments(Injected.class, "on the bean itself"),
        arguments(InAspect.class, "aspect"),
        arguments(InPostProcessor.class, "post-processor"),
        arguments(MadeLater.class, "plain text"),
        arguments(FencedMono.class, "set fenced = false"),
        arguments(NoFallback.class, "no other method"),
        arguments(OwnFallback.class, "no other method"),
        arguments(FallbackParameters.class, "parameters (String)"),
        arguments(FallbackResult.class, "returns void"),
        arguments(FallbackGenerics.class, "List<java.lang.Long>"),
        arguments(FallbackException.class, "does not declare"),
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

  @Test
  void everyCallbackOfTheContainerFailsTheStart() {
    ApplicationContextRunner application = Fixture.application();
    for (ApplicationContextRunner mistake :
        List.of(
            application.withBean(Initializing.class),
            application.withBean(Named.class),
            application.withBean(Closing.class),
            application.withBean(
                "bean", Sound.class, Sound::new, bean -> bean.setInitMethodName("run")),
            application.withBean(
                "bean", Sound.class, Sound::new, bean -> bean.setDestroyMethodName("run")))) {
      mistake.run(
          context ->
              assertThat(context).getFailure().hasStackTraceContaining("on the bean itself"));
    }
  }

  @Test
  void aBeanWithoutTheRightProxyFailsTheStart() {
    Map.of(
            "made early", Fixture.application(Sound.class, Early.class),
            "ready-made",
                Fixture.application()
                    .withInitializer(c -> c.getBeanFactory().registerSingleton("it", new Sound())),
            "none of its interfaces", Fixture.application(BehindInterface.class))
        .forEach(
            (cause, mistake) ->
                mistake.run(
                    context -> assertThat(context).getFailure().hasMessageContaining(cause)));
  }

  static class Initializing implements InitializingBean {
    @Override
    @WithLock(name = "x")
    public void afterPropertiesSet() {}
  }

  static class Named implements BeanNameAware {
    @Override
    @WithLock(name = "x")
    public void setBeanName(String name) {}
  }

  static class Closing implements AutoCloseable {
    @Override
    @WithLock(name = "x")
    public void close() {}
  }

  static class Early {
    @Bean
    static EarlyUser user(Sound sound) {
      return new EarlyUser(sound);
    }
  }

  record EarlyUser(Sound sound) implements BeanPostProcessor, PriorityOrdered {
    @Override
    public int getOrder() {
      return 0;
    }
  }

  static class BehindInterface implements IntSupplier {
    @Override
    public int getAsInt() {
      return 1;
    }

    @WithLock(name = "x")
    public void run() {}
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

  static class FencedReadOnly {
    @WithLock(name = "x", fenced = true)
    @Transactional(readOnly = true)
    void run() {}
  }

  static class TransactionalWithoutDatabase {
    @WithLock(name = "x")
    @Transactional
    void run() {}
  }

  static class AtStart {
    @PostConstruct
    @WithLock(name = "x")
    void run() {
      throw new AssertionError("ran without its lock");
    }
  }

  static class AtEnd {
    @PreDestroy
    @WithLock(name = "x")
    void run() {}
  }

  static class Injected {
    @Autowired
    @WithLock(name = "x")
    void run(Environment environment) {}
  }

  @Aspect
  static class InAspect {
    @WithLock(name = "x")
    void run() {}
  }

  static class InPostProcessor implements BeanFactoryPostProcessor {
    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {}

    @WithLock(name = "x")
    void run() {}
  }

  @org.springframework.context.annotation.Lazy
  static class MadeLater {
    @WithLock(name = "{#code}")
    void run(String code) {}
  }

  static class FencedMono {
    @WithLock(name = "x")
    @Transactional
    Mono<String> run() {
      return Mono.empty();
    }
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
