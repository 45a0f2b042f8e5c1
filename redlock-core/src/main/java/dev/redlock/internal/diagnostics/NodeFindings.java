package dev.redlock.internal.diagnostics;

import static dev.redlock.Diagnosis.Severity.INFO;
import static dev.redlock.Diagnosis.Severity.UNSAFE;
import static dev.redlock.Diagnosis.Severity.WARNING;

import dev.redlock.Diagnosis.Finding;
import dev.redlock.Diagnosis.Severity;
import dev.redlock.NodeStatus.State;
import dev.redlock.internal.Settings;
import dev.redlock.internal.Text;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.script.Script;
import dev.redlock.internal.transport.Greeting;
import dev.redlock.internal.transport.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** What the {@link Doctor} can tell of one node by itself. */
final class NodeFindings {
  /** A node ignores a token hint that leads its clock by more. */
  private static final Duration CLOCK_TOLERANCE = Duration.ofSeconds(1);

  private static final int FULL_PERCENT = 80;
  private static final int ENOUGH_SENTINELS = 3;

  private final NodeReport report;
  private final Settings settings;
  private final List<Finding> findings = new ArrayList<>();

  NodeFindings(NodeReport report, Settings settings) {
    this.report = report;
    this.settings = settings;
  }

  List<Finding> all() {
    state();
    sentinels();
    // Of a server that cannot be a node at all, the rest is noise.
    if (report.examination().isPresent() && !report.is(State.UNSUPPORTED)) {
      Examination examination = report.examination().get();
      rights(examination.rights());
      memory(examination);
      latency(examination.roundTrip());
      examination.clock().ifPresent(this::clock);
      restartWait(examination.restartWait());
      replicas(examination.number("connected_slaves"));
    }
    return findings;
  }

  private void state() {
    String problem = "It " + report.status().detail() + ".";
    switch (report.status().state()) {
      case VOTING -> {}
      case RESTART_WAIT ->
          add("restart-wait", WARNING, problem, "Let it pass before you restart another node.");
      case CLOCK_JUMPED ->
          add(
              "clock-jump",
              WARNING,
              "Its clock jumped forward, which can end leases early, so this client discounts it for one restart wait.",
              "Have NTP slew the clock and never step it.");
      case REPLICA ->
          add(
              "replica",
              UNSAFE,
              "It is a replica, which never votes.",
              "List independent primaries, or detach it with REPLICAOF NO ONE.");
      case DUPLICATE -> add("duplicate", UNSAFE, problem, "Give each node a server of its own.");
      case UNSUPPORTED -> unsupported(problem);
      case DENIED -> {
        if (report.examination().map(seen -> seen.rights().suffice()).orElse(true)) {
          if (report.uri().isWatched() && problem.contains("denies a right")) {
            add("acl", UNSAFE, problem, "Add these rights with ACL SETUSER on every server.");
          } else {
            add("credentials", WARNING, problem, "Give the client this node's user and password.");
          }
        }
      }
      case FAILING -> add("failing", WARNING, problem, "Look at the server's log and memory.");
      case UNREACHABLE ->
          add(
              "unreachable",
              WARNING,
              problem,
              "Check that it runs, and the address, network and TLS set-up.");
    }
  }

  /** The node's status ends with the cure, after a semicolon. */
  private void unsupported(String problem) {
    String code = "unsupported";
    if (report.examination().map(seen -> Greeting.isTooOld(seen.info())).orElse(false)) {
      code = "version";
    } else if (problem.contains("-cluster://")) {
      code = "cluster";
    } else if (problem.contains("CROSSSLOT")) {
      code = "sharded-proxy";
    }
    int semicolon = problem.lastIndexOf("; ");
    String cure = semicolon < 0 ? "upgrade the client." : problem.substring(semicolon + 2);
    add(
        code,
        UNSAFE,
        problem,
        cure.substring(0, 1).toUpperCase(Locale.ROOT)
            + cure.substring(1)
            + " Until then, no client starts with this node.");
  }

  private void sentinels() {
    if (report.uri().sentinel() == null) {
      return;
    }
    int listed = report.uri().addresses().size();
    if (listed < ENOUGH_SENTINELS) {
      add(
          "few-sentinels",
          WARNING,
          "Its URI lists fewer than three Sentinels. It votes only while a majority of them answers, so it stops if one fails.",
          "Run three Sentinels or more, and list each of them by its own address in every client.");
    }
    if (!report.failedWatchers().isEmpty()) {
      add(
          "sentinel-down",
          WARNING,
          "%d of its %d Sentinels cannot be asked: %s."
              .formatted(
                  report.failedWatchers().size(),
                  listed,
                  String.join(". ", report.failedWatchers())),
          "Bring them back. The node votes only while a majority of them answers.");
    }
  }

