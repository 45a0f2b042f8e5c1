package dev.redlock.internal.protocol;

/**
 * What an attempt has won, and a {@link Hold} starts from.
 *
 * @param start when the attempt began, from which validity is counted
 * @param spare how many tokens above {@code token} the nodes have reserved for hand-offs
 * @param lastArrival the last waiter who was there at {@code start}, and so may have one of them
 */
record Grant(
    TouchedNodes touchedNodes,
    long token,
    long start,
    long wonAt,
    long ttlMillis,
    int spare,
    long lastArrival) {

  long validUntil() {
    return Times.validUntil(start, ttlMillis);
  }

  /** The same grant under its next token. */
  Grant next() {
    return new Grant(touchedNodes, token + 1, start, wonAt, ttlMillis, spare - 1, lastArrival);
  }
}
