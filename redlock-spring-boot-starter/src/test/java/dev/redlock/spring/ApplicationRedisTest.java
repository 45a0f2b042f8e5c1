package dev.redlock.spring;

import static dev.redlock.spring.ClientRunner.DETAILS;
import static dev.redlock.spring.ClientRunner.LEASE;
import static dev.redlock.spring.ClientRunner.assertLocksOn;
import static dev.redlock.spring.ClientRunner.health;
import static dev.redlock.spring.ClientRunner.serviceConnection;
import static dev.redlock.spring.ClientRunner.skipRestartWait;
import static dev.redlock.spring.ClientRunner.stackTrace;
import static dev.redlock.spring.ClientRunner.withRedis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.redlock.Redlock;
import dev.redlock.testkit.Certificates;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.util.ClassUtils;

/** With no {@code redlock.nodes}, locks use the Redis that the application has named. */
class ApplicationRedisTest {
  private static final String PASSWORD = "hunter2,@:/#%+ ;é";
  private static final String ENCODED = "hunter2,%40:%2F%23%25+%20;%C3%A9";

  private static RedisNodes nodes;
  private static RedisNode server;

  @BeforeAll
  static void start() {
    nodes = RedisNodes.builder(1).password("default-password").start();
    server = nodes.node(0);
    server.call("ACL", "SETUSER", "app", "on", ">" + PASSWORD, "~*", "&*", "+@all");
    skipRestartWait(Redlock.builder().nodes(server.uri() + "/3"));
  }

  @AfterAll
  static void stop() {
    nodes.close();
  }

  private static ApplicationContextRunner named(String... more) {
    return withRedis(
        Stream.concat(
                Stream.of(
                    "host=127.0.0.1",
                    "port=" + server.port(),
                    "database=3",
                    "username=app",
                    "password=" + PASSWORD),
                Stream.of(more))
            .toArray(String[]::new));
  }

  private static AutoConfigurations springDataRedis() {
    return AutoConfigurations.of(
        ClassUtils.resolveClassName(
            DETAILS.getName().replace("ConnectionDetails", "AutoConfiguration"), null));
  }

  @Test
  void usesTheHostPortCredentialsAndDatabase() {
    named()
        .withConfiguration(springDataRedis())
        .run(context -> {
          assertLocksOn(context, server, 3);
          assertThat(health(context))
              .startsWith("UP")
              .contains("voting=1", server.address())
              .doesNotContain("hunter2");
        });
  }

