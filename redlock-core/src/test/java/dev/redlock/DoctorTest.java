package dev.redlock;

import static dev.redlock.Deployment.await;
import static dev.redlock.Diagnosis.Severity.INFO;
import static dev.redlock.Diagnosis.Severity.UNSAFE;
import static dev.redlock.Diagnosis.Severity.WARNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Diagnosis.Finding;
import dev.redlock.Diagnosis.Severity;
import dev.redlock.internal.client.DefaultAdmin;
import dev.redlock.internal.diagnostics.Doctor;
import dev.redlock.internal.diagnostics.Examination;
import dev.redlock.internal.diagnostics.NodeReport;
import dev.redlock.internal.script.Keys;
import dev.redlock.internal.script.Script;
import dev.redlock.internal.transport.NodeException;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DoctorTest {
  private static final byte[] STATE = new Keys("lock:").state();

  /** As on hosted Redis. Tests that need CONFIG start their own servers. */
  @RegisterExtension
  static final Deployment deployment =
      new Deployment(RedisNodes.builder(5).config("rename-command", "CONFIG", ""));

  @Test
  @Tag("contract")
  void aSoundDeploymentHasItsMarginAndSharesThisHost() {
    Diagnosis diagnosis = deployment.client().diagnose();

    assertThat(diagnosis.isSafe()).isTrue();
    assertThat(diagnosis.findings())
        .extracting(Finding::code)
        .containsExactly("same-host", "margin");
    assertThat(find(diagnosis, "same-host", WARNING).nodes()).hasSize(5);
    assertThat(find(diagnosis, "margin", INFO).problem()).contains("5 of 5", "2 more failures");
  }

  @Test
  void nodesAtDifferentAddressesAreNotOneHost() throws NodeException {
    List<String> codes =
        codesWhere(seen ->
            new Examination(
                seen.info().get("run_id"),
                seen.info(),
                seen.roundTrip(),
                seen.clock(),
                seen.restartWait(),
                seen.rights()));

    assertThat(codes).contains("margin").doesNotContain("same-host");
  }

  @Test
  @Tag("contract")
  void newNodesAreSafeAndStayUntouched() {
    try (RedisNodes fresh = RedisNodes.start(3)) {
      Diagnosis diagnosis = diagnose(fresh.uris());

      assertThat(diagnosis.isSafe()).isTrue();
      assertThat(find(diagnosis, "restart-wait", WARNING).nodes()).hasSize(3);
      assertThat(find(diagnosis, "margin", WARNING).problem()).contains("0 of 3");
      for (RedisNode node : fresh) {
        assertThat(node.info("rdb_changes_since_last_save")).isEqualTo("0");
      }
    }
  }

  @Test
  void aLongerMaxLeaseTimeOfTheDoctorsIsNotRemembered() {
    deployment.client().close();
    Object before = deployment.node(0).call("HGETALL", STATE);

    diagnose(deployment.builder().maxLeaseTime(Duration.ofMinutes(5)));
    assertThat(deployment.node(0).call("HGETALL", STATE)).isEqualTo(before);
  }

  @Test
  void aLostMinorityUsesUpTheMarginAndALostMajorityIsUnsafe() {
    deployment.client().close();
    Links links = deployment.nodes().newLinks();
    links.cut(0);
    assertThat(find(diagnose(links.uris()), "margin", WARNING).problem())
        .contains("1 more failure.");

    links.silence(1);
    Diagnosis minority = diagnose(links.uris());
    assertThat(minority.isSafe()).isTrue();
    assertThat(find(minority, "margin", WARNING).problem()).contains("no more failures");
    assertThat(
            minority.findings().stream()
                .filter(f -> f.code().equals("unreachable"))
                .flatMap(f -> f.nodes().stream()))
        .containsExactlyInAnyOrder(
            "127.0.0.1:" + links.link(0).port(), "127.0.0.1:" + links.link(1).port());

    links.cut(1, 2);
    assertThat(find(diagnose(links.uris()), "no-quorum", UNSAFE).problem()).contains("2 of 5");
  }

  @Test
  void oneServerListedTwiceIsUnsafeByAnyNameOrDatabase() {
    String first = deployment.node(0).uri();
    for (String again : List.of(first, first + "/3", "localhost:" + deployment.node(0).port())) {
      Diagnosis diagnosis = diagnose(List.of(first, again, deployment.node(1).uri()));

      find(diagnosis, "duplicate", UNSAFE);
      assertThat(diagnosis.findings()).extracting(Finding::code).doesNotContain("replication");
    }
  }

  @Test
  @Tag("contract")
  void aReplicaIsUnsafeAndIsNamedWithItsPrimary() {
    try (RedisNodes nodes = RedisNodes.start(2)) {
      RedisNode replica = nodes.startReplica(nodes.node(0));
      Diagnosis diagnosis =
          diagnose(List.of(nodes.node(0).uri(), nodes.node(1).uri(), replica.uri()));

      assertThat(find(diagnosis, "replica", UNSAFE).nodes()).containsExactly(replica.address());
      assertThat(find(diagnosis, "replication", UNSAFE).nodes())
          .containsExactly(nodes.node(0).address(), replica.address());
      assertThat(find(diagnosis, "failover", INFO).nodes())
          .containsExactly(nodes.node(0).address());
    }
  }

  @Test
  @Tag("contract")
  void aClusterShardOrASentinelIsUnsafe() {
    try (RedisNodes shard = RedisNodes.builder(1).config("cluster-enabled", "yes").start();
        RedisNodes plain = RedisNodes.start(1)) {
      find(diagnose(shard.uris()), "cluster", UNSAFE);
      RedisNode sentinel = plain.startSentinels("main", plain.node(0), 1).get(0);
      assertThat(find(diagnose(List.of(sentinel.uri())), "unsupported", UNSAFE).problem())
          .contains("redis-sentinel://");
    }
  }

  @Test
  void anEvenCountAndASingleNodeAreWarnings() {
    assertThat(
            find(diagnose(deployment.nodes().uris().subList(0, 4)), "even-count", WARNING)
                .problem())
        .contains("than 3");
    find(diagnose(deployment.nodes().uris().subList(0, 1)), "single-node", WARNING);
  }

  @Test
  @Tag("contract")
  void aFullCacheIsSafe() {
    try (RedisNodes nodes = RedisNodes.start(1)) {
      nodes.keepEvicting(nodes.node(0), "volatile-lru");
      Diagnosis diagnosis = diagnose(nodes.uris());

      assertThat(diagnosis.isSafe()).isTrue();
      assertThat(find(diagnosis, "eviction-policy", INFO).cure()).contains("0.1.0");
      assertThat(diagnosis.findings()).extracting(Finding::code).doesNotContain("memory");
    }
  }

  @Test
  @Tag("contract")
  void aNearlyFullNodeIsAWarningAndAFullOneDoesNotCountAsAVote() {
    try (RedisNodes nodes = RedisNodes.start(1)) {
      RedisNode node = nodes.node(0);
      node.call("SETRANGE", "data", 20_000_000, "x");
      long used = Long.parseLong(node.info("used_memory"));
      node.call("CONFIG", "SET", "maxmemory", used * 10 / 9);
      Diagnosis nearlyFull = diagnose(nodes.uris());
      assertThat(find(nearlyFull, "memory", WARNING).problem()).containsPattern("(89|9\\d)%");
      assertThat(nearlyFull.isSafe()).isTrue();

      node.call("CONFIG", "SET", "maxmemory", used / 2);
      Diagnosis full = diagnose(nodes.uris());
      assertThat(find(full, "failing", WARNING).problem()).contains("out of memory");
      find(full, "no-quorum", UNSAFE);
    }
  }

  @Test
  void aClockThatIsOffIsAWarningAndUnsafeBeyondTheRestartWait() {
    try (RedisNodes nodes = RedisNodes.builder(2).shiftableClocks().start()) {
      RedlockBuilder tenSeconds = Redlock.builder().nodes(nodes.uris());
      try (RedlockAdmin watching = tenSeconds.buildAdmin()) {
        nodes.node(0).shiftClock(Duration.ofSeconds(4));
        await().untilAsserted(() -> find(watching.diagnose(), "clock-jump", WARNING));
      }
      Diagnosis ahead = diagnose(tenSeconds);
      assertThat(find(ahead, "clock-offset", WARNING).problem())
          .containsPattern("(3\\d{3} ms|4 s) ahead");
      assertThat(ahead.isSafe()).isTrue();

      nodes.node(0).shiftClock(Duration.ofSeconds(-24));
      Diagnosis behind = diagnose(tenSeconds);
      assertThat(find(behind, "clock-offset", WARNING).problem()).contains("behind");
      assertThat(find(behind, "clock-spread", UNSAFE).nodes())
          .containsExactly(nodes.node(0).address());
    }
  }

  @Test
  void aSlowNodeIsAWarningAndItsDelayIsNoClockOffset() {
    Links links = deployment.nodes().newLinks();
    links.delay(Duration.ofMillis(150), 2);
    Diagnosis diagnosis = diagnose(links.uris());

    assertThat(find(diagnosis, "latency", WARNING).nodes())
        .containsExactly("127.0.0.1:" + links.link(2).port());
    assertThat(diagnosis.findings()).extracting(Finding::code).doesNotContain("clock-offset");
  }

  @Test
  void aRestartWaitComesWithItsCauseAndItsLengthCanBeLoweredAsDocumented() {
    try (RedisNodes nodes = RedisNodes.start(1)) {
      RedisNode node = nodes.node(0);
      Redlock.builder().nodes(nodes.uris()).maxLeaseTime(Duration.ofMillis(300)).build().close();
      node.snapshot();
      node.restartFromSnapshot();
      // One node of three, so that the client does not sit the wait out.
      Links others = deployment.nodes().newLinks();
      others.cut();
      deployment
          .build(
              Redlock.builder()
                  .nodes(node.uri(), others.link(0).uri(), others.link(1).uri())
                  .maxLeaseTime(Duration.ofSeconds(100)))
          .close();

      Diagnosis diagnosis = diagnose(nodes.uris());
      assertThat(find(diagnosis, "restart-wait", WARNING).problem()).contains("restarted");
      assertThat(find(diagnosis, "longer-restart-wait", INFO).problem()).contains("101002 ms");

      node.call("HDEL", STATE, "wait");
      deployment.client(Deployment.builder(nodes.uris())).close();
      assertThat(diagnose(nodes.uris()).findings())
          .extracting(Finding::code)
          .containsExactly("single-node", "margin");
    }
  }

  @Test
  @Tag("contract")
  void eachMissingRightIsNamedAndThePrintedLineCuresIt() {
    String all = "resetkeys resetchannels ~lock:* &lock:* " + Script.ACL_COMMANDS;
    try (RedisNodes nodes = RedisNodes.builder(1).user("app", "hunter2", all).start()) {
      RedisNode node = nodes.node(0);
      for (String right : all.split(" ", -1)) {
        if (right.startsWith("reset") || right.equals("+select")) {
          continue;
        }
        String denial =
            right.startsWith("+")
                ? "-" + right.substring(1)
                : right.startsWith("~") ? "resetkeys" : "resetchannels";
        node.call("ACL", "SETUSER", "app", denial);
        boolean dispensable = right.matches("&.*|\\+(ping|publish|subscribe|scan|hscan)");
        Diagnosis diagnosis = diagnose(nodes.uris());
        Finding finding = find(diagnosis, "acl", dispensable ? WARNING : UNSAFE);

        assertThat(finding.problem().split("[ ,.]+", -1))
            .filteredOn(word -> word.matches("[+~&].*"))
            .containsExactly(right);
        assertThat(diagnosis.toString()).doesNotContain("hunter2");
        String line = finding.cure().substring(finding.cure().indexOf("SETUSER"));
        node.call("ACL", (Object[]) line.split(" ", -1));
      }
      assertThat(diagnose(nodes.uris()).findings()).extracting(Finding::code).doesNotContain("acl");
    }
  }

  @Test
  void aWrongOrMissingPasswordIsNotTakenForMissingRights() {
    try (RedisNodes nodes = RedisNodes.builder(1).password("right").start()) {
      for (String credentials : List.of("", ":hunter2@")) {
        Diagnosis diagnosis = diagnose(List.of("redis://" + credentials + nodes.node(0).address()));

        find(diagnosis, "credentials", WARNING);
        assertThat(diagnosis.findings())
            .extracting(Finding::code)
            .contains("no-quorum")
            .doesNotContain("acl");
        assertThat(diagnosis.toString()).doesNotContain("hunter2");
      }
    }
  }

  /** The findings for the shared nodes, with their real examinations edited. */
  private static List<String> codesWhere(UnaryOperator<Examination> edit) {
    try (DefaultAdmin admin = (DefaultAdmin) deployment.builder().buildAdmin()) {
      Doctor doctor = admin.doctor();
      List<NodeReport> reports = new ArrayList<>();
      for (NodeReport seen : doctor.examineAll()) {
        reports.add(
            new NodeReport(
                seen.uri(), seen.status(), seen.examination().map(edit), seen.failedWatchers()));
      }
      return doctor.findings(reports).stream().map(Finding::code).toList();
    }
  }

  private static Diagnosis diagnose(List<String> uris) {
    return diagnose(Deployment.builder(uris));
  }

  private static Diagnosis diagnose(RedlockBuilder builder) {
    try (RedlockAdmin admin = builder.buildAdmin()) {
      return admin.diagnose();
    }
  }

  /** The one finding with this code. */
  private static Finding find(Diagnosis diagnosis, String code, Severity severity) {
    List<Finding> found = diagnosis.findings().stream().filter(f -> f.code().equals(code)).toList();
    assertThat(found)
        .as("%s in %s", code, diagnosis)
        .extracting(Finding::severity)
        .containsExactly(severity);
    return found.get(0);
  }
}
