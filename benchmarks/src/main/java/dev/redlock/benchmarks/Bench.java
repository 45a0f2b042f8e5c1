package dev.redlock.benchmarks;

import dev.redlock.benchmarks.subjects.Subject;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import picocli.CommandLine;

/**
 * Runs the benchmarks. It exits with 1 if a run failed or broke exclusion, not for a missed target.
 */
public final class Bench {
  private Bench() {}

  public static void main(String[] arguments) throws Exception {
    Options options = new Options();
    CommandLine parser = new CommandLine(options).setCaseInsensitiveEnumValuesAllowed(true);
    try {
      parser.parseArgs(arguments);
      options.check();
    } catch (CommandLine.ParameterException | IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(64);
    }
    if (options.help) {
      parser.usage(System.out);
    } else if (options.list) {
      Stream.concat(
              options.cells().stream().map(cell -> cell.workload.id()).distinct(),
              options.probes().stream())
          .forEach(System.out::println);
    } else {
      System.exit(run(options) ? 0 : 1);
    }
  }

  private static boolean run(Options options) throws Exception {
    Files.createDirectories(options.output);
    for (Subject subject : Subject.values()) {
      Files.deleteIfExists(options.log(subject));
    }
    Results results = new Results(options.cells());
    List<Target> targets = new ArrayList<>();
    List<String> faults = new ArrayList<>();
    String heading;
    try (Servers servers =
            new Servers(results.cells().stream().map(cell -> cell.workload).toList());
        Stage stage = new Stage(options, servers)) {
      heading =
          String.format(
              Locale.ROOT,
              "%d processors, Java %s, Redis %s; %d runs of %s s for each cell.",
              Runtime.getRuntime().availableProcessors(),
              Runtime.version(),
              servers.plain().node(0).info("redis_version"),
              options.repeats(),
              Markdown.number(options.length().toMillis() / 1e3));
      new Runner(options, servers, stage).run(results.cells());
      targets.addAll(results.targets());
      results
          .cells()
          .forEach(cell -> cell.fault().ifPresent(fault -> faults.add(cell.name() + ": " + fault)));
      for (String probe : options.probes()) {
        System.err.println("Measuring " + probe);
        try {
          targets.addAll(new Probes(options, servers, stage).run(probe));
        } catch (RuntimeException | ExecutionException e) {
          faults.add(probe + ": " + e);
        }
      }
    }
    String name = options.suite.name().toLowerCase(Locale.ROOT);
    String tables = Markdown.of(heading, results, targets, faults);
    System.out.println(tables);
    System.err.println(
        "Wrote "
            + Files.writeString(options.output.resolve(name + ".md"), tables)
            + " and "
            + Files.writeString(options.output.resolve(name + ".svg"), Chart.of(results)));
    return faults.isEmpty();
  }
}
