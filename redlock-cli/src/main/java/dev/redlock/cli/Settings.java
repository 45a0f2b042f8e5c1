package dev.redlock.cli;

import dev.redlock.Redlock;
import dev.redlock.RedlockBuilder;
import dev.redlock.internal.transport.NodeUri;
import dev.redlock.internal.transport.NodeUris;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The builder's settings, each from its flag or else its variable. Picocli does not read the
 * variables, because it would expand a {@code ${...}} inside a password.
 */
final class Settings {
  @Option(
      names = "--nodes",
      paramLabel = "URIS",
      description = "The nodes, separated by commas or white space. [REDLOCK_NODES]")
  private List<String> nodes = new ArrayList<>();

  @Option(
      names = {"--prefix", "--key-prefix"},
      paramLabel = "TEXT",
      description = "What every key starts with; lock: by default. [REDLOCK_PREFIX]")
  private @Nullable String prefix;

  @Option(
      names = "--lease-time",
      paramLabel = "TIME",
      description =
          "How long a lease lasts without a renewal; 10s by default. [REDLOCK_LEASE_TIME]")
  private @Nullable String leaseTime;

  @Option(
      names = "--max-lease-time",
      paramLabel = "TIME",
      description =
          "The longest lease time of any client, and so the restart wait; 10s by default."
              + " [REDLOCK_MAX_LEASE_TIME]")
  private @Nullable String maxLeaseTime;

  @Option(
      names = "--node-timeout",
      paramLabel = "TIME",
      description = "How long a node may take to answer; 500ms by default. [REDLOCK_NODE_TIMEOUT]")
  private @Nullable String nodeTimeout;

  @Option(
      names = {"--user", "--username"},
      paramLabel = "NAME",
      description = "The ACL user. [REDLOCK_USERNAME]")
  private @Nullable String username;

  @Option(
      names = "--password",
      paramLabel = "TEXT",
      description = "The password. Prefer the variable, which ps does not show. [REDLOCK_PASSWORD]")
  private @Nullable String password;

  @Option(
      names = "--cacert",
      paramLabel = "FILE",
      description = "The certificates to trust, in PEM. [REDLOCK_CACERT]")
  private @Nullable String trusted;

  @Option(
      names = "--cert",
      paramLabel = "FILE",
      description = "The client's certificate chain, in PEM. [REDLOCK_CERT]")
  private @Nullable String certificate;

  @Option(
      names = "--key",
      paramLabel = "FILE",
      description = "The client's PKCS #8 key, if it is not in the --cert file. [REDLOCK_KEY]")
  private @Nullable String key;

  RedlockBuilder builder() {
    String listed =
        (nodes.isEmpty() ? Variables.nodes() : Optional.of(String.join(" ", nodes)))
            .filter(text -> !text.isEmpty())
            .orElseThrow(() ->
                new IllegalArgumentException(
                    "no nodes. Set REDLOCK_NODES or pass --nodes; `redlock dev` starts five"));
    if (NodeUris.parse(List.of(listed)).stream().anyMatch(NodeUri::isInMemory)) {
      throw new IllegalArgumentException(
          "a memory: node lives inside one process, so it would keep no other command out."
              + " `redlock dev` starts real nodes");
    }
    RedlockBuilder builder = Redlock.builder().nodes(listed);
    Optional.ofNullable(prefix).or(Variables::prefix).ifPresent(builder::keyPrefix);
    givenLeaseTime().ifPresent(builder::leaseTime);
    givenMaxLeaseTime().ifPresent(builder::maxLeaseTime);
    time(nodeTimeout, "--node-timeout", "REDLOCK_NODE_TIMEOUT").ifPresent(builder::nodeTimeout);
    setting(username, "REDLOCK_USERNAME").ifPresent(builder::username);
    setting(password, "REDLOCK_PASSWORD").ifPresent(builder::password);
    configureTls(builder);
    return builder;
  }

  private void configureTls(RedlockBuilder builder) {
    Optional<Path> trustedFile = setting(trusted, "REDLOCK_CACERT").map(Path::of);
    Optional<Path> certificateFile = setting(certificate, "REDLOCK_CERT").map(Path::of);
    Optional<Path> keyFile = setting(key, "REDLOCK_KEY").map(Path::of);
    if (keyFile.isPresent() && certificateFile.isEmpty()) {
      throw new IllegalArgumentException("--key needs --cert");
    }
    trustedFile.ifPresent(builder::trustedCertificates);
    certificateFile.ifPresent(file -> builder.clientCertificate(file, keyFile.orElse(file)));

    // The starter speaks TLS to bare host names then, and the password must not go out in clear.
    if (trustedFile.isEmpty()
        && certificateFile.isEmpty()
        && Variables.text("REDLOCK_SSL_BUNDLE").isPresent()) {
      try {
        builder.sslContext(SSLContext.getDefault());
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalArgumentException("REDLOCK_SSL_BUNDLE asks for TLS: pass --cacert", e);
      }
    }
  }

  /** The lease time that {@link #builder()} leads to. */
  Duration leaseTime() {
    return givenLeaseTime()
        .or(() ->
            givenMaxLeaseTime().filter(max -> max.compareTo(RedlockBuilder.DEFAULT_LEASE_TIME) < 0))
        .orElse(RedlockBuilder.DEFAULT_LEASE_TIME);
  }

  private Optional<Duration> givenLeaseTime() {
    return time(leaseTime, "--lease-time", "REDLOCK_LEASE_TIME");
  }

  private Optional<Duration> givenMaxLeaseTime() {
    return time(maxLeaseTime, "--max-lease-time", "REDLOCK_MAX_LEASE_TIME");
  }

  private static Optional<Duration> time(@Nullable String given, String flag, String variable) {
    return given == null
        ? Variables.time(variable)
        : Optional.of(given)
            .filter(text -> !text.isEmpty())
            .map(text -> Variables.time(flag, text));
  }

  private static Optional<String> setting(@Nullable String given, String variable) {
    return given == null
        ? Variables.text(variable)
        : Optional.of(given).filter(text -> !text.isEmpty());
  }
}
