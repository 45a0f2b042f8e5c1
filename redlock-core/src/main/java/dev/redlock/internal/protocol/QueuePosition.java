package dev.redlock.internal.protocol;

/**
 * How a grant stands to the nodes' queues.
 *
 * @param waiter the id of the caller's entry
 * @param ticket the entry's position; 0 for no entry, and -1 for a hand-off
 * @param lastTicket the highest ticket that the caller's fair waiters hold, or 0
 */
public record QueuePosition(String waiter, long ticket, long lastTicket) {

  /** A first attempt, which is admitted only where nobody would be passed. */
  public static final QueuePosition NONE = new QueuePosition("", 0, 0);

  /** Follows a release by the same client, and may pass all but fair waiters. */
  public static final QueuePosition HAND_OFF = new QueuePosition("", -1, 0);

  /** Whether the grant adds or refreshes an entry. */
  public boolean queued() {
    return ticket > 0;
  }
}
