package dev.redlock.internal.protocol;

import dev.redlock.LockMode;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One client's callers with the same claim, in arrival order. This is the only acquisition path.
 *
 * <p>The line works in turns. A turn is one attempt for the first waiter or, in the shared modes,
 * one each for several. Its end decides when the next begins: at once, after a jitter, on a
 * wake-up, or at the poll that backs wake-ups up.
 */
final class LocalQueue {

  /** How often in a row, and for how long, a lock may pass between local callers past the queue. */
  private static final int MAX_HAND_OFFS = 32;

  private static final long MAX_HAND_OFF_TIME = 8 * Times.MILLI;

  /** At most a third of the 3 s for which the nodes keep an entry. */
  private static final long POLL = 1000 * Times.MILLI;

  private static final int MAX_SPLITS = 8;

  /** Higher, as each of these retries means that somebody else got a permit. */
  private static final int MAX_SLOT_COLLISIONS = 64;

  private final Client client;
  private final LockSpec spec;
  private final Set<Waiter> waiters = new LinkedHashSet<>(2);
  private final @Nullable Slots slots;
  private @Nullable Tickets tickets;
  private int holds;
  private String lastOwner = "";

  /** What a waiter hears if its time runs out now. Without one, it joins {@link #overdue}. */
  private @Nullable Outcome verdict;

  private @Nullable List<Waiter> overdue;

  // The current turn.
  private int running;
  private boolean anyWon;
  private boolean again;
  private @Nullable AttemptFailure lastFailure;

  // The next turn.
  private Environment.@Nullable Timer timer;
  private int width = Integer.MAX_VALUE;
  private int retries;
  private int handOffs;
  private long handOffsSince;

  LocalQueue(Client client, LockSpec spec) {
    this.client = client;
    this.spec = spec;
    this.slots = spec.mode() == LockMode.PERMIT ? new Slots(spec.capacity()) : null;
  }

  LockSpec spec() {
    return spec;
  }

  String queuedAs() {
    return tickets == null ? "" : tickets.queuedAs();
  }

  boolean has(Waiter waiter) {
    return waiters.contains(waiter);
  }

  void join(Waiter waiter, long wait) {
    waiters.add(waiter);
    if (wait == 0) {
      expire(waiter);
    } else if (wait != Times.FOREVER) {
      long deadline = Times.plus(client.environment().nanos(), wait);
      waiter.deadline = client.environment().schedule(deadline, () -> expire(waiter));
    }
    if (spec.fair()) {
      tickets().arrived(waiter);
    }
    if (spec.fair() || waiters.size() == 1) {
      wake();
    }
  }

  /** Something may have changed. A wake-up during a turn causes one more. */
  void wake() {
    if (running > 0) {
      again = true;
    } else {
      turn(false);
    }
  }

  /** Ends a waiter's wait with {@code outcome}, or silently. False where it had already ended. */
  boolean dismiss(Waiter waiter, @Nullable Outcome outcome) {
    boolean wasFirst = !waiters.isEmpty() && waiters.iterator().next() == waiter;
    if (!waiters.remove(waiter)) {
      return false;
    }
    waiter.finish(outcome);
    Attempt attempt = waiter.attempt;
    if (attempt != null) {
      attempt.rollBack();
      finished(attempt, false);
    } else if (waiters.isEmpty() || (wasFirst && spec.fair())) {
      wake();
    }
    return true;
  }

  void close() {
    for (Waiter waiter : List.copyOf(waiters)) {
      dismiss(waiter, new Outcome.Closed());
    }
  }

  void won(Attempt attempt, Hold hold) {
    holds++;
    anyWon = true;
    lastOwner = attempt.holder().owner();
    client.held(hold);
    if (handOffs == 0) {
      handOffsSince = client.environment().nanos();
    }
    waiters.remove(attempt.waiter());
    attempt.waiter().finish(new Outcome.Acquired(hold));
    finished(attempt, true);
  }

  void lost(Attempt attempt, AttemptFailure failure) {
    lastFailure = failure;
    finished(attempt, false);
  }

  /** One of the line's holds has ended. A release has just been sent, if that was the cause. */
  void vacated(Hold hold, boolean released) {
    holds--;
    client.ended(hold);
    if (slots != null) {
      slots.putBack(hold.holder().slot(), true);
    }
    if (spec.mode() == LockMode.READ && !waiters.isEmpty()) {
      return; // No reader waits for another.
    }
    if (released && running == 0 && spec.mode() == LockMode.EXCLUSIVE && !spec.fair()) {
      long since = client.environment().nanos() - handOffsSince;
      turn(handOffs < MAX_HAND_OFFS && since < MAX_HAND_OFF_TIME);
    } else {
      wake();
    }
  }

