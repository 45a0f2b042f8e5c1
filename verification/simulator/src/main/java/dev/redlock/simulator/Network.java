package dev.redlock.simulator;

/** How messages travel: by chance in a seed's run, and evenly in a scenario. */
interface Network {

  /** How long the next message on {@code path} takes without a fault. */
  long latency(NetworkPath path);

  /** What the next message takes beyond that. */
  default long delay() {
    return 0;
  }

  default boolean losesWakeUp() {
    return false;
  }

  /** A node has just run a command that came over {@code path}. */
  default void afterCommand(NetworkPath path) {}
}
