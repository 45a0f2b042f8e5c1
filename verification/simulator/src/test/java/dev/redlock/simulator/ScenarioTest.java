package dev.redlock.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ScenarioTest {

  static List<Scenario> scenarios() throws IOException {
    return Scenario.readAll(
        Path.of(System.getProperty("redlock.root"), "verification/simulator/scenarios"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("scenarios")
  void goesAsItIsTold(Scenario scenario) {
    for (long jitter = 1; jitter <= 5; jitter++) {
      Trace trace = new Trace(Trace.Level.MESSAGES);
      scenario.run(jitter, trace).ifPresent(failure -> fail(failure.explain(trace, 40)));
    }
  }

  @Test
  void aStoryFailsIfWhatItExpectsDoesNotHappenOnEveryNode() {
    assertThat(failureOf("A is cut off from n3", "A tries x", "> A asks n1 n3 to grant x"))
        .isEqualTo("story, line 4, fails: story: expected: A asks n3 to grant x");
  }

  @Test
  void aStoryFailsIfWhatItRulesOutHappens() {
    assertThat(failureOf("A tries x", "> not A holds x")).endsWith("did not expect: A holds x");
  }

  @Test
  void anExpectationLooksOnlyAtTheLastStep() {
    assertThat(failureOf("A tries x", "1 s passes", "> A gets x")).endsWith("expected: A gets x");
  }

  @Test
  void aMisspeltLineIsAnErrorEvenAfterNot() {
    assertThat(failureOf("A tries x", "> not A hold x")).contains("no such thing can happen");
    assertThat(failureOf("A tris x")).contains("there is no such step");
  }

  private static String failureOf(String... steps) {
    List<String> lines = ("3 nodes\n" + String.join("\n", steps)).lines().toList();
    Trace trace = new Trace(Trace.Level.MESSAGES);
    return new Scenario("story", lines).run(1, trace).orElseThrow().toString();
  }
}