  private void turn(boolean handOff) {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
    again = false;
    if (waiters.isEmpty() || client.isClosed()) {
      rest();
      return;
    }
    if (holds >= spec.capacity() && !spec.fair()) {
      // Only a local release can help. Fair waiters go on, to take and keep their tickets.
      leaveQueues();
      settle(new Outcome.Busy(lastOwner));
      if (waiters.isEmpty()) {
        rest();
      }
      return;
    }
    handOffs = handOff ? handOffs + 1 : 0;
    Iterator<Waiter> next = waiters.iterator();
    Waiter waiter = next.next();
    QueuePosition position =
        handOff
            ? QueuePosition.HAND_OFF
            : tickets == null ? QueuePosition.NONE : tickets.positionFor(waiter);
    int attempts = Math.max(1, Math.min(width, spec.capacity() - holds));
    while (true) {
      int slot = slots == null ? Holder.NO_SLOT : slots.take(client.environment());
      waiter.attempt = new Attempt(client, this, waiter, slot);
      waiter.attempt.begin(position);
      if (++running == attempts || !next.hasNext()) {
        return;
      }
      waiter = next.next();
    }
  }

  private void finished(Attempt attempt, boolean won) {
    attempt.waiter().attempt = null;
    if (slots != null && !won) {
      slots.putBack(attempt.holder().slot(), false);
    }
    if (--running > 0) {
      return;
    }
    AttemptFailure failure = lastFailure;
    if (failure == null && anyWon) {
      afterWin();
    }
    lastFailure = null;
    anyWon = false;
    if (failure == null) {
      turn(false);
    } else {
      afterFailure(failure, client.environment().nanos() - attempt.start());
    }
  }

  private void afterWin() {
    retries = 0;
    if (overdue != null) {
      overdue.removeIf(waiter -> !has(waiter));
    }
    verdict = spec.mode() == LockMode.EXCLUSIVE ? new Outcome.Busy(lastOwner) : null;
    boolean reading = spec.mode() == LockMode.READ;
    // The readers who waited behind this one follow it under the same ticket. Later ones do not.
    if (tickets != null && !(reading && width == 1)) {
      tickets.spend();
    }
    width = reading ? Integer.MAX_VALUE : (int) Math.min(2L * width, Integer.MAX_VALUE);
  }

  private void afterFailure(AttemptFailure failure, long took) {
    width = 1;
    if (slots != null) {
      slots.learn(failure.takenSlots());
    }
    boolean collided = !failure.takenSlots().isEmpty();
    if (!failure.settled() && retries < (collided ? MAX_SLOT_COLLISIONS : MAX_SPLITS)) {
      retries++;
      long spread = Math.min(Math.max(took, Times.MILLI), 20 * Times.MILLI);
      again |= collided && retries == 1;
      nextTurnIn(client.environment().random(2 * spread * Math.min(retries, MAX_SPLITS)));
      return;
    }
    if (failure.settled()) {
      retries = 0;
    }
    if (failure.verdict() instanceof Outcome.OtherCapacity) {
      overdue = new ArrayList<>(waiters);
    }
    settle(failure.verdict());
    if (waiters.isEmpty()) {
      turn(false);
    } else if (failure.verdict() instanceof Outcome.Busy) {
      again |= tickets().take(failure.highestTicket());
      nextTurnIn(Math.min(failure.retry(), jittered(POLL)));
    } else {
      // A waiter that cannot win must not hold up those who reach more nodes than it does.
      leaveQueues();
      if (tickets != null) {
        tickets.forgetGone();
      }
      nextTurnIn(jittered(Math.min(client.nodeTimeout() / 2, POLL)));
    }
  }

  private void nextTurnIn(long pause) {
    if (again || waiters.isEmpty()) {
      turn(false);
    } else {
      timer = client.environment().schedule(client.environment().nanos() + pause, this::wake);
    }
  }

  private long jittered(long span) {
    return span - client.environment().random(span / 2 + 1);
  }

  private void expire(Waiter waiter) {
    if (verdict != null) {
      dismiss(waiter, client.inViewOfNodes(verdict));
      return;
    }
    if (overdue == null) {
      overdue = new ArrayList<>();
    }
    overdue.add(waiter);
  }

  /** Call it between turns only, when no waiter has an attempt. */
  private void settle(Outcome outcome) {
    verdict = outcome;
    if (overdue != null) {
      for (Waiter waiter : overdue) {
        if (waiters.remove(waiter)) {
          waiter.finish(outcome);
        }
      }
      overdue = null;
    }
  }

  /** Nobody waits, so whoever comes next starts afresh. */
  private void rest() {
    leaveQueues();
    tickets = null;
    verdict = null;
    overdue = null;
    retries = 0;
    width = Integer.MAX_VALUE;
    if (holds == 0) {
      client.retire(this);
    }
  }

  private void leaveQueues() {
    if (tickets != null) {
      tickets.leave();
    }
  }

  private Tickets tickets() {
    if (tickets == null) {
      tickets = new Tickets(client, this);
    }
    return tickets;
  }
}
