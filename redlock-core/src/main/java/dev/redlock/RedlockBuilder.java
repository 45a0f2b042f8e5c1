package dev.redlock;

import dev.redlock.internal.Settings;
import dev.redlock.internal.Text;
import dev.redlock.internal.client.Arguments;
import dev.redlock.internal.client.DefaultAdmin;
import dev.redlock.internal.client.DefaultRedlock;
import dev.redlock.internal.transport.NodeUri;
import dev.redlock.internal.transport.NodeUris;
import dev.redlock.internal.transport.Tls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The settings of a {@link Redlock}. Not thread-safe. */
public final class RedlockBuilder {
  /** The default of {@link #leaseTime} and of {@link #maxLeaseTime}. */
  public static final Duration DEFAULT_LEASE_TIME = Duration.ofSeconds(10);

  private static final int MAX_NODES = 9;
  private static final Duration LONGEST_LEASE = Duration.ofHours(1);

  private final List<LockListener> listeners = new ArrayList<>();
  private List<NodeUri> nodes = List.of();
  private @Nullable Duration leaseTime;
  private Duration maxLeaseTime = DEFAULT_LEASE_TIME;
  private Duration nodeTimeout = Duration.ofMillis(500);
  private String keyPrefix = "lock:";
  private @Nullable String username;
  private @Nullable String password;
  private @Nullable SSLContext sslContext;
  private @Nullable Path trustedCertificates;
  private @Nullable Path clientCertificate;
  private @Nullable Path clientKey;

  RedlockBuilder() {}

  /** See {@link #nodes(List)}. */
  public RedlockBuilder nodes(String... uris) {
    return nodes(List.of(uris));
  }

  /**
   * The 1 to 9 nodes. Each is {@code redis://}, {@code rediss://}, {@code valkey://} or {@code
   * valkeys://} and then {@code [[user]:password@]host[:port][/database]}, a bare {@code
   * host[:port]}, or {@code redis-sentinel://[[user]:password@]host[:port],...[/database]#name}.
   * One string may list several, with commas, semicolons or white space between them.
   */
  public RedlockBuilder nodes(List<String> uris) {
    List<NodeUri> parsed = NodeUris.parse(List.copyOf(uris));
    Arguments.check(!parsed.isEmpty(), "No nodes are listed; give 1 to 9 Redis URIs");
    Arguments.check(
        parsed.size() <= MAX_NODES, parsed.size() + " nodes are listed; the limit is 9");
    nodes = parsed;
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
   * How long a node may take to answer. The default is 500 ms. A third of the lease time is used
   * where that is less, so that a renewal has time for a second try.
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
   * Connects. Nodes that are down join when they come up. Where a majority answers but is in its
   * restart wait, as at the very first use, this logs one line and blocks until a quorum votes, for
   * one restart wait at most.
   *
   * @throws IllegalArgumentException for settings that contradict each other
   * @throws ConfigurationException for a wrong password on a majority, one server listed twice, or
   *     a cluster shard
   */
  public Redlock build() {
    return new DefaultRedlock(settings(false));
  }

  /**
   * Connects for inspection and repair. Unlike {@link #build()} it accepts any deployment, never
   * sits out a restart wait, and neither starts nor lengthens one.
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
    List<NodeUri> uris = new ArrayList<>();
    boolean anyTls = false;
    for (NodeUri node : nodes) {
      NodeUri uri = node.withDefaults(new NodeUri.Credentials(username, password), tls != null);
      uris.add(uri);
      anyTls |= uri.tls();
    }
    Arguments.check(
        tls == null || anyTls, "TLS is set up, but every node is plain redis://; write rediss://");
    return new Settings(
        List.copyOf(uris),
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
