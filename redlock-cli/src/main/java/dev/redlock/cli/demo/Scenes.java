package dev.redlock.cli.demo;

import dev.redlock.Lease;
import dev.redlock.LossReason;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The demo's scenes, in order. Every figure that they print was observed. */
final class Scenes {
  private static final int DEPOSITS_EACH = 60;

  private final Narrator narrator;
  private final RedisNodes nodes;
  private final List<Worker> workers;
  private final Redlock clientA;
  private final Redlock clientB;
  private final int deposits;

  Scenes(Narrator narrator, RedisNodes nodes, List<Worker> workers, Redlock a, Redlock b) {
    this.narrator = narrator;
    this.nodes = nodes;
    this.workers = workers;
    this.clientA = a;
    this.clientB = b;
    this.deposits = workers.size() * DEPOSITS_EACH;
  }

  /** The control: the same work does go wrong without the lock. */
  void withoutLock() throws InterruptedException, ExecutionException, TimeoutException {
    narrator.scene("1. Without a lock, updates are lost");
    narrator.say(
        "%d worker processes each read one balance, add 1 and write it back, %d times.",
        workers.size(), DEPOSITS_EACH);
    Account account = new Account();
    for (Future<String> work : startDeposits(Worker.UNLOCKED, account)) {
      result(work);
    }
    narrator.say(
        "After %d deposits the balance is %d: %d were lost.",
        account.writes(), account.balance(), account.writes() - account.balance());
  }

  void twoNodesDie() throws InterruptedException, ExecutionException, TimeoutException {
    narrator.scene("2. The same work under the lock, while two nodes are killed");
    Narrator.await("all nodes to vote", () -> LocalNodes.allVote(clientA));
    Account account = new Account();
    List<Future<String>> works = startDeposits(Worker.LOCKED, account);
    for (int killed = 1; killed <= 2; killed++) {
      int due = deposits * killed / 4;
      Narrator.await(due + " deposits", () -> account.writes() >= due);
      nodes.node(killed - 1).kill();
      narrator.say("kill -9 node %d, at a balance of %d.", killed, account.balance());
    }
    int lostLeases = 0;
    for (Future<String> work : works) {
      lostLeases += result(work).equals(Worker.DONE) ? 0 : 1;
    }
    narrator.say("The workers are done.");
    narrator.check(
        account.balance() == deposits,
        "After %d deposits the balance is %d.",
        deposits,
        account.balance());
    narrator.check(
        account.risingReads() == deposits && account.refusals() + lostLeases == 0,
        "%d of %d tokens were above all before; %d writes were refused and %d leases lost.",
        account.risingReads(),
        deposits,
        account.refusals(),
        lostLeases);

    nodes.restore();
    narrator.say("Nodes 1 and 2 are back, and sit out their restart wait.");
    Narrator.await(
        "all nodes to vote", () -> LocalNodes.allVote(clientA) && LocalNodes.allVote(clientB));
  }

  void majorityRestarts() throws InterruptedException, TimeoutException {
    narrator.scene("3. A majority restarts and forgets who holds the lock");
    Lease first = clientA.lock("balance").acquire(Narrator.PATIENCE);
    narrator.say("Client A acquires, with token %d.", first.token());

    List<RedisNode> majority = nodes.all().subList(0, 3);
    majority.forEach(RedisNode::kill);
    majority.forEach(RedisNode::restart);
    narrator.say("Nodes 1 to 3 restart empty, which is enough for textbook Redlock to let B in.");
    narrator.say("Here they grant nothing for one restart wait, but they let A renew.");

    Contender contender = new Contender(narrator, clientB, first);
    contender.keepTryingFor(DemoCommand.LEASE_TIME.plusMillis(500));
    contender.checkThatTheHolderKeptTheLock();
    contender.acquireAfterRelease("a majority lost its data");
  }

  void holderIsPaused() throws InterruptedException, ExecutionException, TimeoutException {
    narrator.scene("4. A holder is paused past its lease, and carries on");
    Worker sleeper = workers.getFirst();
    Worker next = workers.get(1);
    Account account = new Account();
    CompletableFuture<Long> frozen = new CompletableFuture<>();
    Future<String> staleWork =
        sleeper.deposit(
            Worker.LOCKED,
            1,
            account,
            token -> {
              sleeper.process().freeze();
              frozen.complete(token);
            });
    long staleToken = result(frozen);
    narrator.say(
        "One worker acquires with token %d and reads a balance of %d.",
        staleToken, account.balance());
    narrator.say("SIGSTOP freezes it before it writes, as a long garbage collection would.");

    result(next.deposit(Worker.LOCKED, 10, account, token -> {}));
    long balance = account.balance();
    narrator.say(
        "Its lease runs out. Another worker acquires and brings the balance to %d.", balance);

    sleeper.process().thaw();
    String verdict = result(staleWork);
    narrator.say("The first wakes, and writes what it had worked out. No lock can prevent that.");
    narrator.check(
        account.refusals() == 1 && account.balance() == balance,
        "The stale write was %s: the account has seen token %d. The balance is %d.",
        account.refusals() == 1 ? "refused" : "accepted",
        account.fence(),
        account.balance());
    narrator.check(
        verdict.equals(LossReason.PROCESS_PAUSED.name()),
        "Closing its lease told the worker: %s.",
        verdict);
  }

  private List<Future<String>> startDeposits(String mode, Account account) {
    return workers.stream()
        .map(worker -> worker.deposit(mode, DEPOSITS_EACH, account, token -> {}))
        .toList();
  }

  private static <T> T result(Future<T> work)
      throws InterruptedException, ExecutionException, TimeoutException {
    return work.get(Narrator.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }
}
