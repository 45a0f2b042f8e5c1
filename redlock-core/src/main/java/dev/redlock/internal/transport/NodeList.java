package dev.redlock.internal.transport;

import dev.redlock.internal.transport.NodeUri.UserInfo;
import java.util.List;

/** Checks a list of nodes as a whole, and fills in what its URIs leave open. */
public final class NodeList {

  private NodeList() {}

  /** {@code hasTlsSettings} turns TLS on for bare hosts. */
  public static List<NodeUri> resolve(
      List<NodeUri> nodes, UserInfo defaults, boolean hasTlsSettings, String keyPrefix) {
    refuseAmbiguity(nodes, hasTlsSettings);
    if (nodes.stream().anyMatch(NodeUri::cluster)) {
      checkCluster(nodes, keyPrefix);
    }
    List<NodeUri> resolved =
        nodes.stream()
            .map(node -> node.with(node.credentials().or(defaults), usesTls(node, hasTlsSettings)))
            .toList();
    if (hasTlsSettings && resolved.stream().noneMatch(NodeUri::tls)) {
      throw new IllegalArgumentException(
          "TLS is set up, but every node is plain redis://; write rediss://");
    }
    return resolved;
  }

  /**
   * In {@code rediss://:password@a,b,c/2}, each part may be meant for one host or for all. A wrong
   * guess would send a password in clear or to the wrong server, or lock in the wrong database.
   */
  private static void refuseAmbiguity(List<NodeUri> nodes, boolean hasTlsSettings) {
    for (int i = 1; i < nodes.size(); i++) {
      NodeUri before = nodes.get(i - 1);
      NodeUri node = nodes.get(i);
      if (!node.bare() || before.isWatched()) {
        continue;
      }
      if (usesTls(before, hasTlsSettings) != hasTlsSettings) {
        throw ambiguous(i, "the scheme, which decides on TLS,");
      }
      if (!before.credentials().equals(UserInfo.NONE)) {
        throw ambiguous(i, "the password");
      }
      if (before.database() != node.database()) {
        throw ambiguous(i, "the database number");
      }
    }
  }

  private static IllegalArgumentException ambiguous(int index, String part) {
    return new IllegalArgumentException(
        ("The node list is ambiguous: node %d has no scheme, so %s may be meant for both node %d"
                + " and node %d, or for one of them. Write a whole URI for each node, as in"
                + " rediss://a/1,rediss://b/1,rediss://c/1")
            .formatted(index + 1, part, index, index + 1));
  }

  private static void checkCluster(List<NodeUri> nodes, String keyPrefix) {
    if (nodes.size() > 1) {
      throw new IllegalArgumentException(
          "A Redis Cluster must be the only entry of the node list, because it gives three nodes"
              + " itself. Write all its seeds in one URI: redis-cluster://a,b,c");
    }
    if (keyPrefix.contains("{") || keyPrefix.contains("}")) {
      throw new IllegalArgumentException(
          "On a Redis Cluster the key prefix must have no braces, because the client adds its own"
              + " hash tags to spread the locks over three shards. Use a prefix such as lock:");
    }
  }

  private static boolean usesTls(NodeUri node, boolean hasTlsSettings) {
    return node.bare() ? hasTlsSettings : node.tls();
  }
}
