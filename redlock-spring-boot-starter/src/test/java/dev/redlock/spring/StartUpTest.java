package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.RedisNodes;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

@ExtendWith(OutputCaptureExtension.class)
class StartUpTest {
  /** The starter and what it brings along, and the folder of this class. */
  private static final Pattern BARE_CLASS_PATH =
      Pattern.compile(
          "(test-)?classes|(redlock|jedis|slf4j|logback|commons-(logging|pool2)|jakarta.annotation"
              + "|micrometer-(observation|commons)|snakeyaml"
              + "|spring-(core|jcl|beans|context|aop|expression|tx|boot|boot-autoconfigure)-\\d).*");

  @EnableAutoConfiguration
  static class Bare {
    @WithLock(name = "bare")
    public String locked() {
      return "took " + CurrentLease.get().names();
    }

    public static void main(String[] arguments) {
      try (ConfigurableApplicationContext context = SpringApplication.run(Bare.class, arguments)) {
        System.out.println(context.getBean(Bare.class).locked());
      }
    }
  }

  @ImportAutoConfiguration(RedlockAutoConfiguration.class)
  static class ClientOnly {}

  @Test
  void startsCleanlyWithoutJdbcActuatorMicrometerOrIntegration(@TempDir Path folder)
      throws Exception {
    String classPath =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> BARE_CLASS_PATH.matcher(new File(entry).getName()).matches())
            .collect(Collectors.joining(File.pathSeparator));
    Path log = folder.resolve("log");
    ProcessBuilder java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath,
                Bare.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    java.environment().put("REDLOCK_NODES", String.join(" ", Fixture.NODES.uris()));
    // A prefix of its own, since nodes remember the longest lease time under each.
    java.environment().put("REDLOCK_KEYPREFIX", "bare:");
    java.environment().put("REDLOCK_MAXLEASETIME", "2s");
    java.environment().put("LOGGING_LEVEL_ROOT", "info");
    java.environment().put("SPRING_AOP_AUTO", "false");

    try (ChildProcess child = ChildProcess.start(java)) {
      int exitCode = child.process().waitFor();
      assertThat(Files.readString(log))
          .contains("took [bare]")
          .doesNotContain("Exception", "ERROR", "not eligible");
      assertThat(exitCode).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --redlock.nodes=http://:hunter2@ADDRESS | Redlock cannot start
          --redlock.nodes=redis://:hunter2@ADDRESS/x | Redlock cannot start
          --redlock.nodes=redis://:hunter2@ADDRESS | Redlock cannot start
          --redlock.nodes=redis://:hunter2,hunter2@ADDRESS | Redlock cannot start
          --redlock.nodes= | Redlock cannot start
          --redlock.nodes[1]=redis://:hunter2@ADDRESS | no gaps
          --redlock.nodes[0].uri=redis://:hunter2@ADDRESS | a list of URIs
          --redlock.nodes=redis://:hunter2@ADDRESS --redlock.lease-time=soon | redlock.lease-time
          """)
  void aFailedStartNamesItsCauseButNoPassword(String line, String cause, CapturedOutput output) {
    try (RedisNodes node = RedisNodes.builder(1).password("another").start()) {
      String[] arguments =
          (line.replace("ADDRESS", node.node(0).address())
                  + " --logging.level.org.springframework.boot.diagnostics=debug")
              .split(" ");

      assertThatThrownBy(() -> SpringApplication.run(ClientOnly.class, arguments).close())
          .satisfies(failure -> failure.printStackTrace(System.out));
      assertThat(output.getAll())
          .contains("APPLICATION FAILED TO START", cause)
          .doesNotContain("hunter2");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "2.7.18, false",
    "3.0.13, false",
    "3.1.12, false",
    "3.2.0, false",
    "3.4.13, false",
    "3.5.0, true",
    "4.0.0, true",
    "3.10.1, true",
    "10.0.0, true"
  })
  void refusesBootBefore35(String version, boolean supported) {
    Throwable failure = catchThrowable(() -> RedlockInitializer.requireSupported(version));

    if (supported) {
      assertThat(failure).isNull();
    } else {
      assertThat(failure).hasMessageContainingAll("needs Spring Boot 3.5 or later", version);
    }
  }

  @Test
  void theseTestsRunAtTheJedisReleaseThatBootImposes() throws IOException {
    String boot = System.getProperty("spring-boot.version");
    Path bom =
        Path.of(
            System.getProperty("maven.repository"),
            "org/springframework/boot/spring-boot-dependencies",
            boot,
            "spring-boot-dependencies-" + boot + ".pom");
    Properties jedis = new Properties();
    try (InputStream in =
        getClass().getResourceAsStream("/META-INF/maven/redis.clients/jedis/pom.properties")) {
      jedis.load(in);
    }

    assertThat(SpringBootVersion.getVersion()).isEqualTo(boot);
    assertThat(Files.readString(bom))
        .contains("<jedis.version>" + jedis.getProperty("version") + "</jedis.version>");
  }
}
