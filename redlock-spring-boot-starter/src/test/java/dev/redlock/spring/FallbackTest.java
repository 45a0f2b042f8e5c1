package dev.redlock.spring;

import static dev.redlock.spring.Fixture.PATIENCE;
import static dev.redlock.spring.Fixture.RIVAL;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import dev.redlock.spring.WithLock.OnBusy;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Test;
import org.springframework.aot.generate.GenerationContext;
import org.springframework.aot.hint.ExecutableHint;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.beans.factory.support.RootBeanDefinition;
import reactor.core.publisher.Mono;

class FallbackTest {

  @SuppressWarnings("UnusedMethod")
  static class Desk {
    private final Integer closed = -1;

    @WithLock(name = "desk", waitTime = "0", fallback = "closed")
    int count(IntSupplier body) {
      return body.getAsInt();
    }

    @WithLock(name = "free desk", waitTime = "0", fallback = "closed")
    int countElsewhere(IntSupplier body) {
      return body.getAsInt();
    }

    private int closed() {
      return closed;
    }

    @WithLock(name = "desk", onBusy = OnBusy.SKIP, fallback = "no")
    boolean tryOnce() {
      return true;
    }

    static boolean no() {
      return false;
    }

    @WithLock(name = "desk", waitTime = "10ms", fallback = "excuse")
    String serve(String who, int number) {
      return "served";
    }

    String excuse(CharSequence who, int number, LockTimeoutException busy) {
      return who + " " + number + " " + busy.getMessage();
    }

    String excuse() {
      return "the fullest form wins";
    }

    @WithLock(name = "desk", waitTime = "0", fallback = "queue")
    List<String> names() {
      return List.of();
    }

    @WithLock(name = "queue")
    List<String> queue() {
      return CurrentLease.get().names();
    }

    @WithLock(name = "desk", waitTime = "0", fallback = "refuse")
    void print() throws IOException {}

    void refuse(LockTimeoutException busy) throws IOException {
      throw new IOException(busy);
    }

    @WithLock(name = "desk", waitTime = "0", fallback = "later")
    CompletableFuture<String> call(String who) {
      return completedFuture("called");
    }

    @WithLock(name = "desk", waitTime = "0", fallback = "sorry")
    Mono<String> ask() {
      return Mono.just("answer");
    }

    Mono<String> sorry() {
      return Mono.just("sorry");
    }

    CompletableFuture<String> later(String who) {
      return completedFuture("later, " + who);
    }

    @WithLock(name = "desk", waitTime = "0")
    int strict() {
      return 1;
    }
  }

  private static void whileBusy(ThrowingConsumer<Desk> test) {
    Fixture.application(Desk.class)
        .run(context -> {
          Desk desk = context.getBean(Desk.class);
          assertThat(desk.count(() -> 3)).isEqualTo(3);
          try (Lease _ = RIVAL.lock("desk").acquire(PATIENCE)) {
            test.accept(desk);
          }
        });
  }

  @Test
  void answersForABusyLock() {
    whileBusy(desk -> {
      assertThat(desk.count(() -> 3)).isEqualTo(-1);
      assertThat(desk.tryOnce()).isFalse();
      assertThat(desk.serve("Ann", 7)).startsWith("Ann 7 ").contains("desk");
      assertThat(desk.call("Ann").join()).isEqualTo("later, Ann");
      assertThat(desk.ask().block()).isEqualTo("sorry");
      assertThatThrownBy(desk::print).isInstanceOf(IOException.class);
    });
  }

  @Test
  void aNativeImageKeepsTheFallbackAndTheClassFile() {
    var beans = new DefaultListableBeanFactory();
    beans.registerBeanDefinition("desk", new RootBeanDefinition(Desk.class));
    RuntimeHints hints = new RuntimeHints();
    // Spring 6 and 7 share no way to build the real one.
    var generation =
        (GenerationContext)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {GenerationContext.class},
                (_, _, _) -> hints);

    new WithLockHints()
        .processAheadOfTime(RegisteredBean.of(beans, "desk"))
        .applyTo(generation, null);

    assertThat(hints.reflection().getTypeHint(Desk.class).methods().map(ExecutableHint::getName))
        .contains("closed", "excuse");
    assertThat(
            RuntimeHintsPredicates.resource()
                .forResource("dev/redlock/spring/FallbackTest$Desk.class"))
        .accepts(hints);
  }

  @Test
  void keepsItsOwnAdvice() {
    whileBusy(desk -> assertThat(desk.names()).containsExactly("queue"));
  }

  @Test
  void doesNotHideAnotherLocksTimeoutInsideTheMethod() {
    whileBusy(desk ->
        assertThatThrownBy(() -> desk.countElsewhere(desk::strict))
            .isInstanceOf(LockTimeoutException.class));
  }
}
