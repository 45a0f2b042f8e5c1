package dev.redlock.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import dev.redlock.jdbc.Schema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringApplicationAotProcessor;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** scripts/check-install also runs the code that Boot's AOT step generates. */
class AheadOfTimeTest {

  @ImportAutoConfiguration({
    RedlockAutoConfiguration.class,
    RedlockActuatorAutoConfiguration.class,
    WithLockAutoConfiguration.class
  })
  public static class Application {
    @WithLock(name = "ahead")
    public void locked() {}

    public static void main(String[] arguments) {
      SpringApplication.run(Application.class, arguments);
    }
  }

  @Test
  void theAotStepNeedsNoNodesAndKeepsTheClientAndItsHints(@TempDir Path folder) throws Exception {
    Path sources = folder.resolve("sources");
    Path resources = folder.resolve("resources");

    SpringApplicationAotProcessor.main(
        new String[] {
          Application.class.getName(),
          sources.toString(),
          resources.toString(),
          folder.resolve("classes").toString(),
          "shop",
          "shop"
        });

    assertThat(allText(sources)).contains("registerBeanDefinition(\"redlock\"");
    // The other resources can include Logback's model, which is not text.
    assertThat(allText(resources.resolve("META-INF/native-image")))
        .contains(ClientRunner.DETAILS.getName() + "$Standalone", NodeStatus.class.getName());
  }

  private static String allText(Path folder) throws IOException {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        text.append(Files.readString(file));
      }
    }
    return text.toString();
  }

  @ParameterizedTest
  @ValueSource(classes = {Redlock.class, Schema.class})
  void theHintsOfAJarCoverAllItsResources(Class<?> member) throws IOException {
    String module = member == Redlock.class ? "redlock-core" : "redlock-jdbc";
    String hints =
        new ClassPathResource(
                "META-INF/native-image/dev.redlock/" + module + "/resource-config.json")
            .getContentAsString(UTF_8);
    List<Pattern> patterns =
        Pattern.compile("\"pattern\": \"(.*)\"")
            .matcher(hints)
            .results()
            .map(found -> Pattern.compile(found.group(1).replace("\\\\", "\\")))
            .toList();

    String location = member.getProtectionDomain().getCodeSource().getLocation().toString();
    String root = location.endsWith("/") ? location : "jar:" + location + "!/";
    List<String> resources = new ArrayList<>();
    for (Resource file :
        new PathMatchingResourcePatternResolver().getResources(root + "dev/**/*.*")) {
      String url = file.getURL().toString();
      if (!url.endsWith(".class")) {
        resources.add(url.substring(url.lastIndexOf("dev/redlock/")));
      }
    }
    assertThat(resources)
        .isNotEmpty()
        .allMatch(name -> patterns.stream().anyMatch(pattern -> pattern.matcher(name).matches()));
  }
}
