package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.mock.env.MockEnvironment;

class PasswordSanitizerTest {
  private final MockEnvironment environment = new MockEnvironment().withProperty("PW", "secret");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis://${PW}@a",
        "redis://:${PW}@a:6379",
        "redis://a, rediss://user:${PW}@b:1/2",
        "redis://:other@a;redis://${PW}@b:1 redis://c",
        "redis-sentinel://s1,s2?sentinelPassword=${PW}#main",
        "redis-sentinel://:other@s1,s2?SENTINELPASSWORD=${PW}&sentinelMasterId=main",
        "redis-sentinel://${PW}@s1:1,s2:2?sentinelPassword=other#main",
        "redis-sentinel://s1?sentinelMasterId=main&sentinelPassword=${PW},redis://b"
      })
  void hidesAPasswordInItsUriInEachElementAndInItsSource(String nodes) {
    environment.setProperty("redlock.nodes", nodes);
    String resolved = environment.getProperty("redlock.nodes");

    assertThat(shown("PW", "secret")).isEqualTo(SanitizableData.SANITIZED_VALUE);
    assertThat(shown("sun.java.command", "App --redlock.nodes=" + resolved))
        .doesNotContain("secret");
    for (String element : resolved.split(",", -1)) {
      assertThat(shown("redlock.nodes", element)).doesNotContain("secret");
    }
    assertThat(shown("redlock.key-prefix", "main:")).isEqualTo("main:");
  }

  @Test
  void hidesOverriddenPasswordsAndShowsNodesWithoutOne() {
    environment.setProperty("redlock.nodes", "redis://a");

    assertThat(shown("REDLOCK_NODES", "redis-sentinel://s?sentinelPassword=old#main"))
        .doesNotContain("old");
    assertThat(shown("REDLOCK_NODES", "redis://old@a")).doesNotContain("old");
    assertThat(shown("redlock.nodes", "redis://a")).isEqualTo("redis://a");
  }

  @Test
  void hidesAPasswordWithACommaButNotItsParts() {
    environment.setProperty("redlock.nodes", "redis://:ab, cd@a,redis://b");

    assertThat(shown("PW", "ab, cd")).isEqualTo(SanitizableData.SANITIZED_VALUE);
    assertThat(shown("other", "abcd")).isEqualTo("abcd");
  }

  @ParameterizedTest
  @ValueSource(strings = {"url=redis://app:${PW}@a", "password=${PW}", "sentinel.password=${PW}"})
  void hidesThePasswordsOfTheApplicationsRedisIfLocksUseIt(String property) {
    String[] pair = ("spring.data.redis." + property).split("=", 2);
    environment.setProperty(pair[0], pair[1]);

    assertThat(shown("PW", "secret")).isEqualTo(SanitizableData.SANITIZED_VALUE);
    assertThat(shown(pair[0], environment.getProperty(pair[0]))).doesNotContain("secret");
    assertThat(shown(pair[0], pair[1].replace("${PW}", "old"))).doesNotContain("old");
  }

  private String shown(String key, String value) {
    return (String)
        new PasswordSanitizer(environment).apply(new SanitizableData(null, key, value)).getValue();
  }
}
