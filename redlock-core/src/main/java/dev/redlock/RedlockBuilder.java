package dev.redlock;

import dev.redlock.internal.Settings;
import dev.redlock.internal.Text;
import dev.redlock.internal.client.Arguments;
import dev.redlock.internal.client.DefaultAdmin;
import dev.redlock.internal.client.DefaultRedlock;
import dev.redlock.internal.transport.NodeList;
import dev.redlock.internal.transport.NodeUri;
import dev.redlock.internal.transport.NodeUris;
import dev.redlock.internal.transport.Tls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link Redlock}. Not thread-safe. */
public final class RedlockBuilder {
  /** The default of {@link #leaseTime} and of {@link #maxLeaseTime}. */
  public static final Duration DEFAULT_LEASE_TIME = Duration.ofSeconds(10);

  private static final Duration LONGEST_LEASE = Duration.ofHours(1);

  private final List<LockListener> listeners = new ArrayList<>();
  private List<NodeUri> nodes = List.of();
  private @Nullable Duration leaseTime;
  private Duration maxLeaseTime = DEFAULT_LEASE_TIME;
  private Duration nodeTimeout = Duration.ofMillis(500);
  private String keyPrefix = "lock:";
  private @Nullable String username;
  private @Nullable String password;
  private @Nullable Supplier<Credentials> credentials;
  private @Nullable SSLContext sslContext;
  private @Nullable Path trustedCertificates;
  private @Nullable Path clientCertificate;
  private @Nullable Path clientKey;

  RedlockBuilder() {}

  /** See {@link #nodes(List)}. */
  public RedlockBuilder nodes(String... uris) {
    return nodes(Arrays.asList(uris));
  }

  /**
   * Sets the nodes. One string may list several, with commas, semicolons or white space between
   * them. Write {@code rediss} in place of {@code redis} for TLS. {@code valkey} and {@code
   * valkeys} mean the same.
   *
   * <ul>
   *   <li>{@code redis://[[user]:password@]host[:port][/database]}, or a bare {@code host[:port]},
   *       is one server. List 1 to 9 nodes.
   *   <li>{@code redis-sentinel://[[user]:password@]host[:port],...[/database]#name} is one node,
   *       which is found through its Sentinels.
   *   <li>{@code redis-cluster://[[user]:password@]seed[:port],...} is a whole Redis Cluster, of
   *       which three shards act as nodes. It must be the only entry.
   *   <li>{@code memory:} or {@code memory:name} is one node inside this JVM, for tests. It needs
   *       {@code redlock-testkit}, and must be the only entry.
   * </ul>
   */
  public RedlockBuilder nodes(List<String> uris) {
    nodes = NodeUris.parse(uris);
    return this;
  }

  /**
   * How long a lease lasts without a renewal, and so how long a crashed holder blocks others. The
   * default is 10 s, or {@link #maxLeaseTime} if that is lower. At least 10 ms.
   */
  public RedlockBuilder leaseTime(Duration time) {
    leaseTime =
        Arguments.within("leaseTime", time, Arguments.SHORTEST_LEASE, Arguments.LONGEST_HOLD);
    return this;
  }

  /**
   * The longest lease time of any client of these nodes, which sets how long a node that may have
   * lost data stays out of the vote. The default is 10 s, and the limit an hour. Nodes remember the
   * largest value that they were told. Raise it in every client before any {@link #leaseTime}.
   */
  public RedlockBuilder maxLeaseTime(Duration time) {
    maxLeaseTime = Arguments.within("maxLeaseTime", time, Arguments.SHORTEST_LEASE, LONGEST_LEASE);
    return this;
  }

  /**
   * How long a node may take to answer. The default is 500 ms. A third of the lease time is used if
   * that is less, so that a renewal has time for a second try.
   */
  public RedlockBuilder nodeTimeout(Duration timeout) {
    nodeTimeout = Arguments.within("nodeTimeout", timeout, Duration.ofMillis(1), LONGEST_LEASE);
    return this;
  }

  /** What every key and channel starts with. The default is {@code lock:}; it may be empty. */
  public RedlockBuilder keyPrefix(String prefix) {
    keyPrefix = Arguments.text("The key prefix", prefix);
    return this;
  }

