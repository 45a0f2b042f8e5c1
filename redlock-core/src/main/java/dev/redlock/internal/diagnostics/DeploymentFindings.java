package dev.redlock.internal.diagnostics;

import static dev.redlock.Diagnosis.Severity.INFO;
import static dev.redlock.Diagnosis.Severity.UNSAFE;
import static dev.redlock.Diagnosis.Severity.WARNING;

import dev.redlock.Diagnosis.Finding;
import dev.redlock.Diagnosis.Severity;
import dev.redlock.NodeStatus.State;
import dev.redlock.internal.Settings;
import dev.redlock.internal.Text;
import dev.redlock.internal.protocol.Client;
import dev.redlock.internal.protocol.Times;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What the {@link Doctor} can tell only by comparing nodes. */
final class DeploymentFindings {
  private final List<NodeReport> reports;
  private final Settings settings;
  private final int quorum;
  private final List<Finding> findings = new ArrayList<>();

  DeploymentFindings(List<NodeReport> reports, Settings settings) {
    this.reports = reports;
    this.settings = settings;
    this.quorum = Client.quorum(reports.size());
  }

  List<Finding> all() {
    margin();
    count();
    for (List<NodeReport> group : serversAlike(report -> report.info("master_replid"))) {
      if (group.stream().anyMatch(report -> report.is(State.REPLICA))) {
        add(
            "replication",
            UNSAFE,
            group,
            "These nodes share one replication history, so they are not independent.",
            "List only one of them, or detach the replicas with REPLICAOF NO ONE.");
      }
    }
    for (List<NodeReport> group : serversAlike(report -> report.info("run_id"))) {
      add(
          "shared-primary",
          WARNING,
          group,
          "%d of the three slots are on one primary, so locks stop while it is replaced."
              .formatted(group.size()),
          "Give the cluster three shards or more, and move these slots to different shards.");
    }
    for (List<NodeReport> group :
        serversAlike(report -> report.examination().map(Examination::host).orElse(""))) {
      if (group.stream().map(report -> report.info("run_id")).distinct().count() == 1
          && group.getFirst().uri().cluster()) {
        continue;
      }
      add(
          "same-host",
          WARNING,
          group,
          "%d nodes answer from %s, so they fail together."
              .formatted(group.size(), group.getFirst().examination().orElseThrow().host()),
          "For production, give each node a host of its own.");
    }
    reports.forEach(this::clockSpread);
    return findings;
  }

  private void margin() {
    long voting = reports.stream().filter(report -> report.is(State.VOTING)).count();
    long waiting =
        reports.stream()
            .filter(report -> report.is(State.RESTART_WAIT) || report.is(State.CLOCK_JUMPED))
            .count();
    String tally =
        "%d of %d nodes vote, and a quorum is %d".formatted(voting, reports.size(), quorum);
    long spare = voting - quorum;
    if (spare + waiting < 0) {
      add(
          "no-quorum",
          UNSAFE,
          List.of(),
          tally + ": no lock can be taken or renewed.",
          "Bring back the nodes that do not vote.");
    } else if (spare < 0) {
      // Every new deployment begins like this.
      add(
          "margin",
          WARNING,
          List.of(),
          tally + ": locks can be taken once the restart wait has passed.",
          "Connect a client, which starts the wait, and let it pass.");
    } else {
      boolean all = voting == reports.size();
      add(
          "margin",
          all ? INFO : WARNING,
          List.of(),
          tally
              + ": it tolerates "
              + (spare == 0 ? "no" : spare)
              + (spare == 1 ? " more failure." : " more failures."),
          all ? "" : "Have all nodes vote again before you restart another.");
    }
  }

  private void count() {
    int count = reports.size();
    if (reports.getFirst().uri().isInMemory()) {
      add(
          "in-memory",
          WARNING,
          List.of(),
          "The node lives inside this JVM, so its locks do not exclude other processes.",
          "Outside tests and development, use Redis.");
    } else if (count == 1) {
      add(
          "single-node",
          WARNING,
          List.of(),
          "With one node, locks are safe. But no new lock is granted while it is down, and for one restart wait after that.",
          "To keep locking through a failure, use three or five nodes, or a Redis Cluster.");
    } else if (count % 2 == 0) {
      add(
          "even-count",
          WARNING,
          List.of(),
          "%d nodes tolerate no more failures than %d.".formatted(count, count - 1),
          "Add or remove one node.");
    }
  }

  /** A node that lost its data starts its tokens one restart wait ahead of its own clock. */
  private void clockSpread(NodeReport report) {
    Duration wait =
        report
            .examination()
            .map(Examination::restartWait)
            .filter(remembered -> !remembered.isZero())
            .orElse(Duration.ofMillis(Times.restartWaitMillis(settings.maxLeaseTime().toNanos())));
    Duration lag =
        reports.stream().map(other -> lag(report, other)).max(Duration::compareTo).orElseThrow();
    if (lag.compareTo(wait) >= 0) {
      add(
          "clock-spread",
          UNSAFE,
          List.of(report),
          "Its clock is %s behind another node's, which is more than the restart wait of %s. After a loss of data, tokens could go back."
              .formatted(Text.of(lag), Text.of(wait)),
          "Run NTP on every node. Restart or flush none until the clocks have passed the highest time that any has shown.");
    }
  }

  /** How far one clock is behind another at least; zero if one is not known. */
  private static Duration lag(NodeReport report, NodeReport other) {
    return other
        .examination()
        .flatMap(Examination::clock)
        .flatMap(ahead ->
            report
                .examination()
                .flatMap(Examination::clock)
                .map(own -> ahead.least().minus(own.most())))
        .orElse(Duration.ZERO);
  }

  /** The groups of nodes that share a trait, if it is known. */
  private List<List<NodeReport>> serversAlike(Function<NodeReport, String> trait) {
    Map<String, List<NodeReport>> groups = new LinkedHashMap<>();
    for (NodeReport report : reports) {
      if (!report.is(State.DUPLICATE) && !trait.apply(report).isEmpty()) {
        groups.computeIfAbsent(trait.apply(report), key -> new ArrayList<>()).add(report);
      }
    }
    return groups.values().stream().filter(group -> group.size() > 1).toList();
  }

  private void add(
      String code, Severity severity, List<NodeReport> nodes, String problem, String cure) {
    findings.add(
        new Finding(code, severity, nodes.stream().map(NodeReport::name).toList(), problem, cure));
  }
}
