package dev.redlock.simulator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** The command line: see scripts/simulate. */
public final class Simulator {

  private static final int FAILED = 10;
  private static final int TOO_THIN = 12;
  private static final int USAGE = 64;

  private Simulator() {}

  public static void main(String[] arguments) throws InterruptedException, IOException {
    System.exit(run(List.of(arguments)));
  }

  private static int run(List<String> arguments) throws InterruptedException, IOException {
    int count = arguments.size();
    Trace trace = new Trace(Trace.Level.MESSAGES);
    if (count == 1 && Files.isRegularFile(Path.of(arguments.get(0)))) {
      return show(Scenario.read(Path.of(arguments.get(0))).run(1, trace), trace);
    }
    if (count >= 1 && count <= 3 && arguments.stream().allMatch(word -> word.matches("\\d{1,9}"))) {
      int first = Integer.parseInt(arguments.get(0));
      if (count == 1) {
        System.out.println(new Plan(new Dice(first)));
        return show(SeedRange.runSeed(first, new Counts(), trace), trace);
      }
      int last = Integer.parseInt(arguments.get(1));
      int threads = count == 3 ? Integer.parseInt(arguments.get(2)) : 1;
      if (first <= last && threads >= 1 && threads <= 1024) {
        return runSeeds(first, last, threads);
      }
    }
    System.err.println(
        """
        Usage: simulate FROM TO [THREADS]   runs those seeds, up to the first that fails
               simulate SEED                shows every message of one seed
               simulate FILE                shows every message of one scenario\
        """);
    return USAGE;
  }

  private static int show(Optional<Failure> failure, Trace trace) {
    if (failure.isPresent()) {
      System.out.println(failure.get().explain(trace, Integer.MAX_VALUE));
      return FAILED;
    }
    trace.last(Integer.MAX_VALUE).forEach(System.out::println);
    System.out.println("The run is clean");
    return 0;
  }

  private static int runSeeds(long first, long last, int threads) throws InterruptedException {
    long began = System.nanoTime();
    SeedRange range = new SeedRange(first, last);
    OptionalLong failed = range.run(threads);
    if (failed.isPresent()) {
      System.out.println(SeedRange.explain(failed.getAsLong()));
      return FAILED;
    }
    long seeds = last - first + 1;
    System.out.print(range.counts);
    List<String> rare = range.counts.tooRare(seeds);
    if (!rare.isEmpty()) {
      System.out.println("No seed failed, but too little happened to mean anything: " + rare);
      return TOO_THIN;
    }
    long seconds = (System.nanoTime() - began) / 1_000_000_000;
    System.out.println(seeds + " seeds are clean (" + seconds + " s)");
    return 0;
  }
}
