package dev.redlock.cli;

import static dev.redlock.cli.Cli.CLIENT;
import static dev.redlock.cli.Cli.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockStatus;
import dev.redlock.testkit.Links;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** No process of a command runs without the lock. */
class SupervisionIT {
  /** Five processes that survive TERM, each hidden in another way. */
  private static final String STUBBORN_TREE =
      """
      echo 'trap "" TERM; echo $$ >>pids; exec sleep 100' >stubborn
      sh stubborn &
      (sh stubborn &)
      (setsid sh stubborn &)
      env -i PATH="$PATH" sh stubborn &
      trap 'echo TERM >>heard' TERM
      echo $$ >>pids
      while :; do sleep 0.05; done
      """;

  private static final String REPORT_SIGNALS =
      """
      for s in HUP INT USR1; do trap "echo got $s" $s; done
      trap 'exit 9' TERM
      echo started $PPID
      while :; do sleep 0.02 & wait; done
      """;

  @RegisterExtension final Cli cli = new Cli();

  @AfterEach
  void killWhatAFailedTestLeft() {
    cli.killRunning();
  }

  @Test
  void withAMajorityStoppedTheWholeTreeIsGoneBeforeAnotherClientAcquires() throws Exception {
    Links links = Cli.NODES.newLinks();
    Cli.Run run = startTree(cli.withNodes(links.uris()));
    links.silence(0, 1);

    assertTreeIsGoneWhenTheLockFrees();
    assertThat(run.exits(75).err()).contains("no quorum renewed");
    assertThat(cli.read("heard")).isEqualTo("TERM\n");
  }

  @Test
  void killingRedlockStopsTheTree() throws Exception {
    Cli.Run run = startTree(cli);
    run.signal("KILL");

    assertTreeIsGoneWhenTheLockFrees();
    assertThat(cli.read("heard")).isEqualTo("TERM\n");
    await(() -> run.err().contains("its guard stopped the command"));
  }

  @Test
  void killingBothJvmsStopsTheTree() throws Exception {
    Cli.Run run = startTree(cli);
    ProcessHandle guard = guardOf(run);
    run.process().toHandle().destroyForcibly();
    guard.destroyForcibly();

    assertTreeIsGoneWhenTheLockFrees();
  }

  @Test
  void killingTheProcessGroupStopsWhatHadLeftIt() throws Exception {
    startTree(cli).signalGroup("KILL");

    assertTreeIsGoneWhenTheLockFrees();
  }

  @Test
  void pausingRedlockStopsTheTreeAndIsReportedAsAPause() throws Exception {
    Cli.Run run = startTree(cli);
    run.signal("STOP");

    assertTreeIsGoneWhenTheLockFrees();
    run.signal("CONT");
    assertThat(run.exits(75).err()).contains("redlock was paused");
  }

  @Test
  void aCommandDoesNotRunOnUnguarded() throws Exception {
    Cli.Run run = startTree(cli);
    ProcessHandle guard = guardOf(run);
    guard.parent().orElseThrow().destroyForcibly();
    guard.destroyForcibly();

    assertTreeIsGoneWhenTheLockFrees();
    assertThat(run.exits(75).err()).contains("guard process was killed");
  }

  @Test
  void atMostEndsTheTreeInTimeAndGivesItTermFirst() throws Exception {
    Cli.Run run = startTree(cli, "--at-most", "2.5");

    assertTreeIsGoneWhenTheLockFrees();
    assertThat(run.exits(75).err()).contains("--at-most 2.5s");
    assertThat(cli.read("heard")).isEqualTo("TERM\n");
  }

  @Test
  void revokingStopsTheTree() throws Exception {
    Cli.Run run = startTree(cli);
    assertThat(CLIENT.revoke(cli.name())).hasSize(1);

    assertTreeIsGoneWhenTheLockFrees();
    assertThat(run.exits(75).err()).contains("revoked");
  }

