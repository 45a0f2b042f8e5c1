package dev.redlock.spring;

import static dev.redlock.spring.ClientRunner.skipRestartWait;
import static dev.redlock.spring.Fixture.LEASE;
import static dev.redlock.spring.Fixture.NODES;
import static dev.redlock.spring.Fixture.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.Certificates;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** A text or a variable means the same here as to the builder and the command line. */
class SettingsTest {
  private static final RedisNode SERVER = NODES.node(0);

  /** A context with these variables, which override the properties of its file. */
  private static ApplicationContextRunner with(Map<String, ?> variables, Map<String, ?> file) {
    Map<String, Object> all = new HashMap<>();
    all.put("REDLOCK_NODES", SERVER.uri());
    all.put("REDLOCK_MAX_LEASE_TIME", LEASE.toString());
    all.putAll(variables);
    return Fixture.withoutProperties()
        .withInitializer(context -> {
          var sources = context.getEnvironment().getPropertySources();
          sources.replace(
              "systemEnvironment", new SystemEnvironmentPropertySource("systemEnvironment", all));
          sources.addLast(new MapPropertySource("file", Map.copyOf(file)));
        });
  }

  private static void assertPrefix(ApplicationContext context, String prefix)
      throws InterruptedException {
    String name = UUID.randomUUID().toString();
    try (Lease lease = context.getBean(Redlock.class).lock(name).acquire(PATIENCE)) {
      assertThat(SERVER.keys()).contains(prefix + lease.names().getFirst());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ab,cd", "ab, cd", "ab,,cd,", "a;b c"})
  void aSeparatorInAPasswordIsPartOfIt(String password) {
    NODES.forEach(node ->
        node.call("ACL", "SETUSER", "odd", "reset", "on", ">" + password, "~*", "&*", "+@all"));
    String first = "redis://odd:" + password + "@" + SERVER.address();
    String all =
        first
            + ", redis://odd:"
            + password
            + "@"
            + NODES.node(1).address()
            + ","
            + NODES.node(2).uri();
    try (Redlock built = Redlock.builder().nodes(all).maxLeaseTime(LEASE).build()) {
      Fixture.awaitVoting(built);
      with(Map.of("REDLOCK_NODES", all), Map.of())
          .run(context ->
              assertThat(Fixture.awaitVoting(context.getBean(Redlock.class)).nodes())
                  .isEqualTo(built.nodes()));
    }
    Fixture.withoutProperties()
        .withPropertyValues("redlock.nodes[0]=" + first, "redlock.max-lease-time=" + LEASE)
        .run(context -> assertPrefix(context, "lock:"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"REDLOCK_PREFIX", "REDLOCK_KEY_PREFIX", "REDLOCK_KEYPREFIX"})
  void eachSpellingOfThePrefixOverridesTheFile(String variable) {
    for (String property : new String[] {"redlock.key-prefix", "redlock.prefix"}) {
      with(Map.of(variable, "lock:"), Map.of(property, "file:"))
          .run(context -> assertPrefix(context, "lock:"));
    }
  }

  @Test
  void anEmptyPrefixCountsAndOtherEmptyVariablesDoNot() {
    Map<String, String> empty = new HashMap<>();
    for (String name :
        "PREFIX LEASE_TIME NODE_TIMEOUT USERNAME PASSWORD CACERT CERT KEY".split(" ", -1)) {
      empty.put("REDLOCK_" + name, "");
    }
    skipRestartWait(Redlock.builder().nodes(SERVER.uri()).keyPrefix(""));
    with(empty, Map.of()).run(context -> assertPrefix(context, ""));
  }

  @Test
  void twoPrefixesInOneSourceAreRefused() {
    with(Map.of("REDLOCK_PREFIX", "a:", "REDLOCK_KEY_PREFIX", "b:"), Map.of())
        .run(context -> assertThat(context).getFailure().hasMessageContaining("different values"));
  }

  @ParameterizedTest
  @CsvSource({"1.2s, PT1.2S", "1 S 300 ms, PT1.3S", "PT1S, PT1S", "1400, PT1.4S"})
  void timesTakeTheFormsOfTheCommandLineToo(String text, Duration time) {
    with(Map.of("REDLOCK_LEASE_TIME", "${TIME}", "TIME", text), Map.of())
        .run(c -> assertThat(c.getBean(RedlockProperties.class).leaseTime()).isEqualTo(time));
  }

  @Test
  void theCommandLinesPemFilesTurnTlsOn() {
    Certificates files = Certificates.shared();
    try (RedisNodes secure = RedisNodes.builder(1).mutualTls().start()) {

      with(
              Map.of(
                  "REDLOCK_NODES", secure.node(0).address(),
                  "REDLOCK_CACERT", files.authority().toString(),
                  "REDLOCK_CERT", files.clientCertificate().toString(),
                  "REDLOCK_KEY", files.clientKey().toString()),
              Map.of())
          .run(context -> ClientRunner.assertLocksOn(context, secure.node(0), 0));
    }
    with(Map.of("REDLOCK_KEY", files.clientKey().toString()), Map.of())
        .run(context -> assertThat(context).getFailure().hasMessageContaining("REDLOCK_CERT"));
  }
}
