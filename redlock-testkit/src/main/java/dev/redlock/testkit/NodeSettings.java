package dev.redlock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the servers of one group have in common.
 *
 * @param password of the default user, as whom the kit itself connects
 * @param userInfo what stands before the host in a URI, with its {@code @}
 * @param untouched whether new servers go through their restart wait
 * @param keyPrefixes those for which the restart wait is skipped
 * @param lines further lines of the configuration file
 */
record NodeSettings(
    Path server,
    @Nullable String password,
    String userInfo,
    Tls tls,
    boolean shiftableClocks,
    boolean untouched,
    List<String> keyPrefixes,
    List<String> lines) {

  enum Tls {
    OFF,
    ON,
    MUTUAL
  }

  /** Quotes each word, so that a password or a path stays one word whatever is in it. */
  static String line(String directive, Object... words) {
    return Arrays.stream(words)
        .map(word ->
            word.toString().replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n"))
        .collect(joining("\" \"", directive + " \"", "\""));
  }

  static String userInfo(String user, String password) {
    return encode(user) + ":" + encode(password) + "@";
  }

  static String encode(String partOfUri) {
    return URLEncoder.encode(partOfUri, UTF_8).replace("+", "%20");
  }

  String uri(int port) {
    return scheme() + "://" + userInfo + Io.LOOPBACK + ":" + port;
  }

  /** Returns a URI that lists several servers, for the kind "cluster" or "sentinel". */
  String uri(String kind, List<RedisNode> servers) {
    String hosts = servers.stream().map(RedisNode::address).collect(joining(","));
    return scheme() + "-" + kind + "://" + userInfo + hosts;
  }

  private String scheme() {
    return tls == Tls.OFF ? "redis" : "rediss";
  }

  /** A Sentinel shares only the group's TLS. */
  NodeSettings forSentinel(@Nullable String ownPassword, List<String> sentinelLines) {
    return new NodeSettings(
        server, ownPassword, defaultUser(ownPassword), tls, false, true, List.of(), sentinelLines);
  }

  /** Returns these settings with more lines, which the present ones override. */
  NodeSettings withDefaults(List<String> defaults) {
    List<String> all = new ArrayList<>(defaults);
    all.addAll(lines);
    return new NodeSettings(
        server, password, userInfo, tls, shiftableClocks, untouched, keyPrefixes, all);
  }

  /** Returns these settings with URIs for the default user, who has all rights. */
  NodeSettings asDefaultUser() {
    return new NodeSettings(
        server,
        password,
        defaultUser(password),
        tls,
        shiftableClocks,
        untouched,
        keyPrefixes,
        lines);
  }

  static String defaultUser(@Nullable String password) {
    return password == null ? "" : userInfo("", password);
  }

  List<String> configuration(int port, Path folder) {
    List<String> all = new ArrayList<>(List.of(line("bind", Io.LOOPBACK), line("dir", folder)));
    if (tls == Tls.OFF) {
      all.add(line("port", port));
    } else {
      Certificates certificates = Certificates.shared();
      all.add(line("port", 0));
      all.add(line("tls-port", port));
      all.add(line("tls-cert-file", certificates.nodeCertificate()));
      all.add(line("tls-key-file", certificates.nodeKey()));
      all.add(line("tls-ca-cert-file", certificates.authority()));
      all.add(line("tls-auth-clients", tls == Tls.MUTUAL ? "yes" : "no"));
      all.add(line("tls-replication", "yes"));
      all.add(line("tls-cluster", "yes"));
    }
    if (password != null) {
      all.add(line("requirepass", password));
      all.add(line("masterauth", password));
    }
    all.addAll(lines);
    return all;
  }
}
