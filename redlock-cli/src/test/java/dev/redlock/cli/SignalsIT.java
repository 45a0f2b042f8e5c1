package dev.redlock.cli;

import static dev.redlock.cli.Cli.CLIENT;
import static dev.redlock.cli.Cli.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Signals are as under flock, for the command and for {@code redlock}. */
class SignalsIT {
  private static final String REPORT_SIGNALS =
      """
      for s in QUIT USR1 USR2; do trap "echo got $s" $s; done
      trap 'exit 9' TERM
      echo started
      while :; do sleep 0.02 & wait; done
      """;

  @RegisterExtension final Cli cli = new Cli();

  @ParameterizedTest
  @ValueSource(strings = {"", "--ignore-signal=HUP,QUIT,PIPE,USR2,XFSZ --block-signal=USR1,ALRM"})
  void theCommandIgnoresAndBlocksTheSameSignalsAsUnderFlock(String settings) {
    String show = " grep -E '^Sig(Blk|Ign)' /proc/self/status";
    Cli.Run ours = cli.shell("exec env " + settings + " redlock run $NAME" + show);
    Cli.Run flock = cli.shell("exec env " + settings + " flock file" + show);

    assertThat(masks(ours)).hasSize(2).isEqualTo(masks(flock));
  }

  /** Leaves out signals 32 and 33, which belong to the C library and which no program can set. */
  private static List<Long> masks(Cli.Run run) {
    return run.exits(0)
        .out()
        .lines()
        .map(line ->
            Long.parseUnsignedLong(line.substring(line.indexOf('\t') + 1), 16) & ~(3L << 31))
        .toList();
  }

  @Test
  void quitAndUsr2ReachTheCommandOnceAndPrintNothing() {
    Cli.Run run = cli.start("run", cli.name(), "-c", REPORT_SIGNALS).awaitOutput("started");
    run.signal("USR2");
    run.awaitOutput("got USR2");
    run.signal("QUIT");
    run.awaitOutput("got QUIT");
    run.signal("TERM");

    assertThat(run.exits(9).out()).isEqualTo("started\ngot USR2\ngot QUIT\n");
    assertThat(run.err()).isEmpty();
  }

  @Test
  void ctrlBackslashEndsTheCommand() throws IOException {
    Cli.Run run =
        cli.onTerminal("ulimit -c 0; exec redlock run $NAME sh -c 'echo started; exec cat'");
    run.awaitOutput("started").type("\034");

    assertThat(run.exits(131).out()).doesNotContain("thread dump");
  }

  @Test
  void quitEndsAWait() {
    try (Lease _ = CLIENT.lock(cli.name()).tryAcquire().orElseThrow()) {
      Cli.Run run = cli.start("run", cli.name(), "echo", "ran");
      await(() -> CLIENT.inspect(cli.name()).waiters() == 1);
      run.signal("QUIT");

      assertThat(run.exits(131).out() + run.err()).isEmpty();
    }
  }

  @Test
  void signalsThatTheCallerIgnoresDoNotEndAWait() {
    Cli.Run run;
    try (Lease _ = CLIENT.lock(cli.name()).tryAcquire().orElseThrow()) {
      run = cli.shell("trap '' HUP QUIT USR1; exec redlock run $NAME echo ran");
      await(() -> CLIENT.inspect(cli.name()).waiters() == 1);
      run.signal("HUP");
      run.signal("USR1");
      run.signal("QUIT");
    }
    assertThat(run.exits(0).out()).isEqualTo("ran\n");
  }

  @Test
  void aJvmThatCannotStartSaysWhy() {
    assertThat(cli.shell("ulimit -v 200000; redlock run $NAME true").end().err()).isNotBlank();
  }
}