  private void rights(Rights rights) {
    if (rights.areComplete()) {
      return;
    }
    List<String> lacks =
        new ArrayList<>(rights.missing().stream().map(name -> "+" + name).toList());
    if (rights.keysDenied()) {
      lacks.add("~" + rights.pattern());
    }
    if (rights.channelsDenied()) {
      lacks.add("&" + rights.pattern());
    }
    String user = Objects.requireNonNullElse(report.uri().credentials().username(), "default");
    add(
        "acl",
        rights.suffice() ? WARNING : UNSAFE,
        "The user lacks "
            + String.join(" ", lacks)
            + (rights.suffice()
                ? ". Locks work, but waiters may have to poll, or listing fails."
                : ", without which locks fail."),
        "Undo any rename-command. Leave out a pattern if the user has ~* or &*, and run: ACL SETUSER "
            + String.join(
                " ", user, "~" + rights.pattern(), "&" + rights.pattern(), Script.ACL_COMMANDS)
            + (report.uri().cluster() ? " " + Transport.CLUSTER_ACL_COMMANDS : ""));
  }

  private void memory(Examination examination) {
    String policy = report.info("maxmemory_policy");
    long limit = examination.number("maxmemory");
    long percent = limit == 0 ? 0 : examination.number("used_memory") * 100 / limit;
    if (limit > 0 && !policy.isEmpty() && !policy.equals("noeviction")) {
      boolean anyKey = policy.startsWith("allkeys");
      add(
          "eviction-policy",
          INFO,
          "Its maxmemory-policy is "
              + policy
              + ". An evicted key frees no lock"
              + (anyKey
                  ? ", but if the state hash is evicted, the node starts a restart wait."
                  : "."),
          (anyKey ? "A volatile-* policy never evicts that hash. " : "")
              + "Clients of version 0.1.0 still need noeviction.");
    } else if (percent >= FULL_PERCENT) {
      add(
          "memory",
          WARNING,
          "It uses " + percent + "% of its maxmemory.",
          "Raise maxmemory, or keep other data elsewhere.");
    }
  }

  /** The timeout is a third of the lease at most, so this covers renewal too. */
  private void latency(Duration roundTrip) {
    if (roundTrip.multipliedBy(4).compareTo(settings.nodeTimeout()) > 0) {
      add(
          "latency",
          WARNING,
          "A round trip takes %s, against a node timeout of %s and a lease time of %s."
              .formatted(
                  Text.of(roundTrip),
                  Text.of(settings.nodeTimeout()),
                  Text.of(settings.leaseTime())),
          "Bring the node closer, or raise the node timeout to four round trips and the lease time to three timeouts.");
    }
  }

  private void clock(Examination.Clock clock) {
    boolean ahead = clock.least().compareTo(CLOCK_TOLERANCE) > 0;
    if (ahead || clock.most().negated().compareTo(CLOCK_TOLERANCE) > 0) {
      add(
          "clock-offset",
          WARNING,
          "Its clock is "
              + Text.of(ahead ? clock.least() : clock.most().negated())
              + (ahead ? " ahead of" : " behind")
              + " this host's. Acquiring can take a second round trip, and a step that corrects it can end leases early.",
          "Run NTP on both, and have it slew the clock.");
    }
  }

  private void restartWait(Duration remembered) {
    Duration own = Duration.ofMillis(Times.restartWaitMillis(settings.maxLeaseTime().toNanos()));
    if (remembered.compareTo(own) > 0) {
      add(
          "longer-restart-wait",
          INFO,
          "It remembers a restart wait of %s from some client, but these settings give %s. The longer one holds."
              .formatted(Text.of(remembered), Text.of(own)),
          "To lower it, stop all clients and delete the field `wait` of the state hash on every node.");
    }
  }

  private void replicas(long count) {
    if (count == 0 && report.uri().cluster()) {
      add(
          "no-replica",
          WARNING,
          "Its shard has no replica. By default a cluster refuses all commands while a shard has no primary.",
          "Add a replica, or set cluster-require-full-coverage to no.");
    } else if (count > 0 && !report.uri().isWatched()) {
      add(
          "failover",
          INFO,
          "It has replicas. A failover is safe and costs one restart wait, if the old primary has stopped taking writes by then.",
          "If Sentinels manage it, write a redis-sentinel:// URI. Otherwise set min-replicas-to-write, so that a primary stops when it is cut off.");
    }
  }

  private void add(String code, Severity severity, String problem, String cure) {
    findings.add(new Finding(code, severity, List.of(report.name()), problem, cure));
  }
}
