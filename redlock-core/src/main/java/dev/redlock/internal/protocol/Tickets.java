package dev.redlock.internal.protocol;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A local queue's standing in the nodes' queues. A ticket is one above the highest that a quorum
 * shows. It is never a time, so clocks do not affect the order.
 */
final class Tickets {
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
    }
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
    return new QueuePosition(id, own, fair ? ticket : 0, onlyAt);
  }

  /** Takes tickets for those who need one. Returns true if the nodes must hear of a change. */
  boolean take(AttemptFailure refusal) {
    long highest = refusal.highestTicket();
    if (!queue.spec().fair()) {
      boolean needed = ticket == 0;
      ticket = needed ? highest + 1 : ticket;
      return (gated && refusal.settled() && stepsAsideOrBack(refusal)) || needed;
    }
    boolean needed = !arrivals.isEmpty();
    List<Waiter> ready = arrivals.subList(0, arrivedBeforeTurn);
    for (Waiter waiter : ready) {
      ticket = Math.max(ticket, highest) + 1;
      waiter.ticket = ticket;
    }
    ready.clear();
    arrivedBeforeTurn = 0;
    return needed;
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
