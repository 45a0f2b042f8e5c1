package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.simulator.Setup.Deployment;
import dev.redlock.simulator.Setup.Expectation;
import java.util.ArrayList;
import java.util.List;

/**
 * What one seed tries. Each has its own few kinds of lock and of fault, since a run with a little
 * of everything seldom gets deep into anything. Times are in nanoseconds.
 */
final class Plan {

  private static final List<LockSpec> SPECS =
      List.of(
          LockSpec.exclusive(List.of("a")),
          LockSpec.fair("a"),
          LockSpec.read("a"),
          LockSpec.permit("a", 2),
          LockSpec.permit("a", 3),
          LockSpec.exclusive(List.of("b")),
          LockSpec.exclusive(List.of("a", "b")),
          LockSpec.exclusive(List.of("b", "c")));

  /** Indexes into {@link #SPECS}. */
  private static final int[][] MIXES = {
    {0},
    {0},
    {0},
    {1},
    {0, 1},
    {0, 2, 2},
    {0, 2},
    {1, 2},
    {3},
    {3},
    {4},
    {0, 5, 6},
    {1, 6, 7},
    {0, 1, 2, 3, 4, 5, 6, 7}
  };

  final Deployment deployment;
  final Expectation expectation;
  final int nodes;
  final int clients;
  final int threads;
  final int calls;
  final List<LockSpec> specs = new ArrayList<>();
  final List<Fault> faults = new ArrayList<>();

  /** The longest lease time of any client, and the least maxLeaseTime. */
  final long lease;

  final boolean mixedSettings;
  final boolean usesLimits;
  final boolean impatient;

  /** Whether eviction may take the state hash, as under an {@code allkeys} policy. */
  final boolean evictsState;

  /** Whether callers start while the nodes are still in their first restart wait. */
  final boolean coldStart;

  /** The most that a message takes without a fault. */
  final long latency;

  final long longestThought;
  final long longestWork;

  /** How far the nodes' wall clocks are apart at the start. */
  final long nodeSkew;

  /** Whether the clients' wall clocks are hours off, which must not reach the tokens. */
  final boolean wrongClientClocks;

  final int faultBudget;

  /** One command in this many sets off a fault. */
  final int faultOdds;

  /** The most that a delay adds to a message, as a rule. */
  final long longestDelay;

  /**
   * Short calls race on three nodes, one of which keeps losing its keys. Only that reaches the
   * confirm round's last guards, which matter when a key expires in the middle of an acquisition.
   */
  final boolean raceOnLosingNode;

  /**
   * Holders work for several leases, and most of them meet a split brain. With faults at random
   * times, a watched node is nearly always waiting, so no lock is contested across a failover.
   */
  final boolean splitsUnderHolders;

