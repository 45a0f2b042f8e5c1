package dev.redlock.internal.protocol;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A local queue's standing in the nodes' queues. A ticket is one above the highest that a quorum
 * shows. It is never a time, so clocks do not affect the order.
 */
final class Tickets {
  /** Far less than the 3 s for which the nodes keep an entry. */
  private static final long LONGEST_REST = 500 * Times.MILLI;

  private final Client client;
  private final LocalQueue queue;
  private final boolean gated;
  private String id = "";
  private boolean queued;

  /** The ticket that the waiters share, or for fair waiters the highest that one holds. */
  private long ticket;

  /** Fair waiters with no ticket yet. Only an attempt begun after they came can order them. */
  private final List<Waiter> arrivals;

  private int arrivedBeforeTurn;
  private @Nullable StepAside stepAside;
  private long mayRestUntil;

  /** The highest ticket that the last refusal showed, from which fair waiters guess theirs. */
  private long highestSeen;

  /** The {@link QueuePosition#lastTicket} of this turn. */
  private long announced;

  Tickets(Client client, LocalQueue queue, boolean mayWait) {
    this.client = client;
    this.queue = queue;
    this.gated = mayWait && queue.spec().names().size() > 1;
    this.arrivals = new ArrayList<>(0);
  }

  /** The id of the entry, or empty while there is none. */
  String queuedAs() {
    return queued ? id : "";
  }

  void arrived(Waiter waiter) {
    if (queue.spec().fair()) {
      arrivals.add(waiter);
      mayRestUntil = 0;
    }
  }

  /**
   * Until when the entry of fair waiters may stay as it is, while one of them holds the lock. Its
   * move to the next ticket can then share a batch with the release.
   */
  long mayRestUntil() {
    return mayRestUntil;
  }

  /** Whether the queue may go to the nodes now; see {@link MultiLockGate}. */
  boolean passGate() {
    return !gated || client.gate().enter(queue);
  }

  /** The position of a turn for {@code first}. Without a ticket, the entry is removed. */
  QueuePosition positionFor(Waiter first) {
    arrivedBeforeTurn = arrivals.size();
    boolean fair = queue.spec().fair();
    long own = fair ? first.ticket : ticket;
    announced = fair && own != 0 ? ticket : 0;
    if (own == 0) {
      leaveNodes();
      return QueuePosition.NONE;
    }
    if (!queued) {
      queued = true;
      id = id.isEmpty() ? client.newWaiterId(queue.spec()) : id;
      client.listen(id, queue);
    }
    int onlyAt = stepAside == null ? QueuePosition.ALL_NAMES : stepAside.onlyAt();
    if (!arrivals.isEmpty()) {
      // If no node shows a ticket above the guess, the arrivals need no second round.
      announced = Math.max(ticket, highestSeen) + arrivals.size();
    }
    mayRestUntil = fair && arrivals.isEmpty() ? client.environment().nanos() + LONGEST_REST : 0;
    return new QueuePosition(id, own, announced, onlyAt);
  }

  /** Takes tickets for those who need one. Returns true if the nodes must hear of a change. */
  boolean take(AttemptFailure refusal) {
    long highest = refusal.highestTicket();
    if (!queue.spec().fair()) {
      boolean needed = ticket == 0;
      ticket = needed ? highest + 1 : ticket;
      return (gated && refusal.settled() && stepsAsideOrBack(refusal)) || needed;
    }
    highestSeen = highest;
    List<Waiter> ready = arrivals.subList(0, arrivedBeforeTurn);
    for (Waiter waiter : ready) {
      ticket = Math.max(ticket, highest) + 1;
      waiter.ticket = ticket;
    }
    ready.clear();
    arrivedBeforeTurn = 0;
    return !arrivals.isEmpty() || ticket > announced;
  }

  /** Drops arrivals that have gone, so that they do not pile up while no ticket can be taken. */
  void forgetGone(Waiters waiters) {
    arrivals.removeIf(waiter -> !waiters.contains(waiter));
    arrivedBeforeTurn = 0;
  }

  /** The shared ticket has served, and the next waiter starts from the back. */
  void spend() {
    if (!queue.spec().fair()) {
      ticket = 0;
      stepAside = null;
    }
  }

  /** Removes the entries from the nodes, and keeps the tickets. */
  void leaveNodes() {
    if (queued) {
      queued = false;
      mayRestUntil = 0;
      client.stopListening(id);
      new Round(client.nodes(), new Op.Leave(queue.spec(), id), round -> true).sendToAll();
    }
  }

  /** Like {@link #leaveNodes}, and lets the next multi-lock through the gate. */
  void leave() {
    leaveNodes();
    if (gated) {
      client.gate().leave(queue);
    }
  }

  /** Leaves, and forgets every ticket. */
  void reset() {
    leave();
    id = "";
    ticket = 0;
    highestSeen = 0;
    stepAside = null;
    arrivals.clear();
    arrivedBeforeTurn = 0;
  }

  private boolean stepsAsideOrBack(AttemptFailure refusal) {
    if (stepAside == null) {
      stepAside = new StepAside();
    }
    String holder = refusal.verdict() instanceof Outcome.Busy busy ? busy.holder() : "";
    if (!stepAside.refusedBy(holder, refusal.nameIndex(), client.environment().nanos())) {
      return false;
    }
    List<String> names = queue.spec().names();
    int onlyAt = stepAside.onlyAt();
    client
        .gate()
        .countFor(queue, onlyAt == QueuePosition.ALL_NAMES ? names : List.of(names.get(onlyAt)));
    return true;
  }
}
