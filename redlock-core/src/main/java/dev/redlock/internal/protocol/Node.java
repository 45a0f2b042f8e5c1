package dev.redlock.internal.protocol;

/** One node, as the protocol sees it. */
public interface Node {

  /**
   * Sends a round's operation, behind those sent before. The node calls {@link Round#answer} within
   * a bounded time and never from inside this call. A failure means "unknown".
   */
  void send(Round round);

  /** What was last heard of the node. */
  Health health();
}
