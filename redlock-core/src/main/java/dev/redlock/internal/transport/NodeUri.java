package dev.redlock.internal.transport;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where a node is and how to get in. Its text never shows credentials.
 *
 * @param addresses the server, or its Sentinels
 * @param bare written without a scheme, so that the builder's TLS settings decide
 */
public record NodeUri(
    List<Address> addresses,
    boolean tls,
    boolean bare,
    Credentials credentials,
    int database,
    @Nullable Sentinel sentinel) {

  /** A host and a port. */
  public record Address(String host, int port) {
    @Override
    public String toString() {
      return (host.contains(":") ? '[' + host + ']' : host) + ':' + port;
    }
  }

  /** What AUTH is given. */
  public record Credentials(@Nullable String username, @Nullable String password) {
    @Override
    public String toString() {
      return "Credentials";
    }
  }

  /** What Sentinels are asked for, and with which credentials. */
  public record Sentinel(String primaryName, Credentials credentials) {}

  /** Fills in what the URI leaves open. */
  public NodeUri withDefaults(Credentials defaults, boolean tlsForBareHosts) {
    Credentials merged =
        new Credentials(
            credentials.username() != null ? credentials.username() : defaults.username(),
            credentials.password() != null ? credentials.password() : defaults.password());
    return new NodeUri(
        addresses, tls || (bare && tlsForBareHosts), bare, merged, database, sentinel);
  }

  /** The server, whatever the database. */
  public String server() {
    return sentinel == null
        ? addresses.get(0).toString()
        : addresses.stream().map(Address::toString).collect(Collectors.joining(","))
            + '#'
            + sentinel.primaryName();
  }

  @Override
  public String toString() {
    return database == 0 ? server() : server() + '/' + database;
  }
}
