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
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the {@link Doctor} can tell of one node by itself. */
final class NodeFindings {
  private static final Pattern VERSION = Pattern.compile("(\\d{1,6})\\.(\\d{1,6}).*");

  /** A node ignores a token hint that leads its clock by more. */
  private static final Duration CLOCK_TOLERANCE = Duration.ofSeconds(1);

  private static final int FULL_PERCENT = 80;

  private final NodeReport report;
  private final Settings settings;
  private final List<Finding> findings = new ArrayList<>();

  NodeFindings(NodeReport report, Settings settings) {
    this.report = report;
    this.settings = settings;
  }

  List<Finding> all() {
    state();
    // Of a server that cannot be a node at all, the rest is noise.
    if (report.examination().isPresent() && !report.is(State.UNSUPPORTED)) {
      Examination examination = report.examination().get();
      version();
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
      case UNSUPPORTED ->
          add(
              report.info("cluster_enabled").equals("1") ? "cluster" : "unsupported",
              UNSAFE,
              problem,
              "Use a standalone Redis 6.2 or later, or Valkey. No client starts with this node.");
      case DENIED -> {
        if (report.examination().map(seen -> seen.rights().suffice()).orElse(true)) {
          add("credentials", WARNING, problem, "Give the client this node's user and password.");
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

  private void version() {
    // Valkey shows the Redis version that it stands in for.
    Matcher version = VERSION.matcher(report.info("redis_version"));
    if (version.matches()) {
      int major = Integer.parseInt(version.group(1));
      if (major < 6 || (major == 6 && Integer.parseInt(version.group(2)) < 2)) {
        add(
            "version",
            UNSAFE,
            "Redis " + version.group() + " is not supported.",
            "Upgrade to Redis 6.2 or later, or Valkey.");
      }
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
        "Undo any rename-command. Leave out a pattern where the user has ~* or &*, and run: ACL SETUSER "
            + String.join(
                " ", user, "~" + rights.pattern(), "&" + rights.pattern(), Script.ACL_COMMANDS));
  }

  private void memory(Examination examination) {
    String policy = report.info("maxmemory_policy");
    long limit = examination.number("maxmemory");
    if (!policy.isEmpty() && !policy.equals("noeviction")) {
      add(
          "eviction-policy",
          limit > 0 ? UNSAFE : WARNING,
          "Its maxmemory-policy is "
              + policy
              + (limit > 0
                  ? ", so it evicts held locks when memory is short"
                  : ", so it can evict held locks once maxmemory is set")
              + ". Every eviction also keeps it from voting for one restart wait.",
          "Set maxmemory-policy to noeviction.");
    }
    long evicted = examination.number("evicted_keys");
    if (evicted > 0) {
      add(
          "evictions",
          WARNING,
          "It has evicted " + evicted + " keys since it started.",
          "Set maxmemory-policy to noeviction, and keep caches elsewhere. Do not run CONFIG RESETSTAT, which can hide an eviction from clients.");
    }
    long percent = limit == 0 ? 0 : examination.number("used_memory") * 100 / limit;
    if (percent >= FULL_PERCENT) {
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
          "It remembers a restart wait of %s from some client, where these settings give %s. The longer one holds."
              .formatted(Text.of(remembered), Text.of(own)),
          "To lower it, stop all clients and delete the field `wait` of the state hash on every node.");
    }
  }

  private void replicas(long count) {
    if (count > 0 || report.uri().sentinel() != null) {
      add(
          "failover",
          INFO,
          "It has replicas or Sentinels. A failover is safe and costs one restart wait, provided that only one server acts as this node at a time.",
          "Prefer more nodes to replicas, or set min-replicas-to-write so that a cut-off primary stops.");
    }
  }

  private void add(String code, Severity severity, String problem, String cure) {
    findings.add(new Finding(code, severity, List.of(report.name()), problem, cure));
  }
}
