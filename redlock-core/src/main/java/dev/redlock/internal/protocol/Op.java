package dev.redlock.internal.protocol;

/** What a node is asked to do. Times are in milliseconds. */
public sealed interface Op {

  /** What the operation is about. */
  LockSpec spec();

  /** Whether its reply is a vote, which counts only from a node that cannot have forgotten. */
  default boolean isVote() {
    return this instanceof Grant || this instanceof Confirm || this instanceof Renew;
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

  /** Take the seat if it is free and the queue admits the caller; answer with a token. */
  record Grant(Holder holder, long ttl, long hint, QueuePosition position) implements Owned {}

  /** Raise the counters to {@code token}, if the owner still has its seat. */
  record Confirm(Holder holder, long token) implements Owned {}

  /** Make the seat last for {@code ttl} at least, re-creating it where it is free. */
  record Renew(Holder holder, long ttl, long token) implements Owned {}

  /** Free the seat, at once or after {@code keep}. Wake only those ahead of {@code waiter}. */
  record Release(Holder holder, long keep, String waiter) implements Owned {}

  /** Refuse the owner's renewals, and free its seat within {@code ttl}. */
  record Revoke(Holder holder, long ttl) implements Owned {}

  /** Remove a waiter's entries. */
  record Leave(LockSpec spec, String waiter) implements Op {}

  /** Show a name's holders and waiters. */
  record Inspect(LockSpec spec) implements Op {}
}
