package dev.redlock.benchmarks;

import dev.redlock.benchmarks.subjects.Subject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line. */
@Command(
    name = "scripts/bench",
    sortOptions = false,
    description = "Times Redlock and its peers. See docs/benchmarks.md.")
final class Options {
  enum Suite {
    TABLE,
    WIDE
  }

  @Parameters(arity = "0..1", paramLabel = "SUITE", description = "table (the default) or wide.")
  Suite suite = Suite.TABLE;

  @Option(
      names = {"-s", "--subjects"},
      split = ",",
      paramLabel = "NAME",
      description =
          "ours, redisson-redlock, redisson, in-turn, at-once, curator, etcd, raw, jdk. Default: all.")
  List<String> subjects = new ArrayList<>();

  @Option(
      names = {"-w", "--workloads"},
      split = ",",
      paramLabel = "NAME",
      description =
          "Workloads, or any parts of their names, such as kinds, async or scale/fair. Default: all.")
  List<String> workloads = new ArrayList<>();

  @Option(
      names = {"-t", "--seconds"},
      description = "Of each timed run. Default: 2, or 1 in wide.")
  @Nullable Double seconds;

  @Option(
      names = "--warmup",
      paramLabel = "<seconds>",
      description =
          "The least for each JVM. Each workload also warms up until the compiler is idle. Default: 20.")
  double warmUpSeconds = 20;

  @Option(
      names = {"-r", "--repeats"},
      description = "Timed runs of each cell. Default: 5.")
  int repeats = 5;

  @Option(
      names = "-J",
      paramLabel = "ARGUMENT",
      description = "For the subjects' JVMs; {subject} becomes the subject's name.")
  List<String> jvmArguments = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FOLDER",
      description = "For results and logs. Default: benchmarks/target.")
  Path output = Path.of("benchmarks", "target");

  @Option(names = "--list", description = "Lists the chosen workloads, and runs nothing.")
  boolean list;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this help.")
  boolean help;

  Duration length() {
    return duration(seconds != null ? seconds : suite == Suite.WIDE ? 1 : 2);
  }

  Duration warmUp() {
    return duration(warmUpSeconds);
  }

  Duration laterWarmUp() {
    return length().multipliedBy(3).dividedBy(2);
  }

  int repeats() {
    return repeats;
  }

  Path log(Subject subject) {
    return output.resolve(subject.id() + ".log");
  }

  List<Cell> cells() {
    return suiteWorkloads().stream()
        .filter(workload -> chosen(workloads, workload.id()))
        .flatMap(workload ->
            workload.subjects().stream()
                .filter(subject -> chosen(subjects, subject.id()))
                .map(subject -> new Cell(workload, subject)))
        .toList();
  }

  List<String> probes() {
    return suiteProbes().stream()
        .filter(probe -> chosen(workloads, probe) && chosen(subjects, Subject.OURS.id()))
        .toList();
  }

  /** Throws {@link IllegalArgumentException} for a choice that cannot be run. */
  void check() {
    checkKnown("subject", subjects, Stream.of(Subject.values()).map(Subject::id).toList());
    checkKnown(
        "workload",
        workloads,
        Stream.concat(suiteWorkloads().stream().map(Workload::id), suiteProbes().stream())
            .toList());
    if (length().toMillis() <= 0 || warmUp().isNegative() || repeats() < 1) {
      throw new IllegalArgumentException(
          "--seconds and --repeats must be positive, and --warmup not negative");
    }
    if (cells().isEmpty() && probes().isEmpty()) {
      throw new IllegalArgumentException("None of these subjects runs any of these workloads");
    }
  }

  private List<Workload> suiteWorkloads() {
    return suite == Suite.WIDE ? Workloads.wide() : Workloads.table();
  }

  private List<String> suiteProbes() {
    return suite == Suite.WIDE ? List.of("leases") : List.of("handoff", "crash", "confirm");
  }

  private static void checkKnown(String what, List<String> choices, List<String> ids) {
    for (String choice : choices) {
      if (ids.stream().noneMatch(id -> chosen(List.of(choice), id))) {
        List<String> groups = ids.stream().map(id -> id.split("/", -1)[0]).distinct().toList();
        throw new IllegalArgumentException(
            "There is no " + what + " '" + choice + "'. Choose from " + String.join(", ", groups));
      }
    }
  }

  private static boolean chosen(List<String> choices, String id) {
    return choices.isEmpty()
        || choices.stream()
            .anyMatch(choice ->
                ("/" + id + "/").contains("/" + choice.strip().toLowerCase(Locale.ROOT) + "/"));
  }

  private static Duration duration(double seconds) {
    return Duration.ofMillis(Math.round(seconds * 1000));
  }
}
