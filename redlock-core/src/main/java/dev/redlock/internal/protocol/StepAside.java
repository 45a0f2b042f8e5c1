package dev.redlock.internal.protocol;

/**
 * Keeps a waiting multi-lock from deadlocking nested locks. A thread that holds X and asks for a
 * free Y would wait behind a waiter for both, which waits for X.
 *
 * <p>So a multi-lock that one holder has kept out for a while stays only in the queue of that
 * holder's name. It returns to the others, with its old ticket, when that holder has gone. Its
 * patience doubles each time, so that it cannot starve.
 */
final class StepAside {
  private static final long FIRST_PATIENCE = 1500 * Times.MILLI;

  private long patience = FIRST_PATIENCE;
  private String holder = "";
  private long since;
  private int onlyAt = QueuePosition.ALL_NAMES;

  /** See {@link QueuePosition#onlyAt}. */
  int onlyAt() {
    return onlyAt;
  }

  /** Returns true if the waiter now stands in other queues than before. */
  boolean refusedBy(String currentHolder, int nameIndex, long now) {
    int earlier = onlyAt;
    if (currentHolder.isEmpty() || !currentHolder.equals(holder)) {
      patience = onlyAt == QueuePosition.ALL_NAMES ? patience : Times.plus(patience, patience);
      holder = currentHolder;
      since = now;
      onlyAt = QueuePosition.ALL_NAMES;
    } else if (now - since >= patience) {
      onlyAt = nameIndex;
    }
    return onlyAt != earlier;
  }
}
