package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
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
import org.springframework.beans.factory.BeanNameAware;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.env.Environment;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

/** A method that the starter could not protect fails the start. */
class UnprotectableMethodTest {

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(Private.class, "no proxy"),
        arguments(Final.class, "no proxy"),
        arguments(Static.class, "no proxy"),
        arguments(Subscribed.class, "Disposable"),
        arguments(WrappedMono.class, "Mono"),
        arguments(FutureOfStream.class, "Stream"),
        arguments(Lazy.class, "Stream"),
        arguments(PlainFuture.class, "Future"),
        arguments(FencedReadOnly.class, "does not allow"),
        arguments(TransactionalWithoutDatabase.class, "redlock.fenced=false"),
        arguments(AtStart.class, "on the bean itself"),
        arguments(AtEnd.class, "on the bean itself"),
        arguments(Injected.class, "on the bean itself"),
        arguments(InAspect.class, "aspect"),
        arguments(InPostProcessor.class, "post-processor"),
        arguments(FencedMono.class, "set fenced = false"),
        arguments(FencedWithoutDatabase.class, "one DataSource"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void failsAtStartUpAndNamesTheMethod(Class<?> bean, String cause) {
    Fixture.assertRunMethodFailsTheStart(bean, cause);
  }

  @Test
  void failsAtStartUpWithoutNodes() {
    Fixture.withoutProperties()
        .withUserConfiguration(Sound.class)
        .run(context -> assertThat(context).getFailure().hasMessageContaining("set redlock.nodes"));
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
      mistake.run(context ->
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
        .forEach((cause, mistake) ->
            mistake.run(context -> assertThat(context).getFailure().hasMessageContaining(cause)));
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

  static class Sound {
    @WithLock(name = "x")
    void run() {}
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

  static class FencedMono {
    @WithLock(name = "x")
    @Transactional
    Mono<String> run() {
      return Mono.empty();
    }
  }

  static class FencedWithoutDatabase {
    @WithLock(name = "x", fenced = true)
    void run() {}
  }
}
