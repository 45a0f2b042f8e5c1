package dev.redlock.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisNodes;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** A web application that has only its own Redis, read over HTTP as an operator would. */
class WebEndpointsTest {

  @EnableAutoConfiguration(
      excludeName = {
        "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
        "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
      })
  static class Application {}

  @Test
  void showTheLeasesAndHealthButNoPassword() throws Exception {
    try (RedisNodes redis = RedisNodes.builder(1).password("hunter2").start();
        ConfigurableApplicationContext context =
            SpringApplication.run(
                Application.class,
                "--spring.main.web-application-type=servlet",
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--REDIS=" + redis.node(0).uri(),
                "--spring.data.redis.url=${REDIS}",
                "--management.endpoints.web.exposure.include=*",
                "--management.endpoint.health.show-details=always",
                "--management.endpoint.env.show-values=always",
                "--management.endpoint.configprops.show-values=always")) {
      assertThat(get(context, "health/redlock")).contains("\"status\":\"UNKNOWN\"");
      assertThat(get(context, "redlock")).contains("\"nodes\":[]");

      try (Lease lease =
          context.getBean(Redlock.class).lock("tea").acquire(ClientRunner.PATIENCE)) {
        assertThat(get(context, "redlock"))
            .contains("\"names\":[\"tea\"]", "\"token\":" + lease.token(), "\"leaseCount\":1");
        assertThat(get(context, "health/redlock")).contains("\"status\":\"UP\"", "VOTING");
        for (String endpoint : new String[] {"redlock", "health", "env", "configprops", "info"}) {
          assertThat(get(context, endpoint)).doesNotContain("hunter2");
        }
      }
    }
  }

  private static String get(ConfigurableApplicationContext context, String endpoint)
      throws IOException {
    String port = context.getEnvironment().getProperty("local.server.port");
    URI uri = URI.create("http://127.0.0.1:" + port + "/actuator/" + endpoint);
    try (InputStream body = uri.toURL().openStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }
}
