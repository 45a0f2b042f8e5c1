package dev.redlock.spring;

import static dev.redlock.spring.Fixture.LEASE;
import static dev.redlock.spring.Fixture.NODES;
import static dev.redlock.spring.Fixture.PATIENCE;
import static dev.redlock.spring.Fixture.isHeld;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.Certificates;
import dev.redlock.testkit.RedisNodes;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

class RedlockAutoConfigurationTest {

  @Test
  void makesNoClientWithoutNodes() {
    Fixture.withoutProperties()
        .run(c -> assertThat(c).hasNotFailed().doesNotHaveBean(Redlock.class));
  }

  @Test
  void takesAListOfNodesAndEverySetting() {
    List<String> uris = NODES.uris();
    Fixture.withoutProperties()
        .withPropertyValues(
            "redlock.nodes[0]=" + uris.get(0),
            "redlock.nodes[1]=" + uris.get(1),
            "redlock.nodes[2]=" + uris.get(2),
            "redlock.max-lease-time=" + LEASE,
            "redlock.lease-time=1s",
            "redlock.node-timeout=300ms",
            "redlock.key-prefix=shop/",
            "redlock.password=")
        .run(context -> {
          Redlock redlock = context.getBean(Redlock.class);
          assertThat(redlock.nodes()).hasSize(3);
          try (Lease lease = redlock.lock("a").acquire(PATIENCE)) {
            assertThat(lease.remaining()).isLessThan(Duration.ofSeconds(1));
            assertThat(NODES.all()).anyMatch(node -> node.keys().contains("shop/a"));
          }
        });
  }

  @Configuration(proxyBeanMethods = false)
  static class OwnClient {
    @Bean
    @DependsOn("executor")
    Redlock own() {
      return Redlock.builder().nodes(NODES.uris()).maxLeaseTime(LEASE).build();
    }
  }

  @Test
  void theApplicationsOwnClientReplacesOurs() {
    Fixture.application(Draining.class, OwnClient.class)
        .run(c -> assertThat(c.getBeanNamesForType(Redlock.class)).containsExactly("own"));
  }

  @Test
  void connectsWithAnSslBundleAndCredentials() {
    Certificates certificates = Certificates.shared();
    try (RedisNodes secure =
        RedisNodes.builder(1).mutualTls().user("app", "s3cret", "~* &* +@all").start()) {
      Fixture.withoutProperties()
          .withConfiguration(AutoConfigurations.of(SslAutoConfiguration.class))
          .withPropertyValues(Fixture.properties(List.of(secure.node(0).address())))
          .withPropertyValues(
              "redlock.username=app",
              "redlock.password=s3cret",
              "redlock.ssl.bundle=locks",
              "spring.ssl.bundle.pem.locks.truststore.certificate=file:" + certificates.authority(),
              "spring.ssl.bundle.pem.locks.keystore.certificate=file:"
                  + certificates.clientCertificate(),
              "spring.ssl.bundle.pem.locks.keystore.private-key=file:" + certificates.clientKey())
          .run(context ->
              assertThat(context.getBean(Redlock.class).lock("a").acquire(PATIENCE).release())
                  .isTrue());
    }
  }

  /** Made before the client, so Spring by itself would close the client first. */
  @Configuration(proxyBeanMethods = false)
  static class Draining {
    @Bean
    ThreadPoolTaskExecutor executor(CompletableFuture<Void> draining) {
      ThreadPoolTaskExecutor executor =
          new ThreadPoolTaskExecutor() {
            @Override
            public void shutdown() {
              draining.complete(null);
              super.shutdown();
            }
          };
      executor.setWaitForTasksToCompleteOnShutdown(true);
      executor.setAwaitTerminationSeconds(20);
      return executor;
    }

    @Bean
    CompletableFuture<Void> draining() {
      return new CompletableFuture<>();
    }
  }

  static class LastTask {
    @WithLock(name = "last")
    boolean run() {
      return isHeld("last");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void closesTheClientAfterExecutorsHaveFinished(boolean ownClient) {
    Fixture.application(Draining.class, LastTask.class)
        .withUserConfiguration(ownClient ? new Class<?>[] {OwnClient.class} : new Class<?>[0])
        .run(context -> {
          Redlock redlock = context.getBean(Redlock.class);
          LastTask task = context.getBean(LastTask.class);
          CompletableFuture<?> draining = context.getBean(CompletableFuture.class);
          Future<Boolean> result =
              context
                  .getBean(ThreadPoolTaskExecutor.class)
                  .submit(() -> {
                    draining.join();
                    return task.run();
                  });

          context.close();

          assertThat(result.get()).isTrue();
          assertThatThrownBy(redlock.lock("a")::tryAcquire).hasMessageContaining("closed");
        });
  }

  @Test
  void everyPropertyHasMetadataForIdes() throws IOException {
    StringBuilder metadata = new StringBuilder();
    for (Resource file :
        new PathMatchingResourcePatternResolver()
            .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
      metadata.append(file.getContentAsString(UTF_8));
    }
    for (String name :
        Arrays.asList(
            "nodes",
            "lease-time",
            "max-lease-time",
            "node-timeout",
            "key-prefix",
            "username",
            "password",
            "prefix",
            "cacert",
            "cert",
            "key",
            "ssl.bundle")) {
      assertThat(metadata)
          .containsPattern("\"name\": \"redlock\\." + name + "\",[^}]*\"description\"");
    }
  }
}
