package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.autoconfigure.json.JsonTest;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.test.annotation.DirtiesContext.HierarchyMode;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.DynamicPropertyRegistrar;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.TestPropertySource;

/** Loads the contexts of a user's tests as Spring's test framework does. */
@ExtendWith(OutputCaptureExtension.class)
class TestSliceTest {

  interface Orders {
    @WithLock(name = "orders")
    Optional<Lease> place(Supplier<Optional<Lease>> work);
  }

  static class OrderService implements Orders {
    @Override
    public Optional<Lease> place(Supplier<Optional<Lease>> work) {
      return work.get();
    }
  }

  @JsonTest
  @ContextConfiguration(classes = OrderService.class)
  static class Slice {}

  @AutoConfigureRedlock
  @TestPropertySource(properties = "redlock.nodes=memory:")
  static class SliceWithLocks extends Slice {}

  static class LateNodes {
    @Bean
    DynamicPropertyRegistrar nodes() {
      return registry -> registry.add("redlock.nodes", () -> "memory:");
    }
  }

  @AutoConfigureRedlock
  @ContextConfiguration(classes = LateNodes.class)
  static class SliceWithLateNodes extends Slice {}

  @Test
  void aSliceWithoutTheAdviceSaysSo(CapturedOutput output) {
    load(Slice.class, context -> assertThat(context.getBeanNamesForType(Redlock.class)).isEmpty());

    assertThat(output)
        .contains("[place]", OrderService.class.getName(), "WITHOUT", "@AutoConfigureRedlock");
  }

  @ParameterizedTest
  @ValueSource(classes = {SliceWithLocks.class, SliceWithLateNodes.class})
  void aSliceCanLockInMemory(Class<?> slice, CapturedOutput output) {
    load(
        slice,
        context -> {
          try (Redlock rival = Redlock.connect("memory:")) {
            assertThat(context.getBean(OrderService.class).place(rival.lock("orders")::tryAcquire))
                .isEmpty();
            assertThat(rival.lock("orders").tryWithLock(_ -> "free")).contains("free");
          }
        });

    assertThat(output).doesNotContain("WITHOUT");
  }

  private static void load(Class<?> testClass, Consumer<ApplicationContext> check) {
    TestContext test = new TestContextManager(testClass).getTestContext();
    try {
      check.accept(test.getApplicationContext());
    } finally {
      test.markApplicationContextDirty(HierarchyMode.EXHAUSTIVE);
    }
  }
}
