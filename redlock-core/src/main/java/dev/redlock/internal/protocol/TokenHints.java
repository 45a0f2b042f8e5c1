package dev.redlock.internal.protocol;

import java.util.Arrays;
import java.util.List;

/**
 * Suggests a token that all nodes will probably accept, which saves the confirm round. It also
 * keeps tokens near the nodes' time when this host's clock is wrong, which pruning a fence table
 * needs.
 */
final class TokenHints {
  /** A node ignores a hint that leads its clock by over a second. */
  private static final long TOLERANCE_MICROS = 500_000;

  private static final long HOPELESS_LEAD_MICROS = 2_000_000;
  private static final long REFRESH = 50 * Times.MILLI;

  private final Environment environment;
  private final List<? extends Node> nodes;
  private long highestToken;
  private long offsetMicros = Node.UNKNOWN_OFFSET;
  private long refreshAt;

  TokenHints(Environment environment, List<? extends Node> nodes) {
    this.environment = environment;
    this.nodes = nodes;
  }

  void saw(long token) {
    highestToken = Math.max(highestToken, token);
  }

  long next(long now, long wallMicros) {
    if (now >= refreshAt || offsetMicros == Node.UNKNOWN_OFFSET) {
      refresh();
    }
    if (offsetMicros == Node.UNKNOWN_OFFSET) {
      return Math.max(wallMicros, highestToken + 1);
    }
    long nodesTime = now / 1000 + offsetMicros;
    long time = Math.abs(wallMicros - nodesTime) < TOLERANCE_MICROS ? wallMicros : nodesTime;
    return highestToken < nodesTime + HOPELESS_LEAD_MICROS
        ? Math.max(time, highestToken + 1)
        : time;
  }

  /** Goes by a time that a quorum has reached, so a minority of fast clocks moves no token. */
  private void refresh() {
    long[] offsets = new long[nodes.size()];
    for (int node = 0; node < offsets.length; node++) {
      offsets[node] = nodes.get(node).clockOffsetMicros();
    }
    Arrays.sort(offsets);
    offsetMicros = offsets[offsets.length - Vote.quorum(offsets.length)];
    refreshAt = environment.nanos() + REFRESH;
  }
}
