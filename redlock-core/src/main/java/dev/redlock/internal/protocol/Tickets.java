package dev.redlock.internal.protocol;

import java.util.ArrayList;
import java.util.List;

/**
 * A line's standing in the nodes' queues. A ticket is one above the highest that a quorum shows,
 * never a time, so clocks do not affect the order.
 */
final class Tickets {

  private final Client client;
  private final LocalQueue queue;
  private final String id;
  private boolean queued;

  /** The ticket that the line's waiters share, or for fair waiters the highest that one holds. */
  private long ticket;

  /** Fair waiters with no ticket yet. Only an attempt begun after they came can order them. */
  private final List<Waiter> arrivals = new ArrayList<>();

  private int arrivedBeforeTurn;

  Tickets(Client client, LocalQueue queue) {
    this.client = client;
    this.queue = queue;
    LockSpec spec = queue.spec();
    this.id =
        client.newWaiterId(
            switch (spec.mode()) {
              case EXCLUSIVE -> spec.fair() ? 'f' : 'x';
              case READ -> 'r';
              case PERMIT -> 'p';
            });
  }

  /** The id of the line's entry, or empty while it has none. */
  String queuedAs() {
    return queued ? id : "";
  }

  void arrived(Waiter fairWaiter) {
    arrivals.add(fairWaiter);
  }

  /** The place of a turn for {@code first}. Without a ticket, the line leaves the queues. */
  QueuePosition positionFor(Waiter first) {
    arrivedBeforeTurn = arrivals.size();
    boolean fair = queue.spec().fair();
    long own = fair ? first.ticket : ticket;
    if (own == 0) {
      leave();
      return QueuePosition.NONE;
    }
    if (!queued) {
      queued = true;
      client.listen(id, queue);
    }
    return new QueuePosition(id, own, fair ? ticket : 0);
  }

  /** Takes tickets for those who need one. True where the nodes have yet to hear of some. */
  boolean take(long highest) {
    if (!queue.spec().fair()) {
      boolean needed = ticket == 0;
      ticket = needed ? highest + 1 : ticket;
      return needed;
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
  void forgetGone() {
    arrivals.removeIf(waiter -> !queue.has(waiter));
    arrivedBeforeTurn = 0;
  }

  /** The shared ticket has served; the next waiter starts from the back. */
  void spend() {
    if (!queue.spec().fair()) {
      ticket = 0;
    }
  }

  /** Removes the line's entries from the nodes. It keeps its tickets. */
  void leave() {
    if (queued) {
      queued = false;
      client.stopListening(id);
      new Round(client.nodes(), new Op.Leave(queue.spec(), id), null, round -> true).sendToAll();
    }
  }
}
