package dev.redlock.simulator;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;

/**
 * Runs the scenarios and then the seeds on whichever copy of the core it was loaded with. It is
 * called across class loaders, so it shows only the JDK's types.
 */
public final class Trial implements Callable<Optional<String>> {

  private final Path scenarios;
  private final String firstScenario;
  private final int seeds;

  /** {@code firstScenario} is the name of the one that is likeliest to fail. */
  public Trial(Path scenarios, String firstScenario, int seeds) {
    this.scenarios = scenarios;
    this.firstScenario = firstScenario;
    this.seeds = seeds;
  }

  /** Returns the first broken promise or expectation. Any other failure is thrown. */
  @Override
  public Optional<String> call() throws IOException {
    List<Scenario> all = new ArrayList<>(Scenario.readAll(scenarios));
    all.sort(Comparator.comparing(scenario -> !scenario.name().equals(firstScenario)));
    Optional<Failure> failure = Optional.empty();
    for (int i = 0; i < all.size() && failure.isEmpty(); i++) {
      failure = all.get(i).run(1, new Trace(Trace.Level.MESSAGES));
    }
    for (int seed = 1; seed <= seeds && failure.isEmpty(); seed++) {
      failure = SeedRange.runSeed(seed, new Counts(), new Trace(Trace.Level.NOTHING));
    }
    if (failure.isPresent() && !failure.get().isViolation()) {
      throw new IllegalStateException(failure.get().toString(), failure.get().cause());
    }
    return failure.map(Failure::toString);
  }
}
