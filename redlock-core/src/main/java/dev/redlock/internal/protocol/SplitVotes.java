package dev.redlock.internal.protocol;

import java.util.Set;

/**
 * What one local queue does about attempts that failed though no holder showed on a quorum. It
 * retries after a random pause. If that does not settle it, the contenders take tickets, which put
 * them in the same order on every node.
 */
final class SplitVotes {
  private static final int MAX_RETRIES = 8;

  /** Higher, as each of these retries means that somebody else got a permit. */
  private static final int MAX_SLOT_COLLISIONS = 64;

  private static final int RETRIES_WITHOUT_TICKET = 1;

  private int retries;
  private int splits;
  private Set<String> lastObstacles = Set.of();

  void reset() {
    retries = 0;
    splits = 0;
    lastObstacles = Set.of();
  }

  /** Whether the first replies keep showing no holder, so that the slower nodes must be heard. */
  boolean needsAllReplies() {
    return splits > RETRIES_WITHOUT_TICKET;
  }

  /** Counts a failure, and returns true if it calls for a quick retry. */
  boolean retries(AttemptFailure failure) {
    boolean collided = !failure.freeSlots().isEmpty();
    if (failure.settled() || (collided ? retries >= MAX_SLOT_COLLISIONS : splits >= MAX_RETRIES)) {
      return false;
    }
    retries++;
    splits += collided ? 0 : 1;
    lastObstacles = failure.obstacles();
    return true;
  }

  boolean needsTicket(AttemptFailure failure) {
    return failure.wasRefused() && failure.freeSlots().isEmpty() && splits > RETRIES_WITHOUT_TICKET;
  }

  /** The pause before the retry. A contender is in the way for about a round trip. */
  long pause(Client client, AttemptFailure failure, long took) {
    boolean collided = !failure.freeSlots().isEmpty();
    if (collided && retries == 1) {
      return 0;
    }
    long spread = Math.clamp(took, Times.MILLI, 20 * Times.MILLI);
    long growing = 2 * spread * Math.min(retries, MAX_RETRIES);
    return client.environment().random(Math.max(growing, 2 * client.roundTrip()));
  }

  /** What the callers hear of a failure that is not retried at once. */
  Outcome verdict(AttemptFailure failure) {
    // A lock that changes hands quickly shows another holder each time. A stray key stays.
    boolean changesHands = !failure.obstacles().equals(lastObstacles);
    lastObstacles = failure.obstacles();
    if (failure.settled()) {
      reset();
    } else if (failure.verdict() instanceof Outcome.Busy
        && !changesHands
        && !failure.holderOnQuorum()) {
      return new Outcome.Unavailable(
          "too few nodes are free, but no holder shows on a quorum", failure.round().causes());
    }
    return failure.verdict();
  }
}
