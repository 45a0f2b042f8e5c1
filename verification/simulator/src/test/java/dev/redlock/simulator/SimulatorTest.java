package dev.redlock.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.List;
import org.junit.jupiter.api.Test;

class SimulatorTest {

  private static final int SEEDS = 6_000;

  @Test
  void theFirstSeedsKeepEveryPromise() throws InterruptedException {
    SeedRange range = new SeedRange(1, SEEDS);

    range.run(2).ifPresent(seed -> fail(SeedRange.explain(seed)));

    assertThat(range.counts.tooRare(SEEDS)).isEmpty();
  }

  @Test
  void aRunThatIsTooShortToMeanAnythingSaysSo() throws InterruptedException {
    SeedRange range = new SeedRange(1, 5);

    assertThat(range.run(1)).isEmpty();

    assertThat(range.counts.tooRare(5)).anyMatch(what -> what.startsWith("fail backs"));
  }

  @Test
  void aSeedAlwaysTellsTheSameStory() {
    for (long seed = 1; seed <= 30; seed++) {
      assertThat(trace(seed)).isNotEmpty().isEqualTo(trace(seed)).isNotEqualTo(trace(seed + 1));
    }
  }

  @Test
  void tracingChangesNothing() {
    Counts traced = new Counts();
    Counts untraced = new Counts();

    for (long seed = 1; seed <= 50; seed++) {
      SeedRange.runSeed(seed, traced, new Trace(Trace.Level.MESSAGES));
      SeedRange.runSeed(seed, untraced, new Trace(Trace.Level.NOTHING));
    }

    assertThat(traced).hasToString(untraced.toString());
  }

  private static List<String> trace(long seed) {
    Trace trace = new Trace(Trace.Level.MESSAGES);
    SeedRange.runSeed(seed, new Counts(), trace);
    return trace.last(Integer.MAX_VALUE);
  }
}
