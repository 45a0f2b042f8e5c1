package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.RedlockAdmin;
import dev.redlock.RedlockBuilder;
import dev.redlock.testkit.RedisNode;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.util.ReflectionTestUtils;

/** What the tests of the client's set-up share. It also compiles on the oldest Boot line. */
final class ClientRunner {
  static final Duration LEASE = Duration.ofMillis(1500);
  static final Duration PATIENCE = Duration.ofSeconds(20);
  static final Class<?> DETAILS = RedisServiceConnection.type(null).orElseThrow();

  private ClientRunner() {}

  /** A context with these {@code spring.data.redis.*} properties, given without that prefix. */
  static ApplicationContextRunner withRedis(String... properties) {
    return new ApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(
                SslAutoConfiguration.class,
                RedlockAutoConfiguration.class,
                RedlockActuatorAutoConfiguration.class))
        .withPropertyValues("redlock.max-lease-time=" + LEASE)
        .withPropertyValues(
            Arrays.stream(properties).map(p -> "spring.data.redis." + p).toArray(String[]::new));
  }

  /** Saves time in the tests that are not about the wait. */
  static void skipRestartWait(RedlockBuilder nodes) {
    try (RedlockAdmin admin = nodes.buildAdmin()) {
      admin.skipRestartWait();
    }
  }

  static void assertLocksOn(ApplicationContext context, RedisNode server, int database)
      throws InterruptedException {
    String name = UUID.randomUUID().toString();
    try (Lease lease = context.getBean(Redlock.class).lock(name).acquire(PATIENCE)) {
      String exists = "redis.call('SELECT', ARGV[1]) return redis.call('EXISTS', ARGV[2])";
      assertThat(server.callForLong("EVAL", exists, 0, database, "lock:" + name)).isOne();
      assertThat(lease.isValid()).isTrue();
    }
  }

  /** The status and the details, as text, since each Boot line has its own types for them. */
  static String health(ApplicationContext context) {
    Object health =
        ReflectionTestUtils.invokeMethod(context.getBean("redlockHealthIndicator"), "health");
    return String.valueOf(health);
  }

  static String stackTrace(Throwable failure) {
    assertThat(failure).isNotNull();
    StringWriter text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    return text.toString();
  }

  /**
   * Adds connection details whose getters give these answers; "part" stands for a nested type. They
   * are a proxy, since each Boot line has another interface.
   */
  static ApplicationContextInitializer<ConfigurableApplicationContext> serviceConnection(
      Map<String, ?> answers) {
    return context ->
        context.getBeanFactory().registerSingleton("details", details(DETAILS, context, answers));
  }

  private static Object details(
      Class<?> type, ConfigurableApplicationContext context, Map<String, ?> answers) {
    return Proxy.newProxyInstance(
        type.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) -> {
          String qualified = type.getSimpleName() + "." + method.getName();
          Object answer =
              answers.get(answers.containsKey(qualified) ? qualified : method.getName());
          if (method.getDeclaringClass() == Object.class) {
            return method.invoke(answers, arguments);
          } else if (answer == null) {
            return method.isDefault()
                ? InvocationHandler.invokeDefault(proxy, method, arguments)
                : null;
          } else if (method.getName().equals("getSslBundle")) {
            return context.getBean(SslBundles.class).getBundle((String) answer);
          }
          return answer.equals("part") ? details(method.getReturnType(), context, answers) : answer;
        });
  }
}
