package dev.redlock.spring;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.Delimiter;

/**
 * The {@code redlock.*} properties. Null leaves a setting at the builder's default.
 *
 * @param nodes URIs of the 1 to 9 independent Redis servers, such as redis://a,redis://b,redis://c.
 *     Defaults to the Redis that the application has named in spring.data.redis.
 * @param leaseTime How long a lease lasts without a renewal, and so how long a crashed holder
 *     blocks others. Defaults to 10s, or max-lease-time if that is lower.
 * @param maxLeaseTime Longest lease time of any client of these nodes, which sets the restart wait.
 *     Defaults to 10s. Raise it in every client before any lease-time.
 * @param nodeTimeout How long a node may take to answer. Defaults to 500ms.
 * @param keyPrefix What every key and channel starts with. Defaults to "lock:".
 * @param username ACL user for nodes whose URI names none. It replaces the user of the
 *     application's own Redis.
 * @param password Password for nodes whose URI has none. It replaces the password of the
 *     application's own Redis.
 * @param ssl TLS settings.
 */
@ConfigurationProperties("redlock")
public record RedlockProperties(
    // The builder splits the text, since Boot would also cut it at a comma in a password.
    @DefaultValue @Delimiter(Delimiter.NONE) List<String> nodes,
    @Nullable Duration leaseTime,
    @Nullable Duration maxLeaseTime,
    @Nullable Duration nodeTimeout,
    @Nullable String keyPrefix,
    @Nullable String username,
    @Nullable String password,
    @DefaultValue Ssl ssl) {

  /**
   * The {@code redlock.ssl.*} properties.
   *
   * @param bundle Name of the SSL bundle for rediss:// nodes and bare hosts.
   */
  public record Ssl(@Nullable String bundle) {}

  /** Shows no values, since the nodes may hold passwords. */
  @Override
  public String toString() {
    return "RedlockProperties";
  }
}