  @Test
  void aCommandThatEndsCleanlyOnTermIsStillALoss() {
    cli.run("run", "--at-most", "1s", cli.name(), "-c", "trap 'exit 0' TERM; sleep 100 & wait")
        .exits(75);
  }

  @Test
  void eachSignalIsForwardedOnceWhetherItWentToRedlockOrToTheGroup() {
    Cli.Run run = cli.start("run", cli.name(), "-c", REPORT_SIGNALS).awaitOutput("started");
    for (String signal : List.of("HUP", "USR1")) {
      run.signal(signal);
      run.awaitOutput("got " + signal);
    }
    run.signalGroup("INT");
    run.awaitOutput("got INT");
    run.signal("INT");
    await(() -> run.out().endsWith("got INT\ngot INT\n"));
    run.signal("TERM");

    assertThat(run.exits(9).out().lines().skip(1))
        .containsExactly("got HUP", "got USR1", "got INT", "got INT");
    assertThat(CLIENT.inspect(cli.name()).state()).isEqualTo(LockStatus.State.FREE);
  }

  @Test
  void theCommandHasTheTerminalAndGetsOneInterruptForCtrlC() throws IOException {
    cli.write(
        "job",
        "test -t 0 -a -t 1 && read answer </dev/tty && echo heard $answer\n" + REPORT_SIGNALS);
    Cli.Run run = cli.onTerminal("exec redlock run $NAME sh job");
    run.type("yes\n")
        .awaitOutput("heard yes")
        .awaitOutput("started")
        .type("\003")
        .awaitOutput("got INT");
    long redlock = CLIENT.inspect(cli.name()).holders().getFirst().details().orElseThrow().pid();
    ProcessHandle.of(redlock).orElseThrow().destroy();

    assertThat(run.exits(9).out()).containsOnlyOnce("got INT");
  }

  @Test
  void termReachesTheJobThatAShellLeavesBehind() {
    Cli.Run run =
        cli.start("run", "-o", cli.name(), "-c", "sh -c 'echo $$ >pids; exec sleep 100'; true");
    await(() -> cli.running().size() == 1);
    run.signal("TERM");

    run.exits(143);
    assertThat(cli.running()).isEmpty();
  }

  @Test
  void aBackgroundJobKeepsTheLockUntilItEnds() {
    Cli.Run run = cli.start("run", cli.name(), "-c", "sleep 100 & echo $! >pids; exit 3");
    run.awaitOutput("keeps the lock");
    assertThat(CLIENT.lock(cli.name()).tryAcquire()).isEmpty();

    ProcessHandle.of(cli.running().getFirst()).orElseThrow().destroy();
    run.exits(3);
  }

  @Test
  void closeLetsADaemonRunOnWithoutTheLock() {
    cli.run("run", "--close", cli.name(), "-c", "sleep 100 & echo $! >pids").exits(0);

    assertThat(cli.running()).hasSize(1);
    assertThat(CLIENT.inspect(cli.name()).state()).isEqualTo(LockStatus.State.FREE);
  }

  private Cli.Run startTree(Cli on, String... options) {
    on.write("tree", STUBBORN_TREE);
    Cli.Run run = on.shell("exec redlock run " + String.join(" ", options) + " $NAME sh tree");
    await(() -> cli.running().size() == 5 || !run.process().isAlive());
    assertThat(cli.running()).as(run.err()).hasSize(5);
    return run;
  }

  private void assertTreeIsGoneWhenTheLockFrees() throws InterruptedException {
    try (Lease _ = CLIENT.lock(cli.name()).acquire(Duration.ofSeconds(20))) {
      assertThat(cli.running()).as("processes that run beside the next holder").isEmpty();
    }
  }

  private static ProcessHandle guardOf(Cli.Run run) {
    return run.process()
        .descendants()
        .filter(process -> process.info().commandLine().orElse("").endsWith("GuardMain"))
        .findFirst()
        .orElseThrow();
  }
}
