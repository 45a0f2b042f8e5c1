package dev.redlock.benchmarks;

import dev.redlock.Redlock;
import dev.redlock.benchmarks.Request.Task;
import dev.redlock.benchmarks.subjects.Endpoints;
import dev.redlock.benchmarks.subjects.Subject;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The figures that are not rates. They are all of our own lock, on five healthy nodes. */
final class Probes {
  private static final Duration THREE_LEASES = Duration.ofSeconds(30);

  private final Options options;
  private final Servers servers;
  private final Stage stage;
  private final Endpoints endpoints;

  Probes(Options options, Servers servers, Stage stage) throws IOException, SQLException {
    this.options = options;
    this.servers = servers;
    this.stage = stage;
    this.endpoints = servers.endpoints(Subject.OURS, Workloads.byId("single/5-nodes"));
  }

  List<Target> run(String probe) throws Exception {
    stage.clear();
    return switch (probe) {
      case "handoff" -> handOff();
      case "crash" -> crash();
      case "confirm" -> new ConfirmProbe(options, servers.plain().node(0), endpoints).run();
      case "leases" -> leases();
      default -> throw new IllegalArgumentException(probe);
    };
  }

  private List<Target> handOff() throws InterruptedException {
    Jvm jvm = stage.enter(Subject.OURS);
    // Hand-offs with pauses between them are too few to warm their code.
    jvm.ask(Request.of(Task.CYCLES, "hot", options.laterWarmUp(), endpoints).withThreads(1));
    jvm.ask(Request.of(Task.CYCLES, "single/5-nodes", options.laterWarmUp(), endpoints));
    double acquire =
        Sample.of(jvm.ask(Request.of(Task.CYCLES, "single/5-nodes", options.length(), endpoints)))
            .medianMicros();
    double handOff = jvm.ask(Request.of(Task.HAND_OFF, "", options.length(), endpoints))[0];
    return List.of(
        Target.note("handoff: median uncontended acquire, us", acquire),
        Target.note("handoff: median from a release to another client's grant, us", handOff),
        Target.under("handoff: in uncontended acquires", handOff / acquire, 5));
  }

  private List<Target> crash() throws InterruptedException {
    Request request = Request.of(Task.HOLD, "", Duration.ZERO, endpoints);
    List<String> names =
        IntStream.range(0, ProbeTasks.HELD_NAMES).mapToObj(i -> request.prefix() + i).toList();
    try (Jvm holder = new Jvm(Subject.OURS, options, Map.of());
        Redlock waiter = endpoints.builder().build()) {
      holder.ask(request);
      List<CompletableFuture<Long>> grants =
          names.stream()
              .map(name ->
                  waiter
                      .lock(name)
                      .acquireAsync(Duration.ofMinutes(1))
                      .thenApply(lease -> {
                        long grantedAt = System.nanoTime();
                        lease.close();
                        return grantedAt;
                      }))
              .toList();
      holder.child().kill();
      long[] ends = names.stream().mapToLong(this::endOfLease).toArray();
      double[] late =
          IntStream.range(0, ends.length)
              .mapToDouble(i -> (grants.get(i).join() - ends[i]) / 1e6)
              .sorted()
              .toArray();
      return List.of(
          Target.note(
              "crash: median from the lease's end to a waiter's grant, ms",
              Sample.median(DoubleStream.of(late))),
          Target.under(
              "crash: the longest of " + late.length + ", ms", late[late.length - 1], 250));
    }
  }

  /** When the key will have expired on a quorum. If it errs, it errs early. */
  private long endOfLease(String name) {
    int count = endpoints.uris().size();
    return servers.plain().all().stream()
        .limit(count)
        .mapToLong(node ->
            System.nanoTime()
                + TimeUnit.MILLISECONDS.toNanos(node.callForLong("PTTL", "lock:" + name)))
        .sorted()
        .toArray()[count / 2];
  }

  private List<Target> leases() throws InterruptedException {
    double[] answer =
        stage.enter(Subject.OURS).ask(Request.of(Task.LEASES, "", THREE_LEASES, endpoints));
    return List.of(
        Target.note("leases: seconds to take " + Markdown.number(ProbeTasks.LEASES), answer[2]),
        Target.under("leases: lost in three lease times", answer[0], 1),
        Target.under("leases: bytes of heap for each", answer[1], 1000));
  }
}
