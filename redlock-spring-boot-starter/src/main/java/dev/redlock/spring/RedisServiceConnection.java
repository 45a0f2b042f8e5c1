package dev.redlock.spring;

import dev.redlock.spring.ApplicationRedis.Servers;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * A bean with connection details for Redis, from Testcontainers, Docker Compose or the application.
 * It is read by reflection, because the interface has another name in Boot 4, and its method for
 * TLS in another place.
 */
final class RedisServiceConnection {
  private static final List<String> INTERFACES =
      List.of(
          "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
          "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");

  private final View details;

  private RedisServiceConnection(View details) {
    this.details = details;
  }

  /** Returns the interface for connection details, if the class path has it. */
  static Optional<Class<?>> type(@Nullable ClassLoader loader) {
    return INTERFACES.stream()
        .filter(name -> ClassUtils.isPresent(name, loader))
        .findFirst()
        .map(name -> ClassUtils.resolveClassName(name, loader));
  }

  /** Creates no bean, so a condition may call it. */
  static boolean isDefined(ConfigurableListableBeanFactory beans) {
    return type(beans.getBeanClassLoader()).stream()
        .map(type -> BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false))
        .flatMap(Arrays::stream)
        .map(name -> beans.getType(name, false))
        .anyMatch(type -> type != null && !mirrorsProperties(type));
  }

  static Optional<RedisServiceConnection> find(ConfigurableListableBeanFactory beans) {
    return type(beans.getBeanClassLoader())
        .flatMap(type ->
            Optional.ofNullable(beans.getBeanProvider(type).getIfAvailable())
                .filter(bean -> !mirrorsProperties(bean.getClass()))
                .map(bean -> new RedisServiceConnection(new View(bean, type))));
  }

  /** Boot always defines such a bean, and it falls back to localhost. */
  private static boolean mirrorsProperties(Class<?> type) {
    return type.getName().startsWith("org.springframework.boot.")
        && type.getSimpleName().startsWith("Properties");
  }

  Object bean() {
    return details.target();
  }

  /** Returns the server, unless the connection is to Sentinels or a Cluster. */
  Optional<Address> standalone() {
    return details
        .part("getStandalone")
        .map(server -> new Address(server.get("getHost"), server.number("getPort")));
  }

  ApplicationRedis read(ApplicationRedisProperties properties) {
    View topology =
        details
            .part("getSentinel")
            .or(() -> details.part("getCluster"))
            .or(() -> details.part("getMasterReplica"))
            .or(() -> details.part("getStandalone"))
            .orElseThrow(() -> new IllegalArgumentException("The connection names no server"));
    View withBundle = details.has("getSslBundle") ? details : topology;
    SslBundle bundle = (SslBundle) withBundle.call("getSslBundle");
    boolean tls = bundle != null || properties.urlAsksForTls();
    return new ApplicationRedis(
        servers(topology), details.get("getUsername"), details.get("getPassword"), tls, bundle);
  }

  private Servers servers(View topology) {
    return switch (topology.type().getSimpleName()) {
      case "Sentinel" ->
          Servers.sentinel(
              nodes(topology),
              topology.get("getMaster"),
              topology.number("getDatabase"),
              topology.get("getUsername"),
              topology.get("getPassword"));
      case "Cluster" -> Servers.cluster(nodes(topology));
      case "MasterReplica" ->
          Servers.standalone(nodes(topology).getFirst(), topology.number("getDatabase"));
      default ->
          Servers.standalone(
              Servers.address(topology.get("getHost"), topology.number("getPort")),
              topology.number("getDatabase"));
    };
  }

  private static List<String> nodes(View topology) {
    return ((List<?>) Objects.requireNonNull(topology.call("getNodes")))
        .stream()
            .map(node -> new View(node, node.getClass()))
            .map(node -> Servers.address(node.get("host"), node.number("port")))
            .toList();
  }

  record Address(String host, int port) {}

  /** An object as seen through a public type of Boot, since its own class need not be public. */
  private record View(Object target, Class<?> type) {
    boolean has(String getter) {
      return ClassUtils.hasMethod(type, getter);
    }

    @Nullable Object call(String getter) {
      return ReflectionUtils.invokeMethod(ClassUtils.getMethod(type, getter), target);
    }

    String get(String getter) {
      return Objects.toString(call(getter), "");
    }

    /** Returns 0 if this Boot line lacks the getter. */
    int number(String getter) {
      return has(getter) ? (Integer) Objects.requireNonNull(call(getter)) : 0;
    }

    Optional<View> part(String getter) {
      Method method = ClassUtils.getMethodIfAvailable(type, getter);
      return method == null
          ? Optional.empty()
          : Optional.ofNullable(call(getter)).map(part -> new View(part, method.getReturnType()));
    }
  }
}
