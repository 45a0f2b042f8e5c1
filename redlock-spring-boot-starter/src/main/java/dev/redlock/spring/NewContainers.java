package dev.redlock.spring;

import dev.redlock.spring.RedisServiceConnection.Address;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.ReflectionUtils;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Recognizes a container that Testcontainers or Boot's Docker Compose support has just started.
 * Nobody can hold a lease from such a server, so it needs no restart wait. Any other server may
 * have forgotten a lease that is still valid, so in case of doubt the answer is no.
 */
final class NewContainers {
  private static final Logger LOG = LoggerFactory.getLogger(NewContainers.class);
  private static final String TESTCONTAINERS =
      "org.springframework.boot.testcontainers.service.connection."
          + "ContainerConnectionDetailsFactory$ContainerConnectionDetails";
  private static final String COMPOSE =
      "org.springframework.boot.docker.compose.service.connection."
          + "DockerComposeConnectionDetailsFactory$DockerComposeConnectionDetails";

  /** An earlier context of this JVM, such as a cached test context, may hold leases on these. */
  private static final Set<Address> USED = ConcurrentHashMap.newKeySet();

  private NewContainers() {}

  /** When the application began to start, which is before Boot runs Docker Compose. */
  record ApplicationStart(long nanos) {}

  static boolean isNew(RedisServiceConnection connection, @Nullable ApplicationStart start) {
    Object details = connection.bean();
    boolean compose = extendsClass(details, COMPOSE);
    boolean candidate =
        compose ? start != null : extendsClass(details, TESTCONTAINERS) && !isReusable(details);
    Address address = connection.standalone().orElse(null);
    if (!candidate || address == null || !USED.add(address)) {
      return false;
    }
    // Measured before the question, so that a slow answer counts against skipping.
    long applicationAge = start == null ? 0 : System.nanoTime() - start.nanos();
    try (Jedis server = new Jedis(address.host(), address.port())) {
      Properties info = new Properties();
      info.load(new StringReader(server.info("all")));
      // Boot does not tell whether it ran "compose up", but a server that is younger than the
      // application was not running before. A container that is not reusable belongs to this JVM.
      return !hasRunScripts(info) && (!compose || ageAtMost(info) < applicationAge);
    } catch (JedisException e) {
      LOG.debug("Cannot tell whether the container at {} is new", address, e);
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Every lease is granted by a script, and FLUSHALL does not reset these statistics. */
  private static boolean hasRunScripts(Properties info) {
    return info.containsKey("cmdstat_evalsha") || info.containsKey("cmdstat_eval");
  }

  /** Redis counts its uptime from the whole second before its start to the last whole second. */
  private static long ageAtMost(Properties info) {
    long seconds = Long.parseLong(info.getProperty("uptime_in_seconds"));
    long micros = Long.parseLong(info.getProperty("server_time_usec", "999999")) % 1_000_000;
    return TimeUnit.SECONDS.toNanos(seconds) + TimeUnit.MICROSECONDS.toNanos(micros);
  }

  /** Boot shows the container only to subclasses of its details. */
  private static boolean isReusable(Object details) {
    Object container = call(details, "getContainer");
    return container == null || !Objects.equals(call(container, "isShouldBeReused"), false);
  }

  private static @Nullable Object call(Object target, String getter) {
    Method method = ReflectionUtils.findMethod(target.getClass(), getter);
    return method != null && method.trySetAccessible()
        ? ReflectionUtils.invokeMethod(method, target)
        : null;
  }

  private static boolean extendsClass(Object object, String name) {
    for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals(name)) {
        return true;
      }
    }
    return false;
  }
}
