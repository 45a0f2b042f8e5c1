package dev.redlock.internal.protocol;

import java.util.List;

/** How an acquisition ends. */
public sealed interface Outcome {

  /** The caller holds the lock. */
  record Acquired(Hold hold) implements Outcome {}

  /** Somebody else does. {@code holder} is empty if the queue is the cause. */
  record Busy(String holder) implements Outcome {}

  /** Nobody can tell. {@code nodes} has each node's part in it. */
  record Unavailable(String why, List<Health> nodes) implements Outcome {}

  /** The semaphore is in use with another number of permits. */
  record OtherCapacity(int permits) implements Outcome {}

  /** The client was closed. */
  record Closed() implements Outcome {}
}
