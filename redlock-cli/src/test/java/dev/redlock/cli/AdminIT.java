package dev.redlock.cli;

import static dev.redlock.cli.Cli.CLIENT;
import static dev.redlock.cli.Cli.NODES;
import static dev.redlock.cli.Cli.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonArray;
import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import com.grack.nanojson.JsonParserException;
import dev.redlock.Lease;
import dev.redlock.LossReason;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code status}, {@code revoke} and {@code doctor}. */
class AdminIT {
  @RegisterExtension final Cli cli = new Cli();

  @Test
  void statusShowsTheHolderAndTheNodeThatDisagrees() throws JsonParserException {
    NODES.node(2).call("SET", "lock:" + cli.name(), "somebody", "PX", 60_000);
    try (Lease lease = CLIENT.lock(cli.name()).tryAcquire().orElseThrow()) {
      long pid = ProcessHandle.current().pid();

      assertThat(
              cli.run("status").exits(0).out().lines().filter(line -> line.startsWith(cli.name())))
          .singleElement()
          .asString()
          .contains("held", "pid " + pid, "token " + lease.token())
          .endsWith(NODES.node(2).address());
      assertThat(cli.run("status", cli.name(), "other").exits(0).out())
          .contains(cli.name() + ": held", "other: free")
          .containsOnlyOnce("disagrees")
          .containsPattern(NODES.node(2).address() + " +disagrees: .*somebody");

      JsonObject lock =
          JsonParser.array()
              .from(cli.run("status", "--json", cli.name()).exits(0).out())
              .getObject(0);
      JsonObject holder = lock.getArray("holders").getObject(0);
      assertThat(lock.getString("state")).isEqualTo("held");
      assertThat(holder.getLong("token")).isEqualTo(lease.token());
      assertThat(holder.getLong("pid")).isEqualTo(pid);
      assertThat(holder.getLong("timeLeftMillis")).isBetween(1L, Cli.LEASE.toMillis());
      assertThat(lock.getArray("nodes")).hasSize(3);
    }
  }

  @Test
  void statusSaysWhenALockIsOnlyKeptAfterItsHolderHasGone() throws JsonParserException {
    Lease lease =
        CLIENT.lock(cli.name()).holdAtLeast(Duration.ofMinutes(1)).tryAcquire().orElseThrow();
    assertThat(cli.run("status", cli.name()).exits(0).out()).doesNotContain("gone");

    lease.release();

    assertThat(cli.run("status", cli.name()).exits(0).out()).contains("That holder has gone");
    assertThat(cli.run("status").exits(0).out())
        .containsPattern(cli.name() + " +kept .*\\(gone\\)");
    JsonArray locks =
        JsonParser.array().from(cli.run("status", "--json", cli.name()).exits(0).out());
    assertThat(locks.getObject(0).getArray("holders").getObject(0)).containsEntry("kept", true);
  }

  @Test
  void statusEscapesControlCharactersInNamesAndOwners() throws JsonParserException {
    String name = "a\033[2J\nb\u202e订单";
    NODES.forEach(node -> node.call("SET", "odd:" + name, "x\033]0;y\007", "PX", 60_000));

    assertThat(cli.run("status", "--prefix", "odd:").exits(0).out())
        .contains("a\\u001b[2J\\u000ab\\u202e订单", "x\\u001b]0;y\\u0007")
        .hasLineCount(2);
    String json = cli.with("REDLOCK_PREFIX", "odd:").run("status", "--json").exits(0).out();
    assertThat(json).doesNotContain("\033");
    assertThat(JsonParser.array().from(json).getObject(0).getString("name")).isEqualTo(name);
  }

  @Test
  void withoutAQuorumNothingPassesForFree() {
    Links links = NODES.newLinks();
    links.cut(0, 1);
    cli.withNodes(links.uris());

    assertThat(cli.run("status").exits(69).out()).isEmpty();
    assertThat(cli.run("status", "x").exits(69).out()).contains("x: unknown", "no answer");
    assertThat(cli.run("revoke", "x").exits(69).out()).isEmpty();
  }

  @Test
  void revokeTellsTheHolderAndSaysWhomItEnded() throws JsonParserException {
    Lease lease = CLIENT.lock(cli.name()).tryAcquire().orElseThrow();

    assertThat(cli.run("revoke", cli.name()).exits(0).out()).contains("token " + lease.token());
    await(() -> !lease.isValid());
    assertThat(lease.lossReason()).contains(LossReason.REVOKED);
    assertThat(
            JsonParser.object()
                .from(cli.run("revoke", "--json", "free").exits(0).out())
                .getArray("revoked"))
        .isEmpty();
  }

  @Test
  void revokeLeavesAnotherKindOfClientsKeyAlone() {
    NODES.forEach(node -> node.call("SET", "lock:" + cli.name(), "somebody", "PX", 60_000));

    assertThat(cli.run("revoke", cli.name()).exits(1).err()).isNotEmpty();
    assertThat(NODES.node(0).callForLong("PTTL", "lock:" + cli.name())).isGreaterThan(30_000);
  }

  @Test
  void doctorPassesASoundDeploymentInColourOnlyOnATerminal() {
    assertThat(cli.run("doctor", "--ready").exits(0).out())
        .contains("WARNING same-host", "Cure: ", "Nothing is unsafe.")
        .doesNotContain("\033");
    assertThat(cli.onTerminal("redlock doctor").exits(0).out())
        .contains("\033[32mNothing is unsafe.");
  }

  @Test
  void doctorExaminesADeploymentThatRunRefuses() throws JsonParserException {
    cli.withNodes(
        List.of(NODES.node(0).uri(), NODES.node(1).uri(), "localhost:" + NODES.node(0).port()));

    cli.run("run", "x", "true").exits(69);
    JsonObject diagnosis = JsonParser.object().from(cli.run("doctor", "--json").exits(1).out());
    JsonArray findings = diagnosis.getArray("findings");
    assertThat(diagnosis.getBoolean("safe", true)).isFalse();
    assertThat(findings.getObject(0))
        .containsEntry("code", "duplicate")
        .containsEntry("severity", "unsafe");
  }

  @Test
  void aDeploymentWithANewNodeIsSafeButNotReady() {
    try (RedisNodes fresh = RedisNodes.builder(1).untouched().start()) {
      cli.withNodes(List.of(NODES.node(0).uri(), NODES.node(1).uri(), fresh.node(0).uri()));

      cli.run("doctor").exits(0);
      assertThat(cli.run("doctor", "--ready").exits(1).out()).contains("Not ready");
    }
  }
}
