package dev.redlock.internal.protocol;

/** What a node is asked to do. Times are in milliseconds. */
public sealed interface Op {

  /** What the operation is about. */
  LockSpec spec();

  /** Whether its reply is a vote, which counts only from a node that cannot have forgotten. */
  default boolean isVote() {
    return this instanceof Grant || this instanceof Confirm || this instanceof Renew;
  }

  /** Whether others wait for it, so that it is sent again if it may not have arrived. */
  default boolean isExit() {
    return this instanceof Release || this instanceof Leave;
  }

  /** An operation on behalf of one owner. */
  sealed interface Owned extends Op {
    /** Where the owner stands. */
    Holder holder();

    @Override
    default LockSpec spec() {
      return holder().spec();
    }
  }

  /**
   * Take the lock if it is free and the queue admits the caller. Answer with a token, and reserve
   * {@code spare} more above it.
   */
  record Grant(Holder holder, long ttl, long hint, QueuePosition position, int spare)
      implements Owned {
    /** A grant that reserves nothing. */
    public Grant(Holder holder, long ttl, long hint, QueuePosition position) {
      this(holder, ttl, hint, position, 0);
    }
  }

  /** Raise the counters to {@code token + spare}, if the owner still holds the lock. */
  record Confirm(Holder holder, long token, int spare) implements Owned {}

  /** Make the hold last for {@code ttl} at least, and re-create it if the lock is free. */
  record Renew(Holder holder, long ttl, long token) implements Owned {}

  /** Free the lock, at once or after {@code keep}. Wake only those ahead of {@code waiter}. */
  record Release(Holder holder, long keep, String waiter) implements Owned {}

  /** Refuse the owner's renewals, and end its hold within {@code ttl}. */
  record Revoke(Holder holder, long ttl) implements Owned {}

  /** Remove a waiter's entries. */
  record Leave(LockSpec spec, String waiter) implements Op {}

  /** Show a name's holders and waiters. */
  record Inspect(LockSpec spec) implements Op {}
}
