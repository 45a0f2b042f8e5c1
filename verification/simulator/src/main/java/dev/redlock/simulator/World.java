package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.redlock.internal.script.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Nodes, clients and the checks on them. A {@link RandomRun} or a {@link Scenario} drives it. */
final class World {

  static final Keys KEYS = new Keys("lock:");
  static final String STATE_KEY = new String(KEYS.state(), ISO_8859_1);

  /** Where the wall clocks start, in nanoseconds: January 2027. */
  static final long EPOCH = 1_800_000_000_000L * MILLI;

  static final long JITTER = 20_000;

  private static final int MAX_EVENTS = 1_000_000;

  final Timeline timeline = new Timeline();
  final Setup setup;
  final Dice dice;
  final Network network;
  final Counts counts;
  final Assumptions assumptions;
  final SafetyChecks safety;
  final ServiceChecks service;
  final List<Node> nodes = new ArrayList<>();
  final List<ClientProcess> processes = new ArrayList<>();

  private final Trace trace;
  private int events;

  World(Setup setup, Dice dice, Network network, Counts counts, Trace trace) {
    this.setup = setup;
    this.dice = dice;
    this.network = network;
    this.counts = counts;
    this.trace = trace;
    this.assumptions = new Assumptions(setup.restartWait());
    this.safety = new SafetyChecks(this);
    this.service = new ServiceChecks(this, setup);
  }

  long now() {
    return timeline.now();
  }

  void addNode(long clockSkew, double clockRate) {
    Clock clock = new Clock(timeline, EPOCH + clockSkew, clockRate);
    nodes.add(new Node(this, "n" + (nodes.size() + 1), clock));
  }

  ClientProcess startProcess(ClientProcess.Settings settings) {
    ClientProcess process = new ClientProcess(this, settings);
    processes.add(process);
    process.paths.forEach(NetworkPath::start);
    return process;
  }

  /** Runs the next event. Returns false if none is due by {@code limit}. */
  boolean runNext(long limit) {
    if (++events > MAX_EVENTS) {
      throw new Violation("liveness", "the clients spin");
    }
    return timeline.runNext(limit);
  }

  void runFor(long span) {
    long end = now() + span;
    timeline.at(end, () -> {});
    while (runNext(end)) {
      // The events are the work.
    }
  }

  /** Tells of what callers and faults do. */
  void note(Supplier<String> line) {
    trace.add(Trace.Level.STORY, now(), line);
  }

  /** Tells of what happens on the wire. */
  void detail(Supplier<String> line) {
    trace.add(Trace.Level.MESSAGES, now(), line);
  }

  boolean tracesMessages() {
    return trace.records(Trace.Level.MESSAGES);
  }
}