  /** Adds a listener. */
  public RedlockBuilder listener(LockListener listener) {
    listeners.add(Objects.requireNonNull(listener, "listener"));
    return this;
  }

  /** The ACL user for nodes whose URI names none. */
  public RedlockBuilder username(String username) {
    this.username = username.isEmpty() ? null : username;
    return this;
  }

  /** The password for nodes whose URI has none. */
  public RedlockBuilder password(String password) {
    this.password = password.isEmpty() ? null : password;
    return this;
  }

  /**
   * Gets credentials that change, such as a cloud provider's access tokens, for nodes whose URI has
   * no password. The supplier is asked at each new connection, and every 5 seconds. If its answer
   * has changed, the open connections sign in again. If it throws, its last answer stays in use.
   *
   * <p>The client's own threads call it, several at a time. It should return a cached value
   * quickly, and replace that value a minute or more before it expires.
   */
  public RedlockBuilder credentials(Supplier<Credentials> supplier) {
    credentials = Objects.requireNonNull(supplier, "supplier");
    return this;
  }

  /**
   * The TLS set-up for {@code rediss://} nodes and bare hosts, in place of the JVM's default. Host
   * names are always verified.
   */
  public RedlockBuilder sslContext(SSLContext context) {
    sslContext = Objects.requireNonNull(context, "context");
    return this;
  }

  /** Trusts the certificates in a PEM file, in place of the JVM's trust store. */
  public RedlockBuilder trustedCertificates(Path pemFile) {
    trustedCertificates = Objects.requireNonNull(pemFile, "pemFile");
    return this;
  }

  /** A PEM certificate chain and its unencrypted PKCS #8 key, for mutual TLS. */
  public RedlockBuilder clientCertificate(Path certificateFile, Path keyFile) {
    clientCertificate = Objects.requireNonNull(certificateFile, "certificateFile");
    clientKey = Objects.requireNonNull(keyFile, "keyFile");
    return this;
  }

  /**
   * Connects. Nodes that are down join when they come up. If a majority answers but is in its
   * restart wait, as at the very first use, this logs one line and blocks until a quorum votes.
   * That takes one restart wait at most, and 2 seconds more on Sentinel or Cluster.
   *
   * @throws IllegalArgumentException if settings contradict each other
   * @throws ConfigurationException if a majority refuses the credentials, one server is listed
   *     twice, or locks cannot work safely on a server
   */
  public Redlock build() {
    return new DefaultRedlock(settings(false));
  }

  /**
   * Connects for inspection and repair. Unlike {@link #build()} it accepts any deployment, never
   * blocks for a restart wait, and neither starts nor lengthens one.
   */
  public RedlockAdmin buildAdmin() {
    return new DefaultAdmin(settings(true));
  }

  private Settings settings(boolean adminOnly) {
    Arguments.check(!nodes.isEmpty(), "No nodes are set; call nodes(...) with 1 to 9 Redis URIs");
    Duration lease =
        leaseTime != null ? leaseTime : Collections.min(List.of(DEFAULT_LEASE_TIME, maxLeaseTime));
    if (lease.compareTo(maxLeaseTime) > 0) {
      throw new IllegalArgumentException(
          "leaseTime ("
              + Text.of(lease)
              + ") is above maxLeaseTime ("
              + Text.of(maxLeaseTime)
              + "). Work may take longer than the lease, as renewal keeps the lock for as long as"
              + " it is needed; to bound a hold, use holdAtMost.");
    }
    SSLContext tls = tls();
    Arguments.check(
        password == null || credentials == null, "Set either password or credentials, not both");
    return new Settings(
        NodeList.resolve(nodes, new NodeUri.UserInfo(username, password), tls != null, keyPrefix),
        credentials,
        tls,
        lease,
        maxLeaseTime,
        Collections.min(List.of(nodeTimeout, Duration.ofNanos(lease.toNanos() / 3))),
        keyPrefix,
        List.copyOf(listeners),
        adminOnly);
  }

  private @Nullable SSLContext tls() {
    if (trustedCertificates == null && clientCertificate == null) {
      return sslContext;
    }
    Arguments.check(sslContext == null, "Set either sslContext or the PEM files, not both");
    return Tls.context(trustedCertificates, clientCertificate, clientKey);
  }
}