  @Test
  void needsNoSpringDataRedis() {
    named()
        .withClassLoader(
            new FilteredClassLoader("org.springframework.data", "org.springframework.boot.data"))
        .run(context -> assertLocksOn(context, server, 3));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis://app:" + ENCODED + "@ADDRESS/3",
        "redis://:default-password@ADDRESS/3?timeout=2s",
        "REDIS://default-password@ADDRESS/3"
      })
  void aUrlOverridesTheOtherProperties(String url) {
    named("url=" + url.replace("ADDRESS", server.address()), "password=wrong", "database=5")
        .run(context -> assertLocksOn(context, server, 3));
  }

  @Test
  void theCredentialsForLocksReplaceThoseOfTheApplication() {
    named("password=wrong")
        .withPropertyValues("redlock.password=default-password")
        .run(context -> assertLocksOn(context, server, 3));
  }

  @Test
  void onlyThePrimaryOfAStaticReplicaListIsANode() {
    named("masterreplica.nodes=" + server.address() + "," + nodes.startReplica(server).address())
        .run(context -> {
          assertLocksOn(context, server, 3);
          assertThat(context.getBean(Redlock.class).nodes()).hasSize(1);
        });
  }

  @Test
  void usesTheSslBundle() {
    Certificates files = Certificates.shared();
    try (RedisNodes secure = RedisNodes.builder(1).mutualTls().start()) {
      RedisNode node = secure.node(0);

      String pem = "spring.ssl.bundle.pem.redis.";
      String[] bundle = {
        pem + "truststore.certificate=file:" + files.authority(),
        pem + "keystore.certificate=file:" + files.clientCertificate(),
        pem + "keystore.private-key=file:" + files.clientKey()
      };
      for (String where :
          List.of("url=redis://" + node.address(), "url=rediss://" + node.address(), "url=")) {
        withRedis(where, "host=127.0.0.1", "port=" + node.port(), "ssl.bundle=redis")
            .withPropertyValues(bundle)
            .run(context -> assertLocksOn(context, node, 0));
      }

      // A service connection has its own bundle, and the properties do not count.
      withRedis("ssl.enabled=false")
          .withPropertyValues(bundle)
          .withInitializer(
              serviceConnection(
                  Map.of(
                      "getStandalone", "part",
                      "getHost", "127.0.0.1",
                      "getPort", node.port(),
                      "getSslBundle", "redis")))
          .run(context -> assertLocksOn(context, node, 0));
    }
  }

  @Test
  void aServiceConnectionOverridesTheProperties() {
    named("password=wrong", "database=5")
        .withConfiguration(springDataRedis())
        .withInitializer(
            serviceConnection(
                Map.of(
                    "getStandalone",
                    "part",
                    "getHost",
                    "127.0.0.1",
                    "getPort",
                    server.port(),
                    "getDatabase",
                    3,
                    "getUsername",
                    "app",
                    "getPassword",
                    PASSWORD)))
        .run(context -> assertLocksOn(context, server, 3));
  }

  @ParameterizedTest
  @ValueSource(strings = {"timeout=1s", "host=", "url=", "cluster.nodes=", "password=a", "port"})
  void neverFallsBackToLocalhost(String property) {
    withRedis(property.equals("port") ? "port=" + server.port() : property)
        .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(Redlock.class));
  }

  @Test
  void theConnectionDetailsThatBootMakesByItselfNameNoServer() {
    withRedis("port=" + server.port())
        .withConfiguration(springDataRedis())
        .run(context -> assertThat(context).hasSingleBean(DETAILS).doesNotHaveBean(Redlock.class));
  }

  @Test
  void anApplicationThatUsesNoLockDoesNotConnect() {
    String connections = server.info("total_connections_received");
    long perQuestion =
        Long.parseLong(server.info("total_connections_received")) - Long.parseLong(connections);

    named("password=wrong").run(context -> assertThat(health(context)).startsWith("UNKNOWN"));

    assertThat(Long.parseLong(server.info("total_connections_received")))
        .isEqualTo(Long.parseLong(connections) + 2 * perQuestion);
  }

  @Test
  void theApplicationsOwnClientIsKept() {
    named("password=wrong")
        .withBean(
            "own",
            Redlock.class,
            () -> Redlock.builder().nodes(server.uri() + "/3").maxLeaseTime(LEASE).build())
        .run(context -> {
          assertLocksOn(context, server, 3);
          assertThat(health(context)).startsWith("UP");
        });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          password=hunter2-wrong | cannot be used
          url=http://:hunter2@ADDRESS | spring.data.redis.url must be
          url=redis://:hunter2@ADDRESS/x | spring.data.redis.url must be
          url=redis://:hunter2%hunter2@ADDRESS | write it as %25
          url=redis://:hunter2@ADDRESS,ADDRESS | not a host name
          host=redis://:hunter2@ADDRESS | put it in spring.data.redis.url
          host=127.0.0.1,127.0.0.1 | not a host name
          port=0 | port outside
          sentinel.nodes=ADDRESS | spring.data.redis.sentinel.master
          sentinel.master=main | spring.data.redis.sentinel.nodes
          """)
  void aMistakeIsNamedWithoutThePassword(String property, String cause) {
    named(property.replace("ADDRESS", server.address()))
        .run(context ->
            assertThat(stackTrace(catchThrowable(() -> context.getBean(Redlock.class))))
                .contains("ConfigurationException", cause, "redlock.nodes is not set")
                .doesNotContain("hunter2"));
  }
}
