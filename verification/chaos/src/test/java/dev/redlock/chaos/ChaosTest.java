package dev.redlock.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;

class ChaosTest {
  private static final Duration LENGTH = Duration.ofSeconds(15);

  private final List<String> output = new ArrayList<>();

  @Test
  void withTheGuardNothingIsLost() throws Exception {
    Path folder = Path.of("target", "chaos-fenced");

    assertThat(Chaos.run("nodes", LENGTH, true, folder, output::add)).as("%s", output).isTrue();

    assertThat(output).last().asString().matches("acknowledged [1-9]\\d+, lost 0");
    Document timeline =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(folder.resolve("timeline.svg").toFile());
    assertThat(timeline.getDocumentElement().getTextContent()).contains("worker 5", "lost 0");
  }

  @Test
  void nothingIsLostOnAClusterThatFailsOverAndMovesSlots() throws Exception {
    runEachFaultOnce("cluster");

    assertThat(output).anyMatch(line -> line.matches(" +[1-9]\\d* +node moved.*"));
  }

  @Test
  void nothingIsLostOnOneNodeThatEvicts() throws Exception {
    runEachFaultOnce("volatile-ttl");

    assertThat(output).anyMatch(line -> line.matches("keys that the server evicted: [1-9]\\d*"));
  }

  private void runEachFaultOnce(String servers) throws Exception {
    Path folder = Path.of("target", "chaos-" + servers);

    assertThat(Chaos.run(servers, Duration.ZERO, true, folder, output::add))
        .as("%s", output)
        .isTrue();

    assertThat(output).last().asString().matches("acknowledged [1-9]\\d+, lost 0");
  }

  @Test
  void withoutTheGuardUpdatesAreLost() throws Exception {
    Path folder = Path.of("target", "chaos-unfenced");

    assertThat(Chaos.run("nodes", LENGTH, false, folder, output::add)).as("%s", output).isTrue();

    assertThat(output).last().asString().matches("acknowledged \\d+, lost [1-9]\\d*");
  }
}
