package dev.redlock.testkit;

import java.lang.System.Logger.Level;
import java.lang.reflect.InvocationTargetException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/**
 * Calls {@code RedlockAdmin.skipRestartWait()} for servers of the kit. It uses reflection, because
 * the core's own tests depend on the kit, so the kit cannot be compiled against the core.
 */
final class RestartWait {
  /** Long enough for a JVM that is still starting on a busy machine. */
  private static final Duration NODE_TIMEOUT = Duration.ofSeconds(3);

  private RestartWait() {}

  /** Whether the kit is to skip restart waits on its own accord. */
  static boolean isSkippedFor(NodeSettings settings) {
    return !settings.untouched() && core().isPresent();
  }

  /** For servers that the kit has just made. A test may be about a server that cannot vote. */
  static void skipForNewServers(NodeSettings settings, Runnable skip) {
    try {
      if (isSkippedFor(settings)) {
        skip.run();
      }
    } catch (RuntimeException e) {
      System.getLogger(RestartWait.class.getName())
          .log(
              Level.WARNING,
              "These test servers do not vote. If that is intended, start them with untouched(). {0}",
              e.getMessage());
    }
  }

  /** Leaves out servers that never vote alone: dead or frozen ones, replicas and shards. */
  static void skipOnEach(List<RedisNode> nodes) {
    for (RedisNode node : nodes) {
      if (node.isRunning()
          && node.info("role").equals("master")
          && !node.info("cluster_enabled").equals("1")) {
        skip(node.settings(), node.settings().asDefaultUser().uri(node.port()));
      }
    }
  }

  static void skip(NodeSettings settings, String uri) {
    Class<?> redlock =
        core().orElseThrow(() -> new IllegalStateException("Add redlock-core to the class path"));
    try {
      for (String prefix : settings.keyPrefixes()) {
        Object builder = redlock.getMethod("builder").invoke(null);
        set(builder, "nodes", String[].class, new String[] {uri});
        set(builder, "keyPrefix", String.class, prefix);
        set(builder, "nodeTimeout", Duration.class, NODE_TIMEOUT);
        if (settings.tls() != NodeSettings.Tls.OFF) {
          set(builder, "sslContext", SSLContext.class, Certificates.shared().mutualSslContext());
        }
        Object admin = builder.getClass().getMethod("buildAdmin").invoke(builder);
        Class<?> adminType = redlock.getClassLoader().loadClass("dev.redlock.RedlockAdmin");
        try {
          adminType.getMethod("skipRestartWait").invoke(admin);
        } finally {
          adminType.getMethod("close").invoke(admin);
        }
      }
    } catch (InvocationTargetException e) {
      throw new IllegalStateException(e.getTargetException().getMessage(), e.getTargetException());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("redlock-core is older than redlock-testkit", e);
    }
  }

  private static <T> void set(Object builder, String setting, Class<T> type, T value)
      throws ReflectiveOperationException {
    builder.getClass().getMethod(setting, type).invoke(builder, value);
  }

  private static Optional<Class<?>> core() {
    try {
      return Optional.of(Class.forName("dev.redlock.Redlock"));
    } catch (ClassNotFoundException usedWithoutRedlock) {
      return Optional.empty();
    }
  }
}
