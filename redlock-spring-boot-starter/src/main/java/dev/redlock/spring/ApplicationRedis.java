package dev.redlock.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.ConfigurationException;
import java.net.URLEncoder;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.util.StringUtils;

/**
 * The Redis that an application has configured for itself, in the terms of the client's builder.
 *
 * @param tls whether connections use TLS
 * @param bundle the certificates for TLS, or null for those of the JVM
 */
record ApplicationRedis(
    Servers servers,
    @Nullable String username,
    @Nullable String password,
    boolean tls,
    @Nullable SslBundle bundle) {

  String uri() {
    return (tls ? "rediss" : "redis") + servers.schemeSuffix() + "://" + servers.afterScheme();
  }

  /** Shows no values, since they hold passwords. */
  @Override
  public String toString() {
    return "ApplicationRedis";
  }

  /** One server, a primary behind its Sentinels, or a Cluster, as the parts of a node URI. */
  record Servers(String schemeSuffix, String afterScheme) {
    private static final Pattern ADDRESS = Pattern.compile("[\\w.:%\\[\\]-]+");

    static Servers standalone(String address, int database) {
      return new Servers("", join(List.of(address)) + "/" + database);
    }

    static Servers cluster(List<String> members) {
      return new Servers("-cluster", join(members));
    }

    static Servers sentinel(
        List<String> sentinels,
        String primary,
        int database,
        @Nullable String username,
        @Nullable String password) {
      StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
      if (username != null && !username.isEmpty()) {
        query.add("sentinelUsername=" + encode(username));
      }
      if (password != null && !password.isEmpty()) {
        query.add("sentinelPassword=" + encode(password));
      }
      return new Servers(
          "-sentinel", join(sentinels) + "/" + database + query + "#" + encode(primary));
    }

    /** Boot writes an IPv6 host with or without brackets, and a URI needs them. */
    static String address(String host, int port) {
      String name = host.strip();
      return (name.contains(":") && !name.startsWith("[") ? "[" + name + "]" : name) + ":" + port;
    }

    /** A separator in a host would otherwise turn one server into several nodes. */
    private static String join(List<String> addresses) {
      if (!addresses.stream().allMatch(ADDRESS.asMatchPredicate())) {
        throw new ConfigurationException(
            "A host of the application's Redis (spring.data.redis.*) is not a host name or an IP"
                + " address. If it is a URI, put it in spring.data.redis.url.");
      }
      return String.join(",", addresses);
    }

    private static String encode(String text) {
      return StringUtils.replace(URLEncoder.encode(text, UTF_8), "+", "%20");
    }

    /** Shows no values, since they may hold the password of the Sentinels. */
    @Override
    public String toString() {
      return "Servers";
    }
  }
}
