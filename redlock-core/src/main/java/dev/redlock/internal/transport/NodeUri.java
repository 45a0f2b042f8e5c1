package dev.redlock.internal.transport;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the node list: where a node is, and how to sign in. Its text never shows
 * credentials.
 *
 * @param addresses the server, its Sentinels, or the seeds of a cluster
 * @param bare whether it was written without a scheme, so that the builder decides on TLS
 * @param cluster whether it is a whole Redis Cluster, which gives three nodes
 */
public record NodeUri(
    List<Address> addresses,
    boolean tls,
    boolean bare,
    UserInfo credentials,
    int database,
    @Nullable Sentinel sentinel,
    boolean cluster) {

  /** A host and a port. */
  public record Address(String host, int port) {

    /** Whether the host is an IP address, and not a name. */
    boolean isNumeric() {
      return host.contains(":") || host.matches("[\\d.]+");
    }

    @Override
    public String toString() {
      if (port == MemoryNodes.PORT) {
        return host;
      }
      return (host.contains(":") ? '[' + host + ']' : host) + ':' + port;
    }
  }

  /** What AUTH is given. */
  public record UserInfo(@Nullable String username, @Nullable String password) {
    static final UserInfo NONE = new UserInfo(null, null);

    /** Takes from {@code defaults} what is missing here. */
    UserInfo or(UserInfo defaults) {
      return new UserInfo(
          username != null ? username : defaults.username,
          password != null ? password : defaults.password);
    }

    @Override
    public String toString() {
      return "UserInfo";
    }
  }

  /** What Sentinels are asked for, and with which credentials. */
  public record Sentinel(String primaryName, UserInfo credentials) {}

  /** Whether Sentinels or a cluster's members say which server is behind the node. */
  public boolean isWatched() {
    return cluster || sentinel != null;
  }

  /** Whether it is a {@code memory:} URI, whose node lives inside this JVM. */
  public boolean isInMemory() {
    return addresses.getFirst().port() == MemoryNodes.PORT;
  }

  NodeUri with(UserInfo otherCredentials, boolean otherTls) {
    return new NodeUri(addresses, otherTls, bare, otherCredentials, database, sentinel, cluster);
  }

  /** The server, whatever the database. */
  public String server() {
    String hosts = addresses.stream().map(Address::toString).collect(Collectors.joining(","));
    return sentinel == null ? hosts : hosts + '#' + sentinel.primaryName();
  }

  @Override
  public String toString() {
    return database == 0 ? server() : server() + '/' + database;
  }
}
