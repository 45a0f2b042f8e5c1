package dev.redlock.simulator.mutants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.simulator.mutants.Mutants.Result;
import dev.redlock.simulator.mutants.Mutants.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MutantTest {

  private static final Path ROOT = Path.of(System.getProperty("redlock.root"));

  static List<Mutant> mutants() throws IOException {
    return Mutant.readAll(ROOT);
  }

  /** If an edit no longer fits after a change to the core, bring mutants.txt up to date. */
  @ParameterizedTest(name = "{0}")
  @MethodSource("mutants")
  void isCaughtByItsScenario(Mutant mutant, @TempDir Path scratch) throws Exception {
    Result result = new Mutants(ROOT, scratch).trial(mutant, 0);

    assertThat(result.verdict()).as(result.how()).isEqualTo(Verdict.CAUGHT);
    assertThat(result.how()).startsWith(mutant.scenario() + ',');
  }

  @Test
  void anEditThatBreaksNoRuleSurvives(@TempDir Path scratch) throws Exception {
    Mutant.Edit edit = new Mutant.Edit("Vote.java", "nodes / 2 + 1", "1 + nodes / 2");

    Result result = new Mutants(ROOT, scratch).trial(new Mutant("m", "", List.of(edit)), 3);

    assertThat(result.verdict()).as(result.how()).isEqualTo(Verdict.SURVIVED);
  }

  @Test
  void aMutantThatThrowsIsAnErrorAndNoCatch(@TempDir Path scratch) throws Exception {
    Mutant.Edit edit = new Mutant.Edit("Vote.java", "nodes / 2 + 1", "nodes / (nodes - nodes)");

    Result result = new Mutants(ROOT, scratch).trial(new Mutant("m", "", List.of(edit)), 0);

    assertThat(result.verdict()).isEqualTo(Verdict.ERROR);
    assertThat(result.how()).contains("by zero");
  }

  @Test
  void anEditThatFitsNowhereOrTwiceIsAnError() {
    Mutant mutant = new Mutant("m", "", List.of(new Mutant.Edit("a.lua", "x", "y")));

    for (String source : List.of("z", "x x")) {
      assertThatThrownBy(() -> mutant.applyTo(Map.of(Path.of("a.lua"), source)))
          .hasMessage("a.lua must have exactly one: x");
    }
  }
}
