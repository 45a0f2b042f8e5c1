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
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** How {@code run} takes the lock. */
class RunIT {
  @RegisterExtension final Cli cli = new Cli();

  @Test
  void twentyAtOnceIncrementAFileToTwentyWithRisingTokens() {
    cli.write("count", "0");
    String increment =
        "n=$(cat count); sleep 0.02; echo $((n + 1)) >count; echo $REDLOCK_TOKEN >>tokens";
    List<Cli.Run> runs =
        Stream.generate(() -> cli.start("run", cli.name(), "-c", increment)).limit(20).toList();

    runs.forEach(run -> run.exits(0));
    assertThat(cli.read("count")).isEqualTo("20\n");
    assertThat(cli.read("tokens").lines().map(Long::valueOf).toList())
        .hasSize(20)
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void holdsTheLockPastItsLeaseTimeAndFreesItAtTheEnd() throws Exception {
    Cli.Run run =
        cli.start(
            "run",
            "-x",
            "--verbose",
            cli.name(),
            "-c",
            "echo $REDLOCK_NAME $REDLOCK_TOKEN; read x; exit 7");
    run.awaitOutput(cli.name());
    long token = CLIENT.inspect(cli.name()).holders().getFirst().details().orElseThrow().token();
    assertThat(CLIENT.lock(cli.name()).tryAcquire(Cli.LEASE.plusMillis(300))).isEmpty();

    run.type("\n").exits(7);
    assertThat(run.out()).isEqualTo(cli.name() + " " + token + "\n");
    assertThat(run.err()).contains("acquired after", "token " + token, "released after");
    assertThat(CLIENT.inspect(cli.name()).state()).isEqualTo(LockStatus.State.FREE);
  }

  @Test
  void aBusyLockSkipsTheCommandAndNamesTheHolder() {
    try (Lease _ = CLIENT.lock(cli.name()).tryAcquire().orElseThrow()) {
      assertThat(cli.run("run", "-n", cli.name(), "touch", "ran").exits(1).err())
          .contains("" + ProcessHandle.current().pid());
      assertThat(cli.run("run", cli.name(), "-nE0", "--", "touch", "ran").exits(0).err()).isEmpty();

      long start = System.nanoTime();
      cli.run("run", "-w", ".8", "-E", "42", cli.name(), "--", "touch", "ran").exits(42);
      assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(800));
    }
    assertThat(cli.file("ran")).doesNotExist();
  }

  @Test
  void aWaiterRunsOnReleaseAndOneThatIsSignalledNeverDoes() {
    Cli.Run patient;
    try (Lease _ = CLIENT.lock(cli.name()).tryAcquire().orElseThrow()) {
      patient = cli.start("run", "-w", "1 min", cli.name(), "echo", "patient");
      Cli.Run signalled = cli.start("run", cli.name(), "echo", "signalled");
      await(() -> CLIENT.inspect(cli.name()).waiters() == 2);
      signalled.signal("TERM");
      assertThat(signalled.exits(143).out()).isEmpty();
    }
    assertThat(patient.exits(0).out()).isEqualTo("patient\n");
  }

  @Test
  void sharedHoldersAdmitEachOtherAndKeepAnExclusiveOneOut() {
    try (Lease _ = CLIENT.readWriteLock(cli.name()).readLock().tryAcquire().orElseThrow()) {
      cli.run("run", "-sn", cli.name(), "true").exits(0);
      cli.run("run", "-xn", cli.name(), "true").exits(1);
    }
  }

  @Test
  void permitsAdmitThatManyAndRefuseAnotherCount() {
    try (Lease first = CLIENT.semaphore(cli.name(), 2).tryAcquire().orElseThrow()) {
      Cli.Run second =
          cli.start("run", "--permits", "2", cli.name(), "-c", "echo slot $REDLOCK_SLOT; read x");
      second.awaitOutput("slot " + (1 - first.slot().orElseThrow()));
      cli.run("run", "-n", "--permits=2", cli.name(), "true").exits(1);
      assertThat(cli.run("run", "-n", "--permits=3", cli.name(), "true").exits(64).err())
          .contains("permits");
    }
  }

  @Test
  void atLeastKeepsTheLockTakenAfterTheCommand() {
    cli.run("run", "--at-least", "1h", cli.name(), "true").exits(0);

    assertThat(CLIENT.lock(cli.name()).tryAcquire()).isEmpty();
    assertThat(CLIENT.inspect(cli.name()).holders().getFirst().timeLeft().orElseThrow())
        .isGreaterThan(Duration.ofMinutes(59));
  }

