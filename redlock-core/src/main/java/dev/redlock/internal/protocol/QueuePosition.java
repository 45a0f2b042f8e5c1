package dev.redlock.internal.protocol;

/**
 * How a grant stands to the nodes' queues.
 *
 * @param waiter the id of the caller's entry
 * @param ticket the entry's position; 0 for no entry, and -1 for a hand-off
 * @param lastTicket the highest ticket that the caller's fair waiters hold, or 0
 * @param onlyAt the index of the one name in whose queue a multi-lock stays, or {@link #ALL_NAMES}
 */
public record QueuePosition(String waiter, long ticket, long lastTicket, int onlyAt) {
  /** The entry stands in the queue of every name. */
  public static final int ALL_NAMES = -1;

  /** A first attempt, which is admitted only if it would pass nobody. */
  public static final QueuePosition NONE = new QueuePosition("", 0, 0);

  /** Follows a release by the same client, and may pass all but fair waiters. */
  public static final QueuePosition HAND_OFF = new QueuePosition("", -1, 0);

  /** A position in the queues of all names. */
  public QueuePosition(String waiter, long ticket, long lastTicket) {
    this(waiter, ticket, lastTicket, ALL_NAMES);
  }

  /** Whether the grant adds or refreshes an entry. */
  public boolean queued() {
    return ticket > 0;
  }
}
