package dev.redlock.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.ConfigurationException;
import dev.redlock.spring.ApplicationRedis.Servers;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Reads {@code spring.data.redis.*} by the rules of Boot 3.5 and 4. Boot's own class for these
 * properties cannot tell a named localhost from its fallback, and Boot 4 has that class only
 * together with Spring Data Redis.
 */
final class ApplicationRedisProperties {
  private static final String PREFIX = "spring.data.redis.";
  private static final Pattern URL =
      Pattern.compile(
          "(?i)redis(?<tls>s)?://(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?(?<address>[^/?#@]+)"
              + "(?:/(?<database>\\d{0,9}))?(?:[?#].*)?");

  private final Binder binder;

  ApplicationRedisProperties(Environment environment) {
    binder = Binder.get(environment);
  }

  /** A port or a password alone names no server, since the host is then Boot's fallback. */
  boolean namesAServer() {
    return Stream.of("url", "host").anyMatch(name -> StringUtils.hasText(text(name)))
        || Stream.of("sentinel.nodes", "cluster.nodes", "masterreplica.nodes")
            .anyMatch(name -> !list(name).isEmpty());
  }

  ApplicationRedis read(Supplier<SslBundles> bundles) {
    Matcher url = url();
    if (url == null) {
      String address = Servers.address(text("host"), number("port", 6379));
      Servers servers = servers(address, number("database", 0));
      return new ApplicationRedis(
          servers, text("username"), text("password"), tls(), bundle(bundles));
    }
    // The database comes from the URL on every Boot line, so that an upgrade of Boot cannot move
    // the locks to another database while older instances still hold them.
    String database = url.group("database");
    return new ApplicationRedis(
        servers(
            url.group("address"), StringUtils.hasLength(database) ? Integer.parseInt(database) : 0),
        decode(url.group("user")),
        decode(url.group("password")),
        tls(),
        bundle(bundles));
  }

  private boolean tls() {
    return sslEnabled() || urlAsksForTls();
  }

  boolean urlAsksForTls() {
    return StringUtils.startsWithIgnoreCase(text("url").strip(), "rediss:");
  }

  private @Nullable SslBundle bundle(Supplier<SslBundles> bundles) {
    String name = text("ssl.bundle");
    return sslEnabled() && !name.isEmpty() ? bundles.get().getBundle(name) : null;
  }

  private boolean sslEnabled() {
    return binder
        .bind(PREFIX + "ssl.enabled", Boolean.class)
        .orElseGet(() -> !text("ssl.bundle").isEmpty());
  }

  private Servers servers(String standalone, int database) {
    List<String> sentinels = addresses("sentinel.nodes");
    String primary = text("sentinel.master").strip();
    if (sentinels.isEmpty() != primary.isEmpty()) {
      throw new ConfigurationException(
          "Set both spring.data.redis.sentinel.master and spring.data.redis.sentinel.nodes");
    }
    if (!sentinels.isEmpty()) {
      return Servers.sentinel(
          sentinels, primary, database, text("sentinel.username"), text("sentinel.password"));
    }
    List<String> members = addresses("cluster.nodes");
    if (!members.isEmpty()) {
      return Servers.cluster(members);
    }
    // Replicas cannot vote, so only the first server of that list, the primary, is a node.
    List<String> replicated = addresses("masterreplica.nodes");
    return Servers.standalone(replicated.isEmpty() ? standalone : replicated.getFirst(), database);
  }

  /** Not {@code java.net.URI}, whose exceptions quote the password. */
  private @Nullable Matcher url() {
    String text = text("url").strip();
    if (text.isEmpty()) {
      return null;
    }
    Matcher url = URL.matcher(text);
    if (!url.matches()) {
      throw new ConfigurationException(
          "spring.data.redis.url must be redis://[[user]:password@]host[:port][/database], or the"
              + " same with rediss://");
    }
    return url;
  }

  @SuppressWarnings("UnusedException") // The cause quotes a part of the password.
  private static @Nullable String decode(@Nullable String text) {
    try {
      return text == null ? null : StringUtils.uriDecode(text, UTF_8);
    } catch (IllegalArgumentException _) {
      throw new ConfigurationException(
          "spring.data.redis.url has a '%' that starts no escape; write it as %25");
    }
  }

  /** Each entry is {@code host:port}, and an IPv6 host may lack its brackets. */
  private List<String> addresses(String name) {
    return list(name).stream()
        .map(entry -> entry.strip().replaceFirst("^([^\\[]*:.*):(\\d+)$", "[$1]:$2"))
        .toList();
  }

  private List<String> list(String name) {
    return binder.bind(PREFIX + name, Bindable.listOf(String.class)).orElseGet(List::of).stream()
        .filter(StringUtils::hasText)
        .toList();
  }

  private String text(String name) {
    return binder.bind(PREFIX + name, String.class).orElseGet(() -> "");
  }

  private int number(String name, int otherwise) {
    return binder.bind(PREFIX + name, Integer.class).orElseGet(() -> otherwise);
  }
}
