package dev.redlock.internal.protocol;

/** One node, as the protocol sees it. */
public interface Node {
  /** The {@link #clockOffsetMicros} of a node that has not answered yet. */
  long UNKNOWN_OFFSET = Long.MIN_VALUE;

  /**
   * Sends a round's operation. The node answers the round within a bounded time, and never from
   * inside this call. A failure means that the outcome is unknown.
   */
  void send(Round round);

  /** What was last heard of the node. Any thread may ask. */
  Health health();

  /** The nanoseconds that a round trip takes without queueing; 0 if that is not known. */
  long roundTrip();

  /** What to add to the monotonic clock for a time that the node's wall clock has reached. */
  long clockOffsetMicros();

  /** Runs {@code listener} inside the step whenever the state of the node's health changes. */
  void onChange(Runnable listener);
}