  @Test
  void withoutAQuorumItSaysWhyForEachNodeWhetherItWaitsOrNot() {
    Links links = Cli.NODES.newLinks();
    links.cut(0, 1);
    cli.withNodes(links.uris());
    Cli.Run unlimited = cli.start("run", cli.name(), "touch", "ran");

    assertThat(cli.run("run", "-n", "-E", "0", cli.name(), "touch", "ran").exits(69).err())
        .contains(":" + links.link(0).port(), ":" + links.link(1).port());
    unlimited.exits(69);
    assertThat(cli.file("ran")).doesNotExist();
  }

  @Test
  void aBrokenInstallationIsNotTakenForABusyLock() {
    Cli.Run run =
        cli.with("FROM", Cli.SCRIPT.getParent().getParent())
            .with("REDLOCK_CACHE_DIR", "")
            .shell(
                "cp -R \"$FROM\" a && truncate -s 0 a/lib/*-core*.jar && a/bin/redlock run -n $NAME touch ran")
            .end();

    assertThat(run.process().exitValue()).as(run.err()).isEqualTo(70);
    assertThat(run.err()).contains("NoClassDefFoundError");
    assertThat(cli.file("ran")).doesNotExist();
  }

  @Test
  void passesTheStandardStreamsThroughAndAddsNothing() throws IOException {
    Cli.Run run = cli.start("run", cli.name(), "--", "sh", "-c", "cat; echo trouble >&2");
    run.type("one\ntwo").process().getOutputStream().close();

    assertThat(run.exits(0).out()).isEqualTo("one\ntwo");
    assertThat(run.err()).isEqualTo("trouble\n");
  }

  @Test
  void exitsAsAShellDoesWhereTheCommandCannotRunOrIsKilled() {
    cli.write("plain", "echo never");
    assertThat(cli.run("run", cli.name(), "no-such-program").exits(127).err())
        .contains("no-such-program");
    cli.run("run", cli.name(), "./plain").exits(126);
    cli.run("run", cli.name(), "-c", "kill -9 $$").exits(137);
    assertThat(CLIENT.inspect(cli.name()).state()).isEqualTo(LockStatus.State.FREE);
  }

  @Test
  void argumentsReachTheCommandByteForByteUnderEveryLocale() {
    cli.write("file", "expanded");
    cli.shell(
            """
            set -- '' ' a  b ' '@file' -n -- --help '$HOME' '${env:PATH}' '"q"' "it's" '*' '\\' '订单' 'é' \
              "$(printf 'caf\\351')" "$(printf 'caf\\350')" "$(printf 'a\\nb')" '\uFFFD'
            printf '[%s]' "$@" >expected
            LANG=C redlock run "$NAME" printf '[%s]' "$@" >cron &&
              LC_ALL=C.UTF-8 redlock run "$NAME" -- printf '[%s]' "$@" >utf8 &&
              redlock run -c "printf %s $(printf 'caf\\351')" "$NAME" >string &&
              cmp expected cron && cmp expected utf8 && printf 'caf\\351' | cmp - string
            """)
        .exits(0);
  }

  @Test
  void aNameIsTheSameLockUnderCronAsInTheLibrary() {
    try (Lease _ = CLIENT.multiLock("订单 é", "-dash", "@file").tryAcquire().orElseThrow()) {
      cli.write("file", "another-name");
      cli.shell("LC_ALL=C redlock run -n '订单 é' true").end().exits(1);
      cli.run("run", "-n", "--", "-dash", "--", "true").exits(1);
      cli.run("run", "-n", "@file", "true").exits(1);
    }
    assertThat(cli.shell("LC_ALL=C redlock run '订单 é' printenv REDLOCK_NAME").exits(0).out())
        .isEqualTo("订单 é\n");
    assertThat(cli.shell("redlock run \"$(printf 'caf\\351')\" true").exits(64).err())
        .contains("not UTF-8");
  }

  @Test
  void theCommandGetsTheCallersEnvironmentAndOurVariablesOnly() {
    cli.shell(
            """
            export java=kept RAW="$(printf 'caf\\351')"
            same() {
              env | sort >outside
              redlock run "$NAME" -- sh -c env 订单 | grep -aEv '^REDLOCK_(NAME|TOKEN|SLOT|RUN_.*)=' | sort >inside
              diff -a outside inside
            }
            same && export LC_ALL=POSIX JAVA_TOOL_OPTIONS=-XX:+UseG1GC _JAVA_OPTIONS= && same
            """)
        .exits(0);
  }

  @Test
  void aStringRunsInTheUsersShell() {
    cli.with("SHELL", "/bin/echo");
    assertThat(cli.run("run", cli.name(), "--command", "a; b").exits(0).out())
        .isEqualTo("-c a; b\n");
  }
}
