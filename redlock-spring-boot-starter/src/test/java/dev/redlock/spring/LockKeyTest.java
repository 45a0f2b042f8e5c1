package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class LockKeyTest {

  record Order(String id) {}

  record Box(Object content) {}

  record Named(String id, Set<String> tags) {
    @Override
    public String toString() {
      return id;
    }
  }

  static class Tenant {
    public String id() {
      return "acme";
    }
  }

  public static class Skus {
    public static String normal(String sku) {
      return sku.strip();
    }
  }

  static class Keys {
    @WithLock(name = "k", key = "#value")
    String plain(Object value) {
      return name();
    }

    @WithLock(name = "k", key = "#a + '/' + #p1")
    String joined(Object a, Object b) {
      return name();
    }

    @WithLock(
        name = "k",
        key = {"@tenant.id()", "#order.id"})
    String parts(Order order) {
      return name();
    }

    @WithLock(name = "k", key = "#region ?: 'all'")
    String defaulted(String region) {
      return name();
    }

    @WithLock(name = "k", key = "#a == null ? 'none' : ('a' + #a + (#b ?: '-' + #c)).trim()")
    String branching(String a, String b, String c) {
      return name();
    }

    @WithLock(name = "k", key = "T(dev.redlock.spring.LockKeyTest.Skus).normal(#sku)")
    String typed(String sku) {
      return name();
    }

    private static String name() {
      return CurrentLease.get().names().getFirst();
    }
  }

  private static void withKeys(Consumer<Keys> test) {
    Fixture.application(Keys.class)
        .withBean("tenant", Tenant.class)
        .run(context -> test.accept(context.getBean(Keys.class)));
  }

  @Test
  void joinsThePartsWithColons() {
    withKeys(keys -> {
      assertThat(keys.plain(42)).isEqualTo("k:42");
      assertThat(keys.plain(Optional.of("x"))).isEqualTo("k:x");
      assertThat(keys.plain(List.of("a", 1))).isEqualTo("k:a:1");
      assertThat(keys.plain(new int[] {1, 2})).isEqualTo("k:1:2");
      assertThat(keys.joined(LocalDate.of(2027, 1, 2), 7L)).isEqualTo("k:2027-01-02/7");
      assertThat(keys.parts(new Order("9"))).isEqualTo("k:acme:9");
      assertThat(keys.defaulted(null)).isEqualTo("k:all");
      assertThat(keys.branching(null, null, null)).isEqualTo("k:none");
      assertThat(keys.branching("1", "2", null)).isEqualTo("k:a12");
    });
  }

  /** In an executable jar, that is what the common pool's threads are like. */
  @Test
  void aTypeIsFoundOnAThreadWhoseClassLoaderCannotSeeTheApplication() {
    withKeys(keys ->
        Fixture.inBackground(
                () -> {
                  Thread.currentThread()
                      .setContextClassLoader(ClassLoader.getPlatformClassLoader());
                  assertThat(keys.typed(" a ")).isEqualTo("k:a");
                })
            .join());
  }

  @Test
  void argumentsStayText() {
    withKeys(keys -> {
      for (String text : List.of("#{1+1}", "${user.home}", "T(Math).abs(-1)", "#value", "'")) {
        assertThat(keys.plain(text)).isEqualTo("k:" + text);
        assertThat(keys.joined(text, text)).isEqualTo("k:" + text + "/" + text);
      }
    });
  }

  @Test
  void aNullPartIsAnErrorAndNotASharedLock() {
    withKeys(keys -> {
      refused(() -> keys.plain(null), "Keys.plain: a key part is null");
      refused(() -> keys.plain(Optional.empty()), "null");
      refused(() -> keys.plain(Arrays.asList("a", null)), "null");
      refused(() -> keys.plain(new ArrayList<>()), "no parts");
      refused(() -> keys.joined("a", null), "null");
      refused(() -> keys.joined(null, "b"), "null");
      refused(() -> keys.parts(new Order(null)), "null");
      refused(() -> keys.branching("1", null, null), "null");
      refused(() -> keys.parts(null), "null");
    });
  }

  @Test
  void aPartThatWouldDifferBetweenCallersIsAnError() {
    withKeys(keys -> {
      refused(() -> keys.plain(new Tenant()), "no toString");
      refused(() -> keys.joined("a", new Tenant()), "no toString");
      refused(() -> keys.plain(Set.of("a", "b")), "order");
      Map<String, Integer> map = Map.of("a", 1, "b", 2);
      for (Object unordered : List.of(map, map.keySet(), map.values())) {
        for (Object part :
            List.of(unordered, List.of(List.of(unordered)), Optional.of(unordered))) {
          refused(() -> keys.plain(part), "order");
          refused(() -> keys.joined("a", part), "order");
          refused(() -> keys.joined(part, "b"), "order");
        }
      }
      refused(() -> keys.joined("a", List.of(new Tenant())), "no toString");
    });
  }

  @Test
  void aRecordIsRefusedIfItsTextWouldDifferBetweenCallers() {
    withKeys(keys -> {
      for (Object unordered : List.of(Set.of("a", "b"), Map.of("a", 1))) {
        refused(() -> keys.plain(new Box(unordered)), "order");
        refused(() -> keys.joined("a", new Box(List.of(new Box(unordered)))), "order");
      }
      refused(() -> keys.plain(new Box(new int[] {1})), "no toString");
      assertThat(keys.plain(new Box(null))).isEqualTo("k:Box[content=null]");
      assertThat(keys.plain(new Box(List.of(1)))).isEqualTo("k:Box[content=[1]]");
      assertThat(keys.plain(new Named("n", Set.of("a", "b")))).isEqualTo("k:n");
    });
  }

  private static void refused(ThrowingCallable call, String message) {
    assertThatThrownBy(call)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message);
  }
}
