package dev.redlock.internal.protocol;

import dev.redlock.LockMode;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One client's callers who want the same thing. This is the only path to a lease.
 *
 * <p>The queue works in turns. A turn is one attempt for the first waiter or, in the shared modes,
 * one each for several. Its end decides when the next begins: at once, after a random pause, on a
 * wake-up, or at the poll that covers lost wake-ups.
 */
final class LocalQueue {
  /** A call with a shorter wait than this goes past a backlog of longer ones. */
  private static final long SHORT_WAIT = 5000 * Times.MILLI;

  private final Client client;
  private final LockSpec spec;
  private final Waiters waiters;
  private final HandOffs handOffs = new HandOffs();
  private final SplitVotes splitVotes = new SplitVotes();
  private final Tickets tickets;
  private int holds;
  private String lastOwner = "";

  private @Nullable Turn current;
  private boolean wokenMeanwhile;

  // The next turn.
  private final TurnTimer timer;
  private int width = Integer.MAX_VALUE;
  private boolean admittedAlready;
  private List<Integer> likelyFreeSlots = List.of();

  /** {@code mayWait} is false for the queue of a single call that does not wait. */
  LocalQueue(Client client, LockSpec spec, boolean mayWait) {
    this.client = client;
    this.spec = spec;
    this.waiters = new Waiters(client, this);
    this.tickets = new Tickets(client, this, mayWait);
    this.timer = new TurnTimer(client.environment(), this);
  }

  LockSpec spec() {
    return spec;
  }

  /** The id of this queue's entry on the nodes, or empty while it has none. */
  String queuedAs() {
    return tickets.queuedAs();
  }

  void join(Waiter waiter) {
    waiters.add(waiter);
    tickets.arrived(waiter);
    if (spec.fair() || waiters.size() == 1) {
      wake();
    } else if (current != null && current.isOpen() && readsFreely()) {
      begin(current, waiter, QueuePosition.NONE, 0);
    }
  }

  /** Something may have changed. A wake-up during a turn causes one more turn. */
  void wake() {
    if (current != null) {
      wokenMeanwhile = true;
    } else {
      turn(false);
    }
  }

  /** Ends a wait with {@code outcome}, or silently. Returns false if it had already ended. */
  boolean dismiss(Waiter waiter, @Nullable Outcome outcome) {
    boolean wasFirst = !waiters.isEmpty() && waiters.first() == waiter;
    if (!waiters.finish(waiter, outcome)) {
      return false;
    }
    Attempt attempt = waiter.attempt;
    Waiter heir = waiters.heirOf(waiter);
    if (attempt != null && heir != null) {
      attempt.passTo(heir);
    } else if (attempt != null) {
      attempt.rollBack();
      ended(attempt, null, null);
    } else if (waiters.isEmpty() || (wasFirst && spec.fair())) {
      wake();
    }
    return true;
  }

  void close() {
    waiters.copy().forEach(waiter -> dismiss(waiter, new Outcome.Closed()));
  }

  /** An attempt has ended in a hold, in a failure, or in neither because its waiter has gone. */
  void ended(Attempt attempt, @Nullable Hold hold, @Nullable AttemptFailure failure) {
    attempt.waiter().attempt = null;
    client.admission().ended(spec.names().size(), attempt.grantsTook());
    if (hold == null) {
      client.slots().putBack(attempt.holder());
    } else {
      holds++;
      lastOwner = attempt.holder().owner();
      handOffs.won(now());
      client.held(hold);
      waiters.finish(attempt.waiter(), new Outcome.Acquired(hold));
    }
    Turn turn = Objects.requireNonNull(current);
    if (turn.ended(hold != null, failure)) {
      current = null;
      endTurn(turn, attempt.grantsTook());
    }
  }

  /**
   * Gives a lock that is being released to the next waiter without a message, if that is allowed.
   */
  boolean handOff(Hold hold) {
    Waiter next = waiters.firstWithoutAttempt();
    Hold successor = next != null && handOffs.allowsAnother(now()) ? hold.successorFor(next) : null;
    if (next == null || successor == null) {
      return false;
    }
    handOffs.attempt(true);
    client.ended(hold);
    client.held(successor);
    waiters.finish(next, new Outcome.Acquired(successor));
    if (waiters.isEmpty()) {
      wake();
    }
    return true;
  }

  /** One of the queue's holds has ended. If it was {@code released}, that has just been sent. */
  void vacated(Hold hold, boolean released) {
    holds--;
    client.ended(hold);
    if (spec.mode() == LockMode.PERMIT) {
      client.slots().putBack(hold.holder());
      likelyFreeSlots = List.of(hold.holder().slot());
    }
    if (released && current == null && spec.mode() == LockMode.EXCLUSIVE && !spec.fair()) {
      turn(handOffs.allowsAnother(now()));
    } else if (spec.mode() != LockMode.READ || waiters.isEmpty()) {
      wake(); // No reader waits for another.
    }
  }

  /** Whether some waiter has no attempt only because {@link Admission} has no room for it. */
  boolean lacksAdmission() {
    return (current != null && current.cutShort) || client.admission().isWaiting(this);
  }

