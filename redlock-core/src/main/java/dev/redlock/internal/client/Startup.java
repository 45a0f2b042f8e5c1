package dev.redlock.internal.client;

import dev.redlock.ConfigurationException;
import dev.redlock.NodeStatus;
import dev.redlock.NodeStatus.State;
import dev.redlock.internal.Settings;
import dev.redlock.internal.node.Endorsement;
import dev.redlock.internal.node.NodeLink;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.runtime.Log;
import dev.redlock.internal.transport.NodeUri;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What {@code build()} waits for, and what it refuses. */
final class Startup {

  /** Sockets time out much sooner. This limit is for a name service or a supplier that hangs. */
  private static final long LONGEST_START = 30_000 * Times.MILLI;

  private final Engine engine;

  private Startup(Engine engine) {
    this.engine = engine;
  }

  static Engine connect(Settings settings) {
    if (!settings.adminOnly()) {
      checkList(settings.nodes());
    }
    Engine engine = new Engine(settings);
    engine.start();
    try {
      Startup startup = new Startup(engine);
      startup.hearNodes();
      if (settings.nodes().getFirst().isInMemory()) {
        startup.openMemoryNode();
      }
      if (!settings.adminOnly()) {
        startup.refuseWhatCannotWork();
        boolean waited = startup.sitOutRestartWait();
        engine.loop.run(() -> engine.events.startLogging(engine.links, waited));
      }
      return engine;
    } catch (RuntimeException e) {
      engine.close();
      throw e;
    }
  }

  private static void checkList(List<NodeUri> nodes) {
    Set<String> servers = new HashSet<>();
    for (NodeUri node : nodes) {
      if (!servers.add(node.server())) {
        throw new ConfigurationException(
            node.server()
                + " is listed twice. It is the same server, and a server has one vote whatever the"
                + " database; list each once.");
      }
    }
    if (nodes.size() % 2 == 0) {
      Log.LOG.warn(
          "{} nodes, an even count, tolerate no more failures than {}. Add or remove one.",
          nodes.size(),
          nodes.size() - 1);
    }
  }

  /**
   * Waits for the nodes themselves and not for a fixed time, which a JVM on a loaded host would
   * exceed. Once a quorum has answered, the rest get one node timeout, so a frozen one costs
   * little.
   */
  private void hearNodes() {
    long nodeTimeout = engine.settings.nodeTimeout().toNanos();
    engine.awaitUpTo(
        LONGEST_START + nodeTimeout, () -> allHeard() || answering() >= engine.quorum());
    engine.awaitUpTo(nodeTimeout, this::allHeard);
  }

  /** It lasts as long as its clients, so it cannot have forgotten a lease and need not wait. */
  private void openMemoryNode() {
    refuseWhatCannotWork();
    NodeLink link = engine.links.getFirst();
    Log.LOG.warn("Locks on {} exclude only the threads of this JVM.", link.name());
    engine.loop.run(() -> link.skipRestartWait(true));
    engine.awaitUpTo(LONGEST_START, () -> !link.isSkipping());
  }

  private void refuseWhatCannotWork() {
    boolean mostlyDenied = count(State.DENIED) > engine.links.size() - engine.quorum();
    if (mostlyDenied || count(State.DUPLICATE) + count(State.UNSUPPORTED) > 0) {
      throw new ConfigurationException(
          engine.nodes().stream()
              .filter(node -> node.state() != NodeStatus.State.VOTING)
              .filter(node -> node.state() != NodeStatus.State.RESTART_WAIT)
              .map(NodeStatus::toString)
              .collect(Collectors.joining("\n  ", "These nodes cannot be used:\n  ", "")));
    }
  }

  private boolean sitOutRestartWait() {
    if (mayProceed()) {
      return false;
    }
    boolean watched = engine.settings.nodes().stream().anyMatch(NodeUri::isWatched);
    long millis =
        engine.loop.call(engine.group::restartWaitMillis)
            + (watched ? Endorsement.LIFETIME / Times.MILLI : 0);
    boolean restartWait = count(State.RESTART_WAIT) > 0;
    Log.LOG.info(
        "Waiting up to {} ms for a quorum: {}.",
        millis,
        restartWait
            ? "nodes that are new, or may have lost data, vote only after one restart wait"
                + " (maxLeaseTime)"
            : "some nodes have not answered in time");
    Thread caller = Thread.currentThread();
    long limit = millis * Times.MILLI + 2 * engine.settings.nodeTimeout().toNanos();
    engine.awaitUpTo(limit, () -> mayProceed() || caller.isInterrupted());
    // The others began their wait moments later, and the first lock should have them too.
    engine.awaitUpTo(
        engine.settings.nodeTimeout().toNanos() / 2, () -> count(State.RESTART_WAIT) == 0);
    return restartWait;
  }

  private boolean mayProceed() {
    return count(State.VOTING) >= engine.quorum() || answering() + unheard() < engine.quorum();
  }

  private boolean allHeard() {
    return unheard() == 0;
  }

  /** A link also reports a node that is only late, and on a loaded host the delay may be ours. */
  private int unheard() {
    int unheard = 0;
    for (int node = 0; node < engine.links.size(); node++) {
      NodeLink link = engine.links.get(node);
      boolean open =
          link.health().state() == State.UNREACHABLE && !engine.transport.hasFailed(node);
      unheard += open || !link.isHeard() ? 1 : 0;
    }
    return unheard;
  }

  private int answering() {
    return count(State.VOTING) + count(State.RESTART_WAIT);
  }

  private int count(State condition) {
    int count = 0;
    for (NodeLink link : engine.links) {
      count += link.health().state() == condition ? 1 : 0;
    }
    return count;
  }
}
