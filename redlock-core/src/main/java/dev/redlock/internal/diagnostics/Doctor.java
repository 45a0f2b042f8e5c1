package dev.redlock.internal.diagnostics;

import dev.redlock.Diagnosis;
import dev.redlock.Diagnosis.Finding;
import dev.redlock.NodeStatus.State;
import dev.redlock.internal.Settings;
import dev.redlock.internal.node.NodeLink;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.runtime.Threads;
import dev.redlock.internal.script.ServerError;
import dev.redlock.internal.transport.Connector;
import dev.redlock.internal.transport.NodeException;
import dev.redlock.internal.transport.Transport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Examines a deployment, all nodes at once.
 *
 * <p>A finding is unsafe if locks cannot be taken, or if the deployment can lose a lease, can let a
 * token go back, or has fewer independent nodes than its list says. A finding that only reduces the
 * number of failures that the deployment still tolerates is a warning.
 */
public final class Doctor {
  private final Settings settings;
  private final List<NodeLink> links;
  private final List<Connector> connectors;

  public Doctor(Settings settings, Transport transport) {
    this.settings = settings;
    this.links = transport.links();
    this.connectors = transport.connectors();
  }

  /** Blocks until every node has answered or failed. */
  public Diagnosis diagnose() {
    List<NodeReport> reports = examineAll();
    return new Diagnosis(reports.stream().map(NodeReport::status).toList(), findings(reports));
  }

  /** Examines each node, on a connection of its own. */
  public List<NodeReport> examineAll() {
    List<CompletableFuture<NodeReport>> examining =
        IntStream.range(0, links.size())
            .mapToObj(node ->
                CompletableFuture.supplyAsync(
                    () -> examine(node), task -> Threads.daemon("doctor", task).start()))
            .toList();
    return examining.stream().map(CompletableFuture::join).toList();
  }

  /** What the reports add up to, worst first. */
  public List<Finding> findings(List<NodeReport> reports) {
    List<Finding> findings = new ArrayList<>(new DeploymentFindings(reports, settings).all());
    reports.forEach(report -> findings.addAll(new NodeFindings(report, settings).all()));

    // Nodes are mostly set up alike, and one fault should read as one.
    Map<List<Object>, Finding> merged = new LinkedHashMap<>();
    for (Finding finding : findings) {
      merged.merge(
          List.of(finding.code(), finding.severity(), finding.problem(), finding.cure()),
          finding,
          Doctor::merge);
    }
    return merged.values().stream().sorted(Comparator.comparing(Finding::severity)).toList();
  }

  private static Finding merge(Finding first, Finding second) {
    List<String> nodes = Stream.concat(first.nodes().stream(), second.nodes().stream()).toList();
    return new Finding(first.code(), first.severity(), nodes, first.problem(), first.cure());
  }

  private NodeReport examine(int node) {
    Connector connector = connectors.get(node);
    Examination examination = null;
    Health trouble;
    try {
      examination = Examination.of(connector, settings.keyPrefix());
      trouble = examination.rights().writeError().map(ServerError::health).orElse(null);
    } catch (NodeException e) {
      trouble = e.health();
    } catch (RuntimeException e) {
      trouble = new Health(State.FAILING, "sent what cannot be read (" + e + ")");
    }
    // The link writes nothing while it is idle, so it cannot know of a node that refuses writes.
    Health health = links.get(node).health();
    // Nor does it know why Sentinels or cluster members have stopped naming its server.
    boolean unnamed = connector.uri().isWatched() && health.state() == State.UNREACHABLE;
    if (trouble != null && (health.votes() || health.state() == State.RESTART_WAIT || unnamed)) {
      health = trouble;
    }
    return new NodeReport(
        connector.uri(),
        links.get(node).status(health),
        Optional.ofNullable(examination),
        connector.failedWatchers());
  }
}
