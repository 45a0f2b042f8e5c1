package dev.redlock.simulator;

/** How messages travel: by chance in a seed's run, and evenly in a scenario. */
interface Network {

  /** How long the next message on {@code path} takes. */
  long latency(NetworkPath path);

  default boolean losesWakeUp() {
    return false;
  }

  /** A node has just run a command that came over {@code path}. */
  default void afterCommand(NetworkPath path) {}
}
