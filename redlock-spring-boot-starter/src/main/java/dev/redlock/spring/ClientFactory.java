package dev.redlock.spring;

import dev.redlock.ConfigurationException;
import dev.redlock.LockListener;
import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import dev.redlock.RedlockAdmin;
import dev.redlock.RedlockBuilder;
import dev.redlock.spring.NewContainers.ApplicationStart;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/** Builds the client on {@code redlock.nodes}, or else on the application's own Redis. */
final class ClientFactory {
  private static final Logger LOG = LoggerFactory.getLogger(ClientFactory.class);

  private final RedlockProperties properties;
  private final Environment environment;
  private final ConfigurableListableBeanFactory beans;
  private final RedlockBuilder builder = Redlock.builder();

  private ClientFactory(
      RedlockProperties properties,
      Environment environment,
      ConfigurableListableBeanFactory beans) {
    this.properties = properties;
    this.environment = environment;
    this.beans = beans;
  }

  static Redlock create(
      RedlockProperties properties,
      Environment environment,
      ConfigurableListableBeanFactory beans) {
    ClientFactory factory = new ClientFactory(properties, environment, beans);
    if (OnNodesCondition.isSet(environment)) {
      return explained(factory::onListedNodes, "");
    }
    ApplicationRedisProperties named = new ApplicationRedisProperties(environment);
    RedisServiceConnection connection = RedisServiceConnection.find(beans).orElse(null);
    if (connection == null && !named.namesAServer()) {
      throw new ConfigurationException(
          "No nodes are set. Set redlock.nodes, or name the application's Redis in"
              + " spring.data.redis.host or spring.data.redis.url. Boot's fallback to localhost is"
              + " not used, since it would give each instance its own locks.");
    }
    return explained(
        () -> factory.onApplicationRedis(named, connection),
        "\nLocks use the Redis of "
            + (connection == null ? "spring.data.redis.*" : "the service connection")
            + ", because redlock.nodes is not set.");
  }

  /** Throws the one exception that {@link RedlockFailureAnalyzer} reports. */
  private static Redlock explained(Supplier<Redlock> client, String note) {
    try {
      return client.get();
    } catch (IllegalArgumentException | ConfigurationException e) {
      ConfigurationException failure = new ConfigurationException(e.getMessage() + note);
      failure.initCause(e);
      throw failure;
    }
  }

  private Redlock onListedNodes() {
    builder.nodes(properties.nodes());
    applyTimesAndPrefix();
    applyCredentials(properties.username(), properties.password());
    applyTls();
    return build();
  }

  private Redlock onApplicationRedis(
      ApplicationRedisProperties named, @Nullable RedisServiceConnection connection) {
    ApplicationRedis redis =
        connection == null ? named.read(this::bundles) : connection.read(named);
    builder.nodes(redis.uri());
    applyTimesAndPrefix();
    // The two go together: the application's password must not be tried with another user.
    if (StringUtils.hasLength(properties.username())
        || StringUtils.hasLength(properties.password())) {
      applyCredentials(properties.username(), properties.password());
    } else {
      applyCredentials(redis.username(), redis.password());
    }
    if (!applyTls() && redis.bundle() != null) {
      builder.sslContext(redis.bundle().createSslContext());
    }
    if (connection != null
        && NewContainers.isNew(
            connection, beans.getBeanProvider(ApplicationStart.class).getIfUnique())) {
      try (RedlockAdmin admin = builder.buildAdmin()) {
        admin.skipRestartWait();
      }
    }
    Redlock client = build();
    LOG.info(
        "redlock.nodes is not set, so locks use the application's own Redis: {}",
        client.nodes().stream().map(NodeStatus::node).toList());
    return client;
  }

  private Redlock build() {
    beans.getBeanProvider(LockListener.class).orderedStream().forEach(builder::listener);
    return builder.build();
  }

  private void applyTimesAndPrefix() {
    Optional.ofNullable(properties.maxLeaseTime()).ifPresent(builder::maxLeaseTime);
    Optional.ofNullable(properties.leaseTime()).ifPresent(builder::leaseTime);
    Optional.ofNullable(properties.nodeTimeout()).ifPresent(builder::nodeTimeout);
    keyPrefix().ifPresent(builder::keyPrefix);
  }

  /**
   * The command line's REDLOCK_PREFIX arrives as {@code redlock.prefix}. The two names are one
   * setting, so the source with the highest precedence decides, whichever name it uses.
   */
  private Optional<String> keyPrefix() {
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      Binder binder =
          new Binder(List.of(source), new PropertySourcesPlaceholdersResolver(environment));
      List<String> values =
          Stream.of("redlock.key-prefix", "redlock.prefix")
              .map(name -> binder.bind(name, String.class))
              .filter(value -> value.isBound())
              .map(value -> value.get())
              .distinct()
              .toList();
      if (values.size() > 1) {
        throw new ConfigurationException(
            "redlock.key-prefix (REDLOCK_KEY_PREFIX) and redlock.prefix (REDLOCK_PREFIX) are the"
                + " same setting, but have different values. Set only one.");
      } else if (!values.isEmpty()) {
        return Optional.of(values.getFirst());
      }
    }
    return Optional.empty();
  }

  /** The builder takes an empty value, such as {@code ${REDIS_PASSWORD:}} leaves, as none. */
  private void applyCredentials(@Nullable String username, @Nullable String password) {
    builder.username(Objects.toString(username, "")).password(Objects.toString(password, ""));
  }

  /** Returns whether a {@code redlock.*} property sets up TLS. */
  private boolean applyTls() {
    String bundle = properties.ssl().bundle();
    if (bundle != null && !bundle.isEmpty()) {
      builder.sslContext(bundles().getBundle(bundle).createSslContext());
      return true;
    }
    Optional<Path> trusted = file("redlock.cacert");
    Optional<Path> certificate = file("redlock.cert");
    Optional<Path> key = file("redlock.key");
    if (key.isPresent() && certificate.isEmpty()) {
      throw new ConfigurationException(
          "redlock.key (REDLOCK_KEY) needs redlock.cert (REDLOCK_CERT), the key's certificate");
    }
    trusted.ifPresent(builder::trustedCertificates);
    certificate.ifPresent(file -> builder.clientCertificate(file, key.orElse(file)));
    return trusted.isPresent() || certificate.isPresent();
  }

  private Optional<Path> file(String property) {
    return Optional.of(Binder.get(environment).bind(property, String.class).orElseGet(() -> ""))
        .filter(StringUtils::hasLength)
        .map(Path::of);
  }

  private SslBundles bundles() {
    return beans.getBean(SslBundles.class);
  }
}
