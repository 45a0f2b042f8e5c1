package dev.redlock.internal.client;

import dev.redlock.ConfigurationException;
import dev.redlock.NodeStatus;
import dev.redlock.NodeStatus.State;
import dev.redlock.internal.Settings;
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
          "{} nodes, an even count, bear no more failures than {}. Add or remove one.",
          nodes.size(),
          nodes.size() - 1);
    }
  }

  /** Once a quorum has answered, the rest get one node timeout, so a frozen one costs little. */
  private void hearNodes() {
    long connecting = 2L * engine.transport.connectors().get(0).timeoutMillis() * Times.MILLI;
    engine.awaitUpTo(connecting, () -> allHeard() || answering() >= engine.quorum());
    engine.awaitUpTo(engine.settings.nodeTimeout().toNanos(), this::allHeard);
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
    long millis = engine.loop.call(engine.group::restartWaitMillis);
    Log.LOG.info(
        "Waiting up to {} ms for a quorum: nodes that are new, or may have lost data, vote only"
            + " after one restart wait (maxLeaseTime).",
        millis);
    Thread caller = Thread.currentThread();
    long limit = millis * Times.MILLI + 2 * engine.settings.nodeTimeout().toNanos();
    engine.awaitUpTo(limit, () -> mayProceed() || caller.isInterrupted());
    // The others began their wait moments later, and the first lock should have them too.
    engine.awaitUpTo(
        engine.settings.nodeTimeout().toNanos() / 2, () -> count(State.RESTART_WAIT) == 0);
    return true;
  }

  private boolean mayProceed() {
    return count(State.VOTING) >= engine.quorum() || answering() < engine.quorum();
  }

  private boolean allHeard() {
    return engine.links.stream().allMatch(NodeLink::isHeard);
  }

  private int answering() {
    int answering = 0;
    for (NodeLink link : engine.links) {
      State condition = link.health().state();
      answering += condition == State.VOTING || condition == State.RESTART_WAIT ? 1 : 0;
    }
    return answering;
  }

  private int count(State condition) {
    int count = 0;
    for (NodeLink link : engine.links) {
      count += link.health().state() == condition ? 1 : 0;
    }
    return count;
  }
}