  /** The turn that had to wait for {@link Admission} may begin. */
  void admitted() {
    beginAttempts(false);
  }

  private void turn(boolean handOff) {
    timer.cancel();
    wokenMeanwhile = false;
    if (waiters.isEmpty() || client.isClosed()) {
      rest();
    } else if (holds >= spec.capacity() && now() < tickets.mayRestUntil()) {
      timer.wakeAt(tickets.mayRestUntil());
      admittedAlready = true; // Or the old entry would block a free lock during a backlog.
      standStill(lastOwner);
    } else if (holds >= spec.capacity() && !spec.fair()) {
      // Only a local release can help. Fair waiters go on, to take and keep their tickets.
      tickets.leave();
      standStill(lastOwner);
    } else if (!tickets.passGate()) {
      standStill("");
    } else if (handOff
        || admittedAlready
        || client.admission().request(this, waiters.first().maxWait() < SHORT_WAIT)) {
      beginAttempts(handOff);
    }
  }

  private void standStill(String holder) {
    client.admission().withdraw(this);
    waiters.settle(new Outcome.Busy(holder));
    if (waiters.isEmpty()) {
      rest();
    }
  }

  private void beginAttempts(boolean handOff) {
    client.admission().withdraw(this);
    admittedAlready = false;
    handOffs.attempt(handOff);
    QueuePosition position =
        handOff ? QueuePosition.HAND_OFF : tickets.positionFor(waiters.first());
    int spare = spec.allowsHandOffs() ? Math.min(waiters.size() - 1, handOffs.left()) : 0;
    int attempts = Math.max(1, Math.min(width, spec.capacity() - holds));
    Iterator<Waiter> next = waiters.iterator();
    Turn turn = new Turn();
    current = turn;
    do {
      begin(turn, next.next(), position, spare);
    } while (turn.running() < attempts && next.hasNext() && client.admission().hasRoom());
    turn.cutShort = turn.running() < attempts && next.hasNext();
  }

  private void begin(Turn turn, Waiter waiter, QueuePosition position, int spare) {
    turn.began();
    waiter.attempt = new Attempt(client, this, waiter, client.slots().take(spec, likelyFreeSlots));
    client.admission().began(spec.names().size());
    waiter.attempt.begin(position, spare, waiters.arrivals(), splitVotes.needsAllReplies());
  }

  /** Whether these are readers whom nothing has kept out, so that none need wait for another. */
  private boolean readsFreely() {
    return spec.mode() == LockMode.READ
        && width == Integer.MAX_VALUE
        && queuedAs().isEmpty()
        && client.admission().isIdle()
        && client.admission().hasRoom();
  }

  private void endTurn(Turn turn, long took) {
    AttemptFailure failure = turn.lastFailure();
    if (failure != null) {
      afterFailure(failure, took);
      return;
    }
    if (turn.anyWon()) {
      splitVotes.reset();
      waiters.reopen(spec.mode() == LockMode.EXCLUSIVE ? new Outcome.Busy(lastOwner) : null);
      boolean reading = spec.mode() == LockMode.READ;
      // The readers who waited behind this one follow it under the same ticket. Later ones do not.
      if (!(reading && width == 1)) {
        tickets.spend();
      }
      width = reading ? Integer.MAX_VALUE : (int) Math.min(2L * width, Integer.MAX_VALUE);
    }
    turn(false);
  }

  private void afterFailure(AttemptFailure failure, long took) {
    width = 1;
    likelyFreeSlots = failure.freeSlots();
    if (splitVotes.retries(failure)) {
      if (splitVotes.needsTicket(failure)) {
        tickets.take(failure);
      }
      admittedAlready = true;
      nextTurnIn(splitVotes.pause(client, failure, took));
      return;
    }
    Outcome verdict = splitVotes.verdict(failure);
    if (verdict instanceof Outcome.OtherCapacity) {
      waiters.forEach(waiters::markOverdue);
    }
    waiters.settle(verdict);
    if (waiters.isEmpty()) {
      turn(false);
    } else if (failure.wasRefused()) {
      wokenMeanwhile |= tickets.take(failure);
      nextTurnIn(Math.min(failure.retry(), timer.poll(Times.FOREVER)));
    } else {
      // A waiter that cannot win must not hold up those who reach more nodes than it does.
      tickets.leaveNodes();
      tickets.forgetGone(waiters);
      nextTurnIn(timer.poll(client.nodeTimeout() / 2));
    }
  }

  private void nextTurnIn(long pause) {
    if (wokenMeanwhile || pause == 0 || waiters.isEmpty()) {
      turn(false);
    } else {
      timer.wakeAt(now() + pause);
    }
  }

  /** Nobody waits, so whoever comes next starts afresh. */
  private void rest() {
    timer.cancel();
    client.admission().withdraw(this);
    tickets.reset();
    waiters.reopen(null);
    splitVotes.reset();
    admittedAlready = false;
    width = Integer.MAX_VALUE;
    if (holds == 0) {
      client.retire(this);
    }
  }

  private long now() {
    return client.environment().nanos();
  }
}
