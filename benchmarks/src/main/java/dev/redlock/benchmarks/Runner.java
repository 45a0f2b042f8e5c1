package dev.redlock.benchmarks;

import dev.redlock.benchmarks.Request.Task;
import dev.redlock.benchmarks.subjects.Endpoints;
import dev.redlock.benchmarks.subjects.Subject;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** Warms the cells up, and then times them in turn. */
final class Runner {
  /** Enough to bring a JVM that was stopped back to its timers and connections. */
  private static final int WAKING_THREADS = 64;

  /** Below this share of a core, twice in a row, the compiler counts as idle. */
  private static final double IDLE_COMPILER = 0.02;

  private static final Duration LONGEST_WARM_UP = Duration.ofSeconds(60);

  private final Options options;
  private final Servers servers;
  private final Stage stage;
  private final Set<Jvm> warmed = new HashSet<>();

  Runner(Options options, Servers servers, Stage stage) {
    this.options = options;
    this.servers = servers;
    this.stage = stage;
  }

  void run(List<Cell> cells) throws Exception {
    for (Cell cell : cells) {
      run(cell, false);
    }
    Map<Workload, List<Cell>> rows = Results.rows(cells);
    for (int repeat = 0; repeat < options.repeats(); repeat++) {
      for (List<Cell> row : rows.values()) {
        for (Cell cell : row) {
          run(cell, true);
        }
        // No subject always follows the same other.
        Collections.reverse(row);
      }
    }
  }

  private void run(Cell cell, boolean timed) throws Exception {
    if (cell.failure != null) {
      return;
    }
    Endpoints endpoints = servers.endpoints(cell.subject, cell.workload);
    Jvm jvm = stage.enter(cell.subject);
    Duration length = cell.workload.length(options.length());
    Function<Duration, Request> cycles =
        time -> Request.of(Task.CYCLES, cell.workload.id(), time, endpoints);
    try (Servers.Trouble trouble = servers.trouble(cell.workload.network())) {
      ask(jvm, cell, cycles.apply(length.dividedBy(10)).withThreads(WAKING_THREADS));
      trouble.begin();
      if (!timed) {
        warmUp(jvm, cell, () -> cycles.apply(length));
      } else {
        Sample sample = ask(jvm, cell, cycles.apply(length));
        cell.samples.add(sample);
        System.err.println(
            cell.name()
                + ": "
                + Markdown.number(sample.rate())
                + "/s, p99 "
                + Markdown.number(sample.p99Micros() / 1e3)
                + " ms");
      }
    } catch (Jvm.Failure e) {
      cell.failure = e.getMessage();
      System.err.println(cell.name() + ": " + cell.failure);
    }
  }

  private void warmUp(Jvm jvm, Cell cell, Supplier<Request> request) throws InterruptedException {
    // ZooKeeper's servers have code to compile too, which its client cannot see.
    int factor = cell.subject == Subject.CURATOR ? 2 : 1;
    double least = warmed.add(jvm) ? options.warmUp().toSeconds() * factor : 0;
    double seconds = 0;
    for (int idle = 0; seconds < least || (idle < 2 && seconds < LONGEST_WARM_UP.toSeconds()); ) {
      Sample sample = ask(jvm, cell, request.get());
      seconds += sample.seconds();
      idle = sample.compiling() < IDLE_COMPILER ? idle + 1 : 0;
    }
    System.err.println(cell.name() + ": warm after " + Markdown.number(seconds) + " s");
  }

  private static Sample ask(Jvm jvm, Cell cell, Request request) throws InterruptedException {
    Sample sample = Sample.of(jvm.ask(request));
    cell.violations += (long) sample.violations();
    return sample;
  }
}
