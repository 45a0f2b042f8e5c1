package dev.redlock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.benchmarks.Request.Task;
import dev.redlock.benchmarks.subjects.Endpoints;
import dev.redlock.benchmarks.subjects.Subject;
import dev.redlock.testkit.RedisNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/**
 * How often a token needs a confirm round, with three JVMs whose wall clocks are 5 ms apart. A
 * confirm goes to every node, so MONITOR on one of them sees them all.
 */
final class ConfirmProbe {
  private static final List<String> SHIFTS = List.of("-0.005", "+0", "+0.005");
  private static final int THREADS = 8;
  private static final String END = "the-end-of-the-count";

  private final Options options;
  private final RedisNode node;
  private final Endpoints endpoints;
  private final List<Jvm> jvms = new ArrayList<>();

  ConfirmProbe(Options options, RedisNode node, Endpoints endpoints) {
    this.options = options;
    this.node = node;
    this.endpoints = endpoints;
  }

  List<Target> run() throws Exception {
    String library =
        Objects.requireNonNull(
            System.getenv("LIBFAKETIME"), "LIBFAKETIME is not set; scripts/bench sets it");
    try {
      for (String shift : SHIFTS) {
        jvms.add(
            new Jvm(
                Subject.OURS,
                options,
                Map.of(
                    "LD_PRELOAD",
                    library,
                    "FAKETIME",
                    shift,
                    "FAKETIME_DONT_FAKE_MONOTONIC",
                    "1",
                    // With this "fix", every timed wait in the JVM returns at once.
                    "FAKETIME_FORCE_MONOTONIC_FIX",
                    "0")));
      }
      acquisitions("own/5-nodes", options.laterWarmUp());
      Request clock = Request.of(Task.CLOCK, "", Duration.ZERO, endpoints);
      double spread = jvms.getLast().ask(clock)[0] - jvms.getFirst().ask(clock)[0];
      return List.of(
          Target.note("confirm: ms from the slowest clock to the fastest", spread),
          Target.under("confirm: % of acquisitions, own names", share("own/5-nodes"), 1),
          Target.under(
              "confirm: % of acquisitions, one hot name", share(Workloads.ONE_HOT_CLIENT.id()), 1));
    } finally {
      jvms.forEach(Jvm::close);
    }
  }

  private double share(String workload) throws Exception {
    ExecutorService counter = Executors.newSingleThreadExecutor();
    try (Socket socket = new Socket(URI.create(node.uri()).getHost(), node.port())) {
      BufferedReader monitor =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      socket.getOutputStream().write("MONITOR\r\n".getBytes(UTF_8));
      monitor.readLine();
      Future<Long> confirms = counter.submit(() -> count(monitor));
      double acquisitions = acquisitions(workload, options.length());
      node.call("ECHO", END);
      return 100 * confirms.get() / acquisitions;
    } finally {
      counter.shutdown();
    }
  }

  private static long count(BufferedReader monitor) throws IOException {
    long scripts = 0;
    long confirms = 0;
    for (String line = monitor.readLine(); !line.contains(END); line = monitor.readLine()) {
      scripts += line.contains("\"EVALSHA\"") ? 1 : 0;
      confirms += line.split("\"confirm ", -1).length - 1;
    }
    if (scripts == 0) {
      throw new IllegalStateException(
          "MONITOR showed no script call, so it cannot have seen a confirm");
    }
    return confirms;
  }

  private double acquisitions(String workload, Duration length) throws InterruptedException {
    Supplier<Request> fresh =
        () -> Request.of(Task.CYCLES, workload, length, endpoints).withThreads(THREADS);
    Request shared = fresh.get();
    boolean oneName = Workloads.byId(workload).crowd().oneName();
    jvms.forEach(jvm -> jvm.send(oneName ? shared : fresh.get()));
    double cycles = 0;
    for (Jvm jvm : jvms) {
      Sample sample = Sample.of(jvm.answer(shared));
      if (sample.violations() > 0) {
        throw new IllegalStateException("BROKE EXCLUSION on " + workload);
      }
      cycles += sample.cycles();
    }
    return cycles;
  }
}
