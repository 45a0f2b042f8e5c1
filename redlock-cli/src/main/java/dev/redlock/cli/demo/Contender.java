package dev.redlock.cli.demo;

import dev.redlock.Lease;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import java.time.Duration;
import java.util.Optional;

/** Client B, which tries again and again for the lock that client A holds. */
final class Contender {
  private final Narrator narrator;
  private final Redlock client;
  private final Lease holder;
  private int refusals;
  private boolean letIn;

  Contender(Narrator narrator, Redlock client, Lease holder) {
    this.narrator = narrator;
    this.client = client;
    this.holder = holder;
  }

  void keepTryingFor(Duration time) throws InterruptedException {
    long start = System.nanoTime();
    while (System.nanoTime() - start < time.toNanos()) {
      tryOnce();
      Thread.sleep(10);
    }
  }

  void tryOnce() {
    try {
      Optional<Lease> lease = client.lock(holder.names().getFirst()).tryAcquire();
      if (lease.isPresent()) {
        letIn = true;
        lease.get().release();
      } else {
        refused("the lock is busy");
      }
    } catch (QuorumUnavailableException e) {
      refused("too few nodes vote");
    }
  }

  void checkThatTheHolderKeptTheLock() {
    narrator.check(
        refusals > 0 && !letIn,
        "While A held the lock, B was refused %d times and %s.",
        refusals,
        letIn ? "then let in" : "never let in");
    narrator.check(
        holder.isValid(),
        "More than a lease time later, A's lease is %s.",
        holder.lossReason().map(reason -> "lost: " + reason).orElse("still valid"));
  }

  /** Releases A's lease, and checks that B's token is higher in spite of a fault. */
  void acquireAfterRelease(String fault) throws InterruptedException {
    holder.release();
    try (Lease lease = client.lock(holder.names().getFirst()).acquire(Narrator.PATIENCE)) {
      narrator.say("A releases. B acquires, with token %d.", lease.token());
      boolean higher = lease.token() > holder.token();
      narrator.check(
          higher, "B's token is %s than A's, though %s.", higher ? "higher" : "no higher", fault);
    }
  }

  private void refused(String reason) {
    if (refusals++ == 0) {
      narrator.say("Client B tries, and is refused: %s.", reason);
    }
  }
}
