package dev.redlock.simulator;

import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** Runs a range of seeds, up to the first that fails. */
final class SeedRange {

  private static final int PROGRESS = 10_000;

  final Counts counts = new Counts();

  private final AtomicLong next;
  private final long last;
  private final NavigableSet<Long> failedSeeds = new ConcurrentSkipListSet<>();

  SeedRange(long first, long last) {
    this.next = new AtomicLong(first);
    this.last = last;
  }

  static Optional<Failure> runSeed(long seed, Counts counts, Trace trace) {
    try {
      new RandomRun(seed, counts, trace).run();
      return Optional.empty();
    } catch (RuntimeException | AssertionError | StackOverflowError e) {
      return Optional.of(new Failure("seed " + seed, e));
    }
  }

  /** Returns the lowest seed that fails, however many threads look for it. */
  OptionalLong run(int threads) throws InterruptedException {
    List<Thread> workers =
        IntStream.range(0, threads).mapToObj(i -> new Thread(this::work)).toList();
    for (Thread worker : workers) {
      worker.setUncaughtExceptionHandler((thread, e) -> {
        e.printStackTrace();
        failedSeeds.add(next.get() - 1);
      });
      worker.start();
    }
    for (Thread worker : workers) {
      worker.join();
    }
    return failedSeeds.isEmpty() ? OptionalLong.empty() : OptionalLong.of(failedSeeds.first());
  }

  private void work() {
    Counts own = new Counts();
    while (failedSeeds.isEmpty()) {
      long seed = next.getAndIncrement();
      if (seed > last) {
        break;
      }
      if (runSeed(seed, own, new Trace(Trace.Level.NOTHING)).isPresent()) {
        failedSeeds.add(seed);
      }
      if (seed % PROGRESS == 0 && seed < last) {
        System.err.println("at seed " + seed);
      }
    }
    synchronized (counts) {
      counts.addAll(own);
    }
  }

  /** Runs a seed that has failed again, this time with a trace, and tells how it ended. */
  static String explain(long seed) {
    Trace trace = new Trace(Trace.Level.STORY);
    return runSeed(seed, new Counts(), trace)
        .map(failure -> new Plan(new Dice(seed)) + "\n" + failure.explain(trace, 30))
        .orElse("A thread died near seed " + seed);
  }
}
