package dev.redlock.chaos;

import java.util.List;

/** A fault that struck these nodes or workers, from one {@link System#nanoTime} to another. */
record Fault(Kind kind, List<Integer> targets, long from, long to) {

  enum Kind {
    KILL("killed", true),
    WIPE("wiped", true),
    FREEZE("frozen", true),
    CLOCK("clock shifted", true),
    EVICT("losing the lock key", true),
    FAILOVER("failed over", true),
    MOVE("moved with its slot", true),
    CUT("cut off", false),
    PAUSE_BEFORE_CLAIM("frozen before its transaction", false),
    PAUSE_AFTER_READ("frozen after its read", false),
    PAUSE_ANYWHERE("frozen at random", false);

    final String label;
    final boolean strikesNodes;

    Kind(String label, boolean strikesNodes) {
      this.label = label;
      this.strikesNodes = strikesNodes;
    }

    String description() {
      return (strikesNodes ? "node " : "worker ") + label;
    }
  }
}