  Plan(Dice dice) {
    raceOnLosingNode = dice.oneIn(12);
    boolean shortOutages = !raceOnLosingNode && dice.oneIn(12);
    deployment =
        raceOnLosingNode || shortOutages || !dice.oneIn(4)
            ? Deployment.PLAIN
            : dice.pick(List.of(Deployment.SENTINEL, Deployment.CLUSTER));
    splitsUnderHolders = deployment != Deployment.PLAIN && dice.oneIn(3);
    nodes =
        switch (deployment) {
          case PLAIN -> raceOnLosingNode ? 3 : dice.pick(1, 1, 2, 3, 3, 3, 3, 3, 4, 4, 5);
          case SENTINEL -> dice.pick(1, 1, 3);
          case CLUSTER -> 3;
        };
    clients = raceOnLosingNode ? 3 : dice.pick(2, 2, 3, 3, 4);
    threads = raceOnLosingNode ? 2 : dice.pick(1, 1, 2, 3, 4);
    calls = raceOnLosingNode ? 24 : splitsUnderHolders ? 4 : dice.pick(5, 7, 9, 12);
    for (int index : MIXES[raceOnLosingNode ? 0 : dice.below(MIXES.length)]) {
      specs.add(SPECS.get(index));
    }
    if (deployment != Deployment.PLAIN) {
      // Around the lifetime of an endorsement, and long enough to outlast it.
      lease = dice.pick(1500, 4500, 6000) * MILLI;
    } else {
      lease = (raceOnLosingNode || shortOutages ? 1500 : dice.pick(150, 300, 600, 1500)) * MILLI;
    }
    mixedSettings = dice.oneIn(2);
    usesLimits = !raceOnLosingNode && !splitsUnderHolders && dice.oneIn(4);
    evictsState = dice.oneIn(3);
    impatient = !splitsUnderHolders && dice.oneIn(2);
    latency = (raceOnLosingNode ? 500 : dice.pick(100, 500, 2000)) * 1000L;
    longestDelay = raceOnLosingNode ? 60 * latency : lease / 4;
    longestThought =
        raceOnLosingNode ? 20 * latency : dice.pick(List.of(latency, 20 * latency, lease));
    if (splitsUnderHolders) {
      longestWork = 4 * lease;
    } else {
      longestWork =
          raceOnLosingNode
              ? 6 * latency
              : dice.pick(List.of(latency, 20 * latency, lease, 2 * lease));
    }
    nodeSkew = raceOnLosingNode || dice.oneIn(2) ? MILLI : dice.between(0, lease);
    wrongClientClocks = raceOnLosingNode || dice.oneIn(2);
    faultBudget = dice.pick(2, 4, 8, 16);
    faultOdds = raceOnLosingNode ? dice.pick(2, 4) : dice.pick(4, 12, 40);
    if (raceOnLosingNode) {
      faults.addAll(List.of(Fault.DELAY, Fault.NODE_CLOCK_BLIP));
    } else if (splitsUnderHolders) {
      faults.add(Fault.SPLIT_BRAIN);
    } else if (shortOutages) {
      add(dice, Fault.SURVIVABLE, 2);
    } else if (!dice.oneIn(7)) {
      chooseFaults(dice);
    }
    if (faults.isEmpty()) {
      expectation = Expectation.FULL_SERVICE;
    } else {
      expectation = shortOutages ? Expectation.LEASES_SURVIVE : Expectation.SAFETY_ONLY;
    }
    coldStart = expectation == Expectation.SAFETY_ONLY && !raceOnLosingNode && dice.oneIn(10);
  }

  /** Without faults, more is promised: order, prompt wake-ups, and no loss. */
  boolean isFaultless() {
    return faults.isEmpty();
  }

  Setup setup() {
    return new Setup(nodes, deployment, lease, latency, expectation);
  }

  private void chooseFaults(Dice dice) {
    add(dice, Fault.HARMLESS, dice.pick(1, 2, 3));
    add(dice, List.of(Fault.DELAY, Fault.SILENCE, Fault.CUT, Fault.CLIENT_PAUSE), dice.below(3));
    add(dice, Fault.DATA_LOSS, dice.pick(0, 0, 1, 2));
    add(dice, Fault.BAD_CLOCKS, dice.pick(0, 0, 0, 0, 1, 2));
    if (dice.oneIn(16)) {
      faults.add(Fault.BURST); // Seldom, because it costs as much as several other seeds.
    }
    if (deployment != Deployment.PLAIN) {
      add(dice, deployment == Deployment.CLUSTER ? Fault.OF_A_CLUSTER : Fault.OF_SENTINEL, 3);
    }
  }

  private void add(Dice dice, List<Fault> from, int count) {
    for (int i = 0; i < count; i++) {
      faults.add(dice.pick(from));
    }
  }

  @Override
  public String toString() {
    return "%d nodes (%s), %d clients of %d threads, lease %d ms, faults %s"
        .formatted(nodes, Describe.of(deployment), clients, threads, lease / MILLI, faults);
  }
}
