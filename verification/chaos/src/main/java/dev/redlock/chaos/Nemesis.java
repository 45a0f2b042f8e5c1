package dev.redlock.chaos;

import static dev.redlock.chaos.Chance.between;
import static dev.redlock.chaos.Chance.choose;
import static dev.redlock.chaos.Chance.sleep;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.redlock.chaos.Fault.Kind;
import dev.redlock.testkit.Link;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;

/**
 * Causes the faults, in three series that run side by side: nodes, network and workers. Each series
 * goes through its kinds in shuffled rounds. The run lasts until its deadline, and at least until
 * every series has ended its first round, so that a short run has every kind of fault.
 */
final class Nemesis {
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(6);
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final int LEASES_BETWEEN_FIRST_FAULTS = 20;

  private final Servers servers;
  private final List<WorkerProcess> workers;
  private final long deadline;
  private final CountDownLatch firstRounds = new CountDownLatch(3);
  private final Queue<Fault> faults = new ConcurrentLinkedQueue<>();

  private interface Strike {
    void strike(Kind kind, int round) throws InterruptedException;
  }

  Nemesis(Servers servers, List<WorkerProcess> workers, long deadline) {
    this.servers = servers;
    this.workers = workers;
    this.deadline = deadline;
  }

  /** Each ends with its last fault healed. */
  List<Callable<Boolean>> series() {
    return List.of(
        () -> series(servers.setup().nodeFaults(), 7000, this::strikeNodes),
        () -> series(servers.setup().networkFaults(), 9000, (kind, round) -> cutOffWorkers()),
        () -> series(Setup.PAUSES, 12000, (kind, round) -> pause(kind)));
  }

  List<Fault> faults() {
    return List.copyOf(faults);
  }

  int leases() {
    return workers.stream().mapToInt(WorkerProcess::leases).sum();
  }

  private boolean series(List<Kind> kinds, int longestRestMillis, Strike strike)
      throws InterruptedException {
    try {
      runRound(kinds, 0, 600, strike);
    } finally {
      firstRounds.countDown();
    }
    for (int round = 1; !kinds.isEmpty() && !isOver(); round++) {
      runRound(kinds, round, longestRestMillis, strike);
    }
    return true;
  }

  private void runRound(List<Kind> kinds, int round, int longestRestMillis, Strike strike)
      throws InterruptedException {
    for (Kind kind : Chance.shuffled(kinds)) {
      await(this::isOver, Duration.ofMillis(between(200, longestRestMillis)));
      if (!isOver()) {
        strike.strike(kind, round);
      }
    }
  }

  private boolean isOver() {
    return System.nanoTime() - deadline >= 0 && firstRounds.getCount() == 0;
  }

  private void strikeNodes(Kind kind, int round) throws InterruptedException {
    faults.add(servers.strike(kind, round));
    if (round == 0) {
      // The first faults follow each other closely, and would leave a short run no time to work.
      int goal = leases() + LEASES_BETWEEN_FIRST_FAULTS;
      await(() -> leases() >= goal, PATIENCE);
    }
  }

  /** Each worker loses other nodes, by resets or by silence, whose bytes then arrive late. */
  private void cutOffWorkers() throws InterruptedException {
    List<Integer> targets = choose(between(1, 4), workers.size());
    long from = System.nanoTime();
    for (int target : targets) {
      for (int node : choose(between(1, 6), servers.setup().nodes())) {
        Link link = workers.get(target).links().link(node);
        switch (between(0, 3)) {
          case 0 -> link.cut();
          case 1 -> link.silence();
          default -> link.silenceReplies();
        }
      }
    }
    sleep(500, 1500);
    targets.forEach(target -> workers.get(target).links().heal());
    faults.add(new Fault(Kind.CUT, targets, from, System.nanoTime()));
  }

  /** A random freeze would seldom hit the moments that matter, so two kinds wait for theirs. */
  private void pause(Kind kind) throws InterruptedException {
    int target = between(0, workers.size());
    WorkerProcess worker = workers.get(target);
    if (kind != Kind.PAUSE_ANYWHERE) {
      worker.order(kind.name());
      if (!worker.awaitWaiting(System.nanoTime() + PATIENCE.toNanos())) {
        worker.order(Worker.GO);
        return;
      }
    }
    worker.child.freeze();
    long from = System.nanoTime();
    Thread.sleep(Worker.LEASE_TIME);
    await(
        () -> workers.stream().anyMatch(other -> other != worker && other.acquiredSince(from)),
        LONGEST_PAUSE);
    sleep(200, 500);
    faults.add(new Fault(kind, List.of(target), from, System.nanoTime()));
    worker.child.thaw();
    worker.order(Worker.GO);
  }

  private static void await(BooleanSupplier condition, Duration longest)
      throws InterruptedException {
    long start = System.nanoTime();
    while (!condition.getAsBoolean() && System.nanoTime() - start < longest.toNanos()) {
      MILLISECONDS.sleep(20);
    }
  }
}
