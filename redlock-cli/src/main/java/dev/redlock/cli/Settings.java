package dev.redlock.cli;

import dev.redlock.Redlock;
import dev.redlock.RedlockBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/**
 * The builder's settings, each from its flag or else its variable. The variables are read here,
 * since picocli would expand a {@code ${...}} inside a password.
 */
final class Settings {
  /** The library's default for both lease times. */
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
      description = "The client's PKCS #8 key, in PEM. [REDLOCK_KEY]")
  private @Nullable String key;

  RedlockBuilder builder() {
    String listed =
        setting(nodes.isEmpty() ? null : String.join(" ", nodes), "REDLOCK_NODES")
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "no nodes. Set REDLOCK_NODES or pass --nodes; `redlock dev` starts five"));
    RedlockBuilder builder = Redlock.builder().nodes(listed);
    // An empty prefix is a prefix, so here an empty variable counts.
    Optional.ofNullable(prefix == null ? System.getenv("REDLOCK_PREFIX") : prefix)
        .ifPresent(builder::keyPrefix);
    givenLeaseTime().ifPresent(builder::leaseTime);
    givenMaxLeaseTime().ifPresent(builder::maxLeaseTime);
    time(nodeTimeout, "--node-timeout", "REDLOCK_NODE_TIMEOUT").ifPresent(builder::nodeTimeout);
    setting(username, "REDLOCK_USERNAME").ifPresent(builder::username);
    setting(password, "REDLOCK_PASSWORD").ifPresent(builder::password);
    setting(trusted, "REDLOCK_CACERT").map(Path::of).ifPresent(builder::trustedCertificates);

    Optional<String> certificateFile = setting(certificate, "REDLOCK_CERT");
    Optional<String> keyFile = setting(key, "REDLOCK_KEY");
    if (certificateFile.isPresent() && keyFile.isPresent()) {
      builder.clientCertificate(Path.of(certificateFile.get()), Path.of(keyFile.get()));
    } else if (certificateFile.isPresent() || keyFile.isPresent()) {
      throw new IllegalArgumentException("--cert and --key go together");
    }
    return builder;
  }

  /** The lease time that {@link #builder()} leads to. */
  Duration leaseTime() {
    return givenLeaseTime()
        .or(
            () ->
                givenMaxLeaseTime()
                    .filter(max -> max.compareTo(RedlockBuilder.DEFAULT_LEASE_TIME) < 0))
        .orElse(RedlockBuilder.DEFAULT_LEASE_TIME);
  }

  private Optional<Duration> givenLeaseTime() {
    return time(leaseTime, "--lease-time", "REDLOCK_LEASE_TIME");
  }

  private Optional<Duration> givenMaxLeaseTime() {
    return time(maxLeaseTime, "--max-lease-time", "REDLOCK_MAX_LEASE_TIME");
  }

  private static Optional<Duration> time(@Nullable String given, String flag, String variable) {
    try {
      return setting(given, variable).map(new Times.WithUnit()::convert);
    } catch (TypeConversionException e) {
      throw new IllegalArgumentException(
          (given == null ? variable : flag) + ": " + e.getMessage(), e);
    }
  }

  private static Optional<String> setting(@Nullable String given, String variable) {
    return Optional.ofNullable(given == null ? System.getenv(variable) : given)
        .filter(value -> !value.isEmpty());
  }
}
