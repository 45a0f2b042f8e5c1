package dev.redlock.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.internal.transport.NodeUri.Address;
import dev.redlock.internal.transport.NodeUri.UserInfo;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads lists of nodes. {@code java.net.URI} will not do: it gives no host for names with '_', and
 * its exceptions quote the password. These errors name a node by its position and quote nothing, as
 * any part of a malformed URI may be a password.
 */
public final class NodeUris {

  private static final String SPACE = "\\s\\u00A0\\u3000\\uFEFF";
  private static final String SEPARATOR = "[,;\\uFF0C" + SPACE + "]";
  private static final Pattern SEPARATORS = Pattern.compile(SEPARATOR + "++");

  /** It starts only at the first of a run of separators, or a long run would take minutes. */
  private static final Pattern BEFORE_SCHEME =
      Pattern.compile("(?<!" + SEPARATOR + ")" + SEPARATOR + "++(?=[A-Za-z][A-Za-z+-]*+://)");

  private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z+-]*+)://");
  private static final Pattern KNOWN_SCHEME =
      Pattern.compile("(?:(?:redis|valkey)(s?)(?:-sentinel|-cluster)?)?");
  private static final Pattern ADDRESS =
      Pattern.compile("(?:\\[([0-9A-Fa-f:.]+(?:%[\\w.-]+)?)]|([\\w.-]+))(?::(\\d{1,5}))?");
  private static final Pattern REST =
      Pattern.compile("([^/?#]*)(?:/([^?#]*))?(?:\\?([^#]*))?(?:#(.*))?");

  private static final Pattern SECRET_PARAMETER =
      Pattern.compile("(?i)[?&]\\w*(password|username)=");

  /** At the end, so that a separator in a password does not turn the rest of it into a host. */
  private static final Pattern NAMED_PRIMARY = Pattern.compile("(?i)[?&]sentinelMasterId=[^&?]++$");

  private static final int MAX_CHARACTERS = 32_768;
  private static final int MAX_NODES = 9;

  /** Each Sentinel takes a thread. */
  private static final int MAX_SENTINELS = 15;

  private static final int MAX_SEEDS = 1000;
  private static final int PORT = 6379;
  private static final int SENTINEL_PORT = 26379;

  private final List<NodeUri> nodes = new ArrayList<>();

  private NodeUris() {}

  /** Each text may list several nodes, or be part of a URI that was cut at its commas. */
  public static List<NodeUri> parse(List<String> texts) {
    if (texts.stream().mapToLong(text -> text.length() + 1L).sum() > MAX_CHARACTERS + 1) {
      throw new IllegalArgumentException(
          "The node list is too long; the limit is " + MAX_CHARACTERS + " characters");
    }
    NodeUri memory =
        MemoryNodes.find(
            texts.stream().flatMap(SEPARATORS::splitAsStream).filter(t -> !t.isEmpty()).toList());
    if (memory != null) {
      return List.of(memory);
    }
    NodeUris parser = new NodeUris();
    for (String chunk : BEFORE_SCHEME.split(String.join("\n", texts), -1)) {
      parser.parseChunk(chunk);
    }
    if (parser.nodes.isEmpty()) {
      throw new IllegalArgumentException("No nodes are listed; give 1 to 9 Redis URIs");
    }
    if (parser.nodes.size() > MAX_NODES) {
      throw new IllegalArgumentException(
          parser.nodes.size() + " nodes are listed; the limit is " + MAX_NODES);
    }
    return List.copyOf(parser.nodes);
  }

  /** A chunk is at most one URI with a scheme, and then any number of bare hosts. */
  private void parseChunk(String chunk) {
    Matcher leading = SEPARATORS.matcher(chunk);
    String text = leading.lookingAt() ? chunk.substring(leading.end()) : chunk;
    Matcher scheme = SCHEME.matcher(text);
    String kind = scheme.lookingAt() ? scheme.group(1).toLowerCase(Locale.ROOT) : "";
    text = kind.isEmpty() ? text : text.substring(scheme.end());

    int at = text.lastIndexOf('@');
    if (at >= 0 && kind.isEmpty()) {
      throw bad("has credentials but no scheme; start it with redis:// or rediss://");
    }
    if (at >= 0 && SECRET_PARAMETER.matcher(text.substring(0, at)).find()) {
      throw bad("has an '@' behind its '?'; write it as %40");
    }
    UserInfo credentials = credentials(at < 0 ? "" : text.substring(0, at));
    List<String> pieces = List.of(SEPARATORS.split(text.substring(at + 1), -1));
    int used = kind.isEmpty() ? 0 : piecesOfUri(kind, pieces);
    if (used > 0) {
      List<String> own = pieces.subList(0, used).stream().filter(p -> !p.isEmpty()).toList();
      nodes.add(parseNode(kind, credentials, String.join(",", own)));
    }
    for (String host : pieces.subList(used, pieces.size())) {
      if (!host.isEmpty()) {
        nodes.add(parseNode("", UserInfo.NONE, host));
      }
    }
  }

  /** A cluster's URI takes all the hosts that follow, and a Sentinel URI ends with its name. */
  private static int piecesOfUri(String kind, List<String> pieces) {
    if (kind.endsWith("-sentinel")) {
      for (int count = 1; count <= Math.min(pieces.size(), 4 * MAX_SENTINELS); count++) {
        String soFar = String.join(",", pieces.subList(0, count));
        if (soFar.contains("#") || NAMED_PRIMARY.matcher(soFar).find()) {
          return count;
        }
      }
    }
    return kind.contains("-") ? pieces.size() : 1;
  }

  private NodeUri parseNode(String kind, UserInfo credentials, String text) {
    Matcher scheme = KNOWN_SCHEME.matcher(kind);
    if (!scheme.matches()) {
      throw bad(
          "has an unknown scheme; use redis://, redis-sentinel:// or redis-cluster://, with rediss"
              + " in place of redis for TLS. valkey and valkeys mean the same");
    }
    boolean tls = "s".equals(scheme.group(1));
    boolean sentinel = kind.endsWith("-sentinel");
    boolean cluster = kind.endsWith("-cluster");
    Matcher parts = REST.matcher(text);
    if (!parts.matches()) {
      throw bad("is not a URI");
    }
    // A Sentinel that is listed twice must not count twice.
    Set<Address> addresses = new LinkedHashSet<>();
    for (String address : parts.group(1).split(",", -1)) {
      addresses.add(address(address, sentinel ? SENTINEL_PORT : PORT));
    }
    int limit = sentinel ? MAX_SENTINELS : MAX_SEEDS;
    if (addresses.size() > limit) {
      throw bad("lists " + addresses.size() + " hosts; the limit is " + limit);
    }
    String database = parts.group(2) == null || parts.group(2).isEmpty() ? "0" : parts.group(2);
    if (!database.matches("\\d{1,9}")) {
      throw bad("has a path that is not a database number");
    }
    if (cluster && Integer.parseInt(database) != 0) {
      throw bad("has a database number, but a Redis Cluster is used on database 0 only");
    }
    if (!sentinel && (parts.group(3) != null || parts.group(4) != null)) {
      throw bad("has a '?' or '#' part, which only a redis-sentinel:// URI takes");
    }
    return new NodeUri(
        List.copyOf(addresses),
        tls,
        kind.isEmpty(),
        credentials,
        Integer.parseInt(database),
        sentinel ? sentinel(parts.group(3), parts.group(4)) : null,
        cluster);
  }

  private Address address(String text, int defaultPort) {
    Matcher address = ADDRESS.matcher(text);
    if (!address.matches()) {
      throw bad(
          text.isEmpty()
              ? "has no host"
              : "has a malformed host or port; write host, host:port or [IPv6]:port");
    }
    int port = address.group(3) == null ? defaultPort : Integer.parseInt(address.group(3));
    if (port < 1 || port > 65_535) {
      throw bad("has a port outside 1 to 65535");
    }
    if (address.group(2) != null && address.group(2).matches("\\d+")) {
      throw bad("has a number for a host; write host:port without spaces");
    }
    String host = address.group(1) != null ? address.group(1) : address.group(2);
    return new Address(host.toLowerCase(Locale.ROOT), port);
  }

  private UserInfo credentials(String text) {
    int colon = text.indexOf(':');
    String user = colon < 0 ? "" : text.substring(0, colon);
    // With one word before the '@', redis-cli takes it as the password, and so do we.
    String password = text.substring(colon + 1);
    if (SEPARATORS.matcher(user).find()
        || text.contains("\n")
        || (password.contains("@") && SEPARATORS.matcher(password).find())) {
      throw bad(
          "has a separator before its '@', which is ambiguous; give each node with credentials a"
              + " scheme, and percent-encode the password");
    }
    return new UserInfo(decode(user), decode(password));
  }

  private NodeUri.Sentinel sentinel(@Nullable String query, @Nullable String fragment) {
    String name = fragment == null ? null : decode(fragment);
    if (query != null && fragment != null && fragment.contains("#")) {
      throw bad("has a '#' in a parameter; write it as %23");
    }
    String user = null;
    String password = null;
    for (String parameter : query == null ? new String[0] : query.split("&", -1)) {
      String[] pair = parameter.split("=", 2);
      String value = pair.length < 2 ? null : decode(pair[1]);
      switch (pair[0].toLowerCase(Locale.ROOT)) {
        case "sentinelmasterid" -> name = value;
        case "sentinelusername" -> user = value;
        case "sentinelpassword" -> password = value;
        default ->
            throw bad(
                "has an unknown parameter; use sentinelUsername, sentinelPassword or"
                    + " sentinelMasterId");
      }
    }
    if (name == null) {
      throw bad("does not name its primary; end it with #name");
    }
    return new NodeUri.Sentinel(name, new UserInfo(user, password));
  }

  private @Nullable String decode(String text) {
    try {
      return text.isEmpty() ? null : URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw bad("has a '%' that starts no escape; write it as %25");
    }
  }

  private IllegalArgumentException bad(String problem) {
    return new IllegalArgumentException("The URI of node " + (nodes.size() + 1) + " " + problem);
  }
}
