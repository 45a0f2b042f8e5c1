package dev.redlock.simulator.mutants;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MutantTest {

  private static final Path ROOT = Path.of(System.getProperty("redlock.root"));

  static List<Mutant> mutants() throws IOException {
    return Mutant.readAll(ROOT);
  }

  /** If this fails after a change to the core, bring mutants.txt up to date. */
  @ParameterizedTest
  @MethodSource("mutants")
  void stillFitsTheCore(Mutant mutant) throws IOException {
    Map<Path, String> core = Mutant.readCore(ROOT);

    assertThat(mutant.applyTo(core).equals(core)).as("changes nothing").isFalse();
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
