package dev.redlock.chaos;

import dev.redlock.testkit.Links;
import java.util.List;
import java.util.Optional;

/** The Redis deployment of a chaos run, and the faults that can strike it. */
interface Servers extends AutoCloseable {
  /** Takes {@code nodes}, {@code cluster}, or a {@code maxmemory-policy} for one full cache. */
  static Servers start(String name) {
    return switch (name) {
      case "nodes" -> IndependentServers.five();
      case "cluster" -> new ClusterServers();
      default -> IndependentServers.oneFullCache(name);
    };
  }

  Setup setup();

  List<String> uris();

  /** A network of its own for one worker, or empty if workers must connect directly. */
  Optional<Links> newLinks();

  /** Causes one fault and heals it. Round 0 is the first time that this kind strikes. */
  Fault strike(Fault.Kind kind, int round) throws InterruptedException;

  /** When a node's clock went forward. */
  List<Fault> forwardJumps();

  /** Lines with figures that only this kind of deployment has. */
  List<String> figures();

  @Override
  void close();
}
