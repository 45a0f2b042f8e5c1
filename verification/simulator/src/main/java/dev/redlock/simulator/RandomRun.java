package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import dev.redlock.internal.node.Endorsement;
import dev.redlock.testkit.standin.Keyspace;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One seed's run: its plan's callers and faults, until every caller is done. */
final class RandomRun {

  private static final long HOUR = 3_600_000 * MILLI;

  /** How long after the faults a caller may still be unserved: all the work and limits in a row. */
  private static final long LIVENESS_LIMIT = 240_000 * MILLI;

  final Dice dice;
  final Plan plan;
  final FaultInjector faults;
  final World world;

  private final List<RandomCaller> callers = new ArrayList<>();
  private final long callsBeginAt;
  private final long faultsEndAt;
  private int callsLeft;
  private int starting;
  private @Nullable Burst burst;

  RandomRun(long seed, Counts counts, Trace trace) {
    dice = new Dice(seed);
    plan = new Plan(dice);
    Setup setup = plan.setup();
    long firstWait = setup.restartWait() + (setup.isWatched() ? Endorsement.LIFETIME : 0);
    callsLeft = plan.calls;
    callsBeginAt = plan.coldStart ? 0 : firstWait * 13 / 10 + 30 * plan.latency;
    faultsEndAt = callsBeginAt + 8 * plan.lease;
    faults = new FaultInjector(this, plan, dice);
    world = new World(setup, dice, faults, counts, trace);
  }

  /** Throws a {@link Violation} if a promise is broken. */
  void run() {
    for (int i = 0; i < plan.nodes; i++) {
      long skew = dice.oneIn(2) ? dice.pick(0, 1) * plan.nodeSkew : dice.between(0, plan.nodeSkew);
      world.addNode(skew, clockRate());
    }
    // The first client starts the nodes' restart wait, which the others need not sit through.
    startClient(0);
    for (int i = 1; i < plan.clients; i++) {
      startClient(callsBeginAt - 12 * plan.latency);
    }
    while (starting > 0 || callsLeft > 0 || !unfinished().isEmpty()) {
      if (!world.runNext(faultsEndAt + LIVENESS_LIMIT)) {
        throw new Violation("liveness", "long after the last fault, " + unfinished());
      }
    }
    // The last releases are still on their way to the slower nodes.
    world.runFor(10 * plan.latency);
    checkNothingIsLeft();
  }

  boolean allowsFaults() {
    return world.now() < faultsEndAt;
  }

  boolean takeCall() {
    return callsLeft-- > 0;
  }

  Caller anyOperator() {
    ClientProcess process = dice.pick(world.processes);
    return new Caller(world, process, process.toString());
  }

  /** Returns false if the run has had its burst, or is about to end. */
  boolean startBurst(ClientProcess process) {
    if (burst != null || callsLeft <= 0) {
      return false;
    }
    burst = new Burst(process, 270, call -> "burst" + call);
    return true;
  }

  void startClient(long delay) {
    starting++;
    world.timeline.after(
        delay,
        () -> {
          starting--;
          ClientProcess process = world.startProcess(clientSettings());
          for (int i = 1; i <= plan.threads; i++) {
            RandomCaller caller =
                new RandomCaller(this, new Caller(world, process, process + "." + i));
            callers.add(caller);
            caller.start(Math.max(0, callsBeginAt - world.now()));
          }
        });
  }

  private List<Object> unfinished() {
    List<Object> unfinished = new ArrayList<>();
    callers.stream().filter(caller -> !caller.isDone()).forEach(unfinished::add);
    if (burst != null && !burst.isDone()) {
      unfinished.add(burst);
    }
    return unfinished;
  }

  private ClientProcess.Settings clientSettings() {
    return new ClientProcess.Settings(
        String.valueOf((char) ('A' + world.processes.size())),
        plan.lease / (plan.mixedSettings ? dice.pick(1, 1, 3) : 1),
        plan.lease + (plan.mixedSettings && dice.oneIn(4) ? plan.lease / 4 : 0),
        plan.wrongClientClocks ? dice.pick(-1, 1) * HOUR : dice.anyScale(1500 * MILLI),
        clockRate());
  }

  /** Mostly at an edge of the allowance, so that the fastest is nearly 1% ahead of the slowest. */
  private double clockRate() {
    return 1 + dice.pick(-49, -49, 0, 49, 49) / 10_000.0;
  }

  private void checkNothingIsLeft() {
    for (ClientProcess process : world.processes) {
      // Each link keeps one timer, for its heartbeat.
      if (!process.isCrashed()
          && (!process.client.isIdle() || process.pendingTimers() > plan.nodes)) {
        throw new Violation("leak", process + " keeps a local queue, a hold or a timer");
      }
    }
    for (Node node : world.nodes) {
      for (Keyspace.Key key : node.liveKeys()) {
        boolean expiresSoon = key.expiry() - node.nowMillis() < LIVENESS_LIMIT / MILLI;
        boolean excused = (!plan.isFaultless() || plan.usesLimits) && expiresSoon;
        if (!key.name().equals(World.STATE_KEY) && !excused) {
          throw new Violation("leak", node + " keeps " + Describe.of(key));
        }
      }
    }
  }
}
