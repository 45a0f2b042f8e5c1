package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.redlock.internal.script.Keys;
import dev.redlock.testkit.standin.Keyspace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** One run: nodes, clients and faults from one seed, until every caller is done. */
final class World {

  static final Keys KEYS = new Keys("lock:");

  /** Where the wall clocks start, in nanoseconds: January 2027. */
  static final long EPOCH = 1_800_000_000_000L * MILLI;

  static final long JITTER = 20_000;

  private static final String STATE = new String(KEYS.state(), ISO_8859_1);

  /** How long after the faults a caller may still be unserved: all the work and limits in a row. */
  private static final long PATIENCE = 120_000 * MILLI;

  private static final int MAX_EVENTS = 1_000_000;

  final Agenda agenda = new Agenda();
  final Dice dice;
  final Plan plan;
  final Tally tally;
  final Assumptions assumptions;
  final Promises promises;
  final Service service;
  final Nemesis nemesis;
  final List<Node> nodes = new ArrayList<>();
  final List<ClientProcess> processes = new ArrayList<>();

  private final Trace trace;
  private final long opensAt;
  private final long faultsEndAt;
  private int callsLeft;
  private int starting;
  private int events;

  World(long seed, Tally tally, Trace trace) {
    this.dice = new Dice(seed);
    this.plan = new Plan(dice);
    this.tally = tally;
    this.trace = trace;
    this.assumptions = new Assumptions(plan.restartWait());
    this.callsLeft = plan.calls;
    this.opensAt = plan.coldStart ? 0 : plan.restartWait() * 13 / 10 + 30 * plan.latency;
    this.faultsEndAt = opensAt + 8 * plan.lease;
    this.promises = new Promises(this);
    this.service = new Service(this, plan);
    this.nemesis = new Nemesis(this, plan, dice);
  }

  /** Throws a {@link Violation} where a promise is broken. */
  void run() {
    for (int i = 0; i < plan.nodes; i++) {
      long skew = dice.oneIn(2) ? dice.pick(0, 1) * plan.nodeSkew : dice.between(0, plan.nodeSkew);
      nodes.add(new Node(this, "n" + i, new Clock(agenda, EPOCH + skew, clockRate())));
    }
    // The first client starts the nodes' restart wait, which the others need not sit through.
    startClient(0);
    for (int i = 1; i < plan.clients; i++) {
      startClient(opensAt - 12 * plan.latency);
    }
    while (starting > 0 || !allDone()) {
      if (!runNext(faultsEndAt + PATIENCE)) {
        throw new Violation("liveness", "long after the last fault, " + unfinished());
      }
    }
    checkNothingIsLeft();
  }

  long now() {
    return agenda.now();
  }

  boolean allowsFaults() {
    return now() < faultsEndAt;
  }

  /** Mostly at an edge of the allowance, so that the fastest is nearly 1% ahead of the slowest. */
  double clockRate() {
    return 1 + dice.pick(-49, -49, 0, 49, 49) / 10_000.0;
  }

  boolean takeCall() {
    return callsLeft-- > 0;
  }

  void startClient(long delay) {
    starting++;
    agenda.after(
        delay,
        () -> {
          starting--;
          ClientProcess process = new ClientProcess(this, processes.size());
          processes.add(process);
          process.start(opensAt);
        });
  }

  /** Tells of what callers and faults do. */
  void note(Supplier<String> line) {
    trace.add(Trace.Level.STORY, now(), line);
  }

  /** Tells of what happens on the wire. */
  void detail(Supplier<String> line) {
    trace.add(Trace.Level.MESSAGES, now(), line);
  }

  private boolean runNext(long limit) {
    if (++events > MAX_EVENTS) {
      throw new Violation("liveness", "the clients spin, and " + unfinished());
    }
    return agenda.runNext(limit);
  }

  private boolean allDone() {
    if (callsLeft > 0) {
      return false;
    }
    return processes.stream().allMatch(p -> p.callers.stream().allMatch(Caller::isDone));
  }

  private List<Caller> unfinished() {
    return processes.stream().flatMap(p -> p.callers.stream()).filter(c -> !c.isDone()).toList();
  }

  private void checkNothingIsLeft() {
    long drained = now() + 10 * plan.latency;
    while (runNext(drained)) {
      // The last releases are still on their way to the slower nodes.
    }
    for (ClientProcess process : processes) {
      // Each link keeps one timer, for its heartbeat.
      if (!process.isCrashed()
          && (!process.client.isIdle() || process.pendingTimers() > plan.nodes)) {
        throw new Violation("leak", process + " keeps a line, a hold or a timer");
      }
    }
    for (Node node : nodes) {
      for (Keyspace.Key key : node.liveKeys()) {
        long life = key.expiry() - node.clock.read() / MILLI;
        boolean excused = (!plan.isCalm() || plan.usesLimits) && life < PATIENCE / MILLI;
        if (!key.name().equals(STATE) && !excused) {
          throw new Violation("leak", node + " keeps " + Words.of(key));
        }
      }
    }
  }
}
