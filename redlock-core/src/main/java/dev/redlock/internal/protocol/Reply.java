package dev.redlock.internal.protocol;

import java.util.List;

/** One node's answer to one operation. Times are in milliseconds, and negative for "never". */
public sealed interface Reply {

  /** The one instance that is needed. */
  Reply DONE = new Done();

  /**
   * A grant.
   *
   * @param highestTicket known only if the caller was queued
   * @param fairWaiter whether one may be queued; known only if spare tokens were asked for
   */
  record Granted(long token, long highestTicket, boolean fairWaiter) implements Reply {}

  /** Any other operation took effect. */
  record Done() implements Reply {}

  /**
   * Somebody else stands in the way.
   *
   * @param holder what stands there; empty if the queue is the cause
   * @param permits the size of the semaphore that fills the key, or 0
   * @param retry when the cause expires
   * @param nameIndex which of the names it stands on
   * @param freeSlots some other slots that are free, if only the chosen slot is the cause
   */
  record Refused(
      String holder,
      int permits,
      long retry,
      long highestTicket,
      int nameIndex,
      List<Integer> freeSlots)
      implements Reply {}

  /** A revocation was recorded, and its owner does not hold the lock on this node. */
  record Absent() implements Reply {}

  /** The owner has been revoked. */
  record Revoked() implements Reply {}

  /** A name's holders, and how many waiters are queued. */
  record Seen(List<Occupant> holders, int waiters) implements Reply {}

  /** No usable answer. The operation may or may not have taken effect. */
  record Failed(Health cause) implements Reply {}

  /**
   * A holder as a node shows it. {@code token} is 0 for another kind of client. It is {@code kept}
   * if the holder has gone and the lock only stays taken.
   */
  record Occupant(Holder holder, long token, long timeLeft, boolean kept) {}
}
