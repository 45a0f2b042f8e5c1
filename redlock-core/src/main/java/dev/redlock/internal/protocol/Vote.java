package dev.redlock.internal.protocol;

/** The state of a count. */
enum Vote {
  WON,
  LOST,
  PENDING;

  /** A majority, so that any two quorums share a node. */
  static int quorum(int nodes) {
    return nodes / 2 + 1;
  }

  static Vote of(int yes, int pending, int nodes) {
    int quorum = quorum(nodes);
    return yes >= quorum ? WON : yes + pending < quorum ? LOST : PENDING;
  }
}
