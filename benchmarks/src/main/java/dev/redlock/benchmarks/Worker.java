package dev.redlock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.benchmarks.Workload.Crowd;
import dev.redlock.benchmarks.subjects.Client;
import dev.redlock.benchmarks.subjects.Endpoints;
import dev.redlock.benchmarks.subjects.Subject;
import dev.redlock.benchmarks.subjects.Usage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A subject's JVM. It reads requests, and answers each with numbers or with a failure. */
public final class Worker {
  static final String ANSWER = "answer ";
  static final String FAILURE = "failure ";

  private final Subject subject;
  private final Map<Endpoints, List<Client>> clients = new HashMap<>();

  private Worker(Subject subject) {
    this.subject = subject;
  }

  public static void main(String[] arguments) throws IOException {
    Worker worker = new Worker(Subject.valueOf(arguments[0]));
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      try {
        double[] numbers = worker.serve(Request.parse(line));
        System.out.println(
            Arrays.stream(numbers)
                .mapToObj(Double::toString)
                .collect(Collectors.joining(" ", ANSWER, "")));
      } catch (Exception | LinkageError e) {
        e.printStackTrace(System.err);
        System.out.println(FAILURE + e.toString().replace('\n', ' '));
      }
    }
    System.exit(0);
  }

  private double[] serve(Request request) throws Exception {
    return switch (request.task()) {
      case CYCLES -> cycles(request).numbers();
      case CLOCK -> new double[] {ProbeTasks.wallClockMillis()};
      case HOLD -> ProbeTasks.hold(request);
      case HAND_OFF -> ProbeTasks.handOff(request);
      case LEASES -> ProbeTasks.leases(request);
    };
  }

  private Sample cycles(Request request) throws Exception {
    Workload workload = Workloads.byId(request.workload());
    Crowd crowd = workload.crowd().atMost(request.threads());
    List<Client> connected = clients.computeIfAbsent(request.endpoints(), _ -> new ArrayList<>());
    while (connected.size() < crowd.clients()) {
      connected.add(subject.connect(request.endpoints()));
    }
    if (subject == Subject.RAW) {
      Usage batch = new Usage(Usage.Kind.MUTEX, Usage.Api.BLOCKING, crowd.threads());
      return new Load(connected, crowd.atMost(1), batch, request.prefix())
          .run(request.length())
          .times(crowd.threads());
    }
    return new Load(
            connected.subList(0, crowd.clients()), crowd, workload.usage(), request.prefix())
        .run(request.length());
  }
}
