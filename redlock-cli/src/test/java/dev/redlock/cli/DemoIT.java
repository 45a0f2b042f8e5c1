package dev.redlock.cli;

import static dev.redlock.cli.Cli.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.testkit.Programs;
import dev.redlock.testkit.ReservedPort;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code demo} and {@code dev}. */
class DemoIT {
  @RegisterExtension final Cli cli = new Cli();

  @BeforeEach
  void provideAServer() {
    cli.with("REDIS_SERVER", Programs.redisServer());
  }

  @Test
  void theDemoHoldsEveryCheckAndLeavesNoProcess() {
    Cli.Run demo = cli.start("demo").awaitOutput("kill -9 node 1");
    List<ProcessHandle> started = demo.process().descendants().toList();

    assertThat(demo.exits(0).out())
        .contains(
            "the balance is 240.",
            "never let in",
            "The stale write was refused",
            "takes over, without A's lock",
            "All 10 checks held");
    assertThat(demo.err()).isEmpty();
    awaitEnd(started);
  }

  @Test
  void theDemoFailsIfItsWorkIsNotDone() {
    Cli.Run demo = cli.start("demo").awaitOutput("1. Without a lock");
    demo.process()
        .descendants()
        .filter(process -> process.info().commandLine().orElse("").contains("WorkerMain"))
        .forEach(ProcessHandle::destroyForcibly);

    assertThat(demo.exits(1).out()).contains("FAILED", "checks failed");
  }

  @Test
  void devPrintsVariablesThatWorkAndStopsItsNodesOnCtrlC() {
    Cli.Run dev =
        cli.start("dev", "--count", "3", "--max-lease-time", "1s").awaitOutput("the nodes vote");
    List<ProcessHandle> started = dev.process().descendants().toList();

    assertThat(dev.out()).containsPattern("export REDLOCK_NODES=(redis://127.0.0.1:\\d+,?){3}\n");
    assertThat(cli.shell(dev.out() + "redlock run -n x true").exits(0).err()).isEmpty();
    dev.signalGroup("INT");
    dev.exits(130);
    awaitEnd(started);
  }

  @Test
  void devTakesFixedPortsAndVotesAtOnceForTheCallersPrefix() {
    int first = freePort();
    int second = freePort();
    cli.with("REDLOCK_MAX_LEASE_TIME", null).with("REDLOCK_PREFIX", "app:");
    Cli.Run dev = cli.start("dev", "--ports", first + ", " + second).awaitOutput("the nodes vote");

    assertThat(dev.out())
        .isEqualTo(
            "export REDLOCK_NODES=redis://127.0.0.1:%d,redis://127.0.0.1:%d\n", first, second);
    cli.shell(dev.out() + "redlock doctor --ready").exits(0);
    assertThat(cli.run("dev", "--count", "1", "--port", "" + first).exits(71).err())
        .contains("Cannot use port " + first);
  }

  private static int freePort() {
    try (ReservedPort port = ReservedPort.reserve()) {
      return port.number();
    }
  }

  @Test
  void withoutAServerItSaysSo() {
    assertThat(cli.with("REDIS_SERVER", "./none").run("dev").exits(71).err())
        .contains("REDIS_SERVER");
  }

  private static void awaitEnd(List<ProcessHandle> processes) {
    assertThat(processes).isNotEmpty();
    // One that has ended has no program, also where nobody collects it.
    await(() -> processes.stream().allMatch(process -> process.info().command().isEmpty()));
  }
}
