package dev.redlock.spring;

import static dev.redlock.spring.ClientRunner.PATIENCE;
import static dev.redlock.spring.Fixture.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Redlock;
import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.testcontainers.service.connection.ServiceConnection;
import org.springframework.boot.testcontainers.service.connection.ServiceConnectionAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.testcontainers.containers.GenericContainer;

/**
 * Only a container that was just started skips the restart wait. Boot's own support runs here on a
 * real server, with stand-ins for Docker alone.
 */
class NewContainersTest {

  private RedisNodes nodes;

  @AfterEach
  void stop() {
    nodes.close();
  }

  /** Overrides every method that would reach Docker. */
  static final class Container extends GenericContainer<Container> {
    private final int port;

    Container(int port) {
      super("redis");
      this.port = port;
    }

    @Override
    public void start() {}

    @Override
    public void stop() {}

    @Override
    public boolean isRunning() {
      return true;
    }

    @Override
    public String getHost() {
      return "127.0.0.1";
    }

    @Override
    public Integer getMappedPort(int containerPort) {
      return port;
    }

    @Override
    public String getDockerImageName() {
      return "redis";
    }

    @Override
    public String toString() {
      return "Container";
    }
  }

  static class WithContainer {
    @Bean
    @ServiceConnection(name = "redis")
    Container redis(@Value("${port}") int port, @Value("${reuse}") boolean reuse) {
      return new Container(port).withReuse(reuse);
    }
  }

  private RedisNode startServer() {
    nodes = RedisNodes.builder(1).untouched().start();
    return nodes.node(0);
  }

  private static ApplicationContextRunner onContainer(RedisNode server, boolean reuse) {
    return ClientRunner.withRedis()
        .withConfiguration(AutoConfigurations.of(ServiceConnectionAutoConfiguration.class))
        .withUserConfiguration(WithContainer.class)
        .withPropertyValues("port=" + server.port(), "reuse=" + reuse);
  }

  private static void assertWaits(ApplicationContextRunner application) {
    application.run(context -> {
      long start = System.nanoTime();
      assertThat(context.getBean(Redlock.class).lock("a").acquire(PATIENCE).release()).isTrue();
      assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(ClientRunner.LEASE);
    });
  }

  @Test
  void aNewContainerVotesAtOnceButNotForALaterContext() {
    RedisNode server = startServer();
    onContainer(server, false)
        .withPropertyValues("redlock.max-lease-time=10m")
        .run(context ->
            assertThat(context.getBean(Redlock.class).lock("a").tryAcquire()).isPresent());

    // The restart erases every sign on the server that the first context had a lease.
    server.restart();
    assertWaits(onContainer(server, false));
  }

  @Test
  void aReusableContainerWaits() {
    assertWaits(onContainer(startServer(), true));
  }

  @Test
  void aContainerThatAnotherClientHasLockedOnWaits() throws InterruptedException {
    RedisNode server = startServer();
    nodes.skipRestartWait();
    try (Redlock other =
        Redlock.builder().nodes(server.uri()).maxLeaseTime(ClientRunner.LEASE).build()) {
      assertThat(other.lock("a").acquire(PATIENCE).isValid()).isTrue();
    }
    server.flush();
    assertWaits(onContainer(server, false));
  }

  @Test
  void aServiceConnectionOfTheApplicationWaits() {
    Map<String, ?> details =
        Map.of("getStandalone", "part", "getHost", "127.0.0.1", "getPort", startServer().port());
    assertWaits(ClientRunner.withRedis().withInitializer(ClientRunner.serviceConnection(details)));
  }

  @ImportAutoConfiguration(RedlockAutoConfiguration.class)
  static class Composed {
    public static void main(String[] arguments) {
      try (ConfigurableApplicationContext context =
          SpringApplication.run(Composed.class, arguments)) {
        Redlock redlock = context.getBean(Redlock.class);
        System.out.println("took the lock: " + redlock.lock("a").tryAcquire().isPresent());
      }
    }
  }

  @Test
  @Tag("slow")
  void aServiceThatComposeHasJustStartedVotesAtOnce(@TempDir Path folder) throws Exception {
    try (ChildProcess application = compose(folder, "10m")) {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> Files.exists(folder.resolve("up")) || !application.isAlive());
      publishPort(folder);
      assertThat(output(application, folder)).contains("took the lock: true");
    }
  }

  @Test
  @Tag("slow")
  void aServiceThatWasAlreadyRunningWaits(@TempDir Path folder) throws Exception {
    publishPort(folder);
    try (ChildProcess application = compose(folder, "1500ms")) {
      assertThat(output(application, folder)).contains("Waiting up to", "took the lock");
    }
  }

  private void publishPort(Path folder) throws IOException {
    Path written = Files.writeString(folder.resolve("written"), "" + startServer().port());
    Files.move(written, folder.resolve("port"));
  }

  private static ChildProcess compose(Path folder, String maxLeaseTime) throws IOException {
    try (InputStream script = NewContainersTest.class.getResourceAsStream("/docker.sh")) {
      Files.copy(script, folder.resolve("docker"));
    }
    assertThat(folder.resolve("docker").toFile().setExecutable(true)).isTrue();
    ProcessBuilder java =
        ChildProcess.java(
                Composed.class,
                "--spring.docker.compose.enabled=true",
                "--spring.docker.compose.host=127.0.0.1",
                "--spring.docker.compose.file=" + Files.createFile(folder.resolve("compose.yaml")),
                "--logging.level.dev.redlock=info",
                "--redlock.max-lease-time=" + maxLeaseTime)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile());
    java.environment().put("PATH", folder + File.pathSeparator + System.getenv("PATH"));
    return ChildProcess.start(java);
  }

  private static String output(ChildProcess application, Path folder) throws Exception {
    application.process().waitFor();
    return Files.readString(folder.resolve("log"));
  }
}
