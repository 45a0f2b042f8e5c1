package dev.redlock.cli;

import static dev.redlock.cli.Cli.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code run} with large jobs and on crowded hosts. */
class OverloadIT {
  /** Each worker ignores TERM and is an orphan, so only the marker leads to it. */
  private static final String WORKERS =
      """
      trap '' TERM
      for i in $(seq $1); do ($2 & echo $! >>pids); done
      echo started
      exec sleep 600
      """;

  @RegisterExtension final Cli cli = new Cli();

  @AfterEach
  void killWhatAFailedTestLeft() {
    cli.killRunning();
  }

  @Test
  void aHundredWorkersThatIgnoreTermAreGoneBeforeTheNextHolder() throws Exception {
    cutOffAndExpectNoWorker(Cli.NODES, CLIENT, 100, "sleep 600");
  }

  /** With the default lease time, and so on nodes of their own. */
  @ParameterizedTest
  @Tag("slow")
  @Timeout(720)
  @CsvSource({"500, 2000, sleep 600", "500, 0, sh ticking", "5000, 20000, sleep 600"})
  void workersAreGoneBeforeTheNextHolderOnACrowdedHost(int workers, int others, String worker)
      throws Exception {
    cli.write("ticking", "while :; do sleep 0.2; done");
    cli.with("REDLOCK_MAX_LEASE_TIME", null);
    Cli.Run crowd =
        cli.shell("for i in $(seq %d); do sleep 600 & done; echo started; wait".formatted(others));
    try (RedisNodes nodes = RedisNodes.start(3);
        Redlock next = Redlock.builder().nodes(nodes.uris()).build()) {
      awaitStart(crowd);
      cutOffAndExpectNoWorker(nodes, next, workers, worker);
    }
    assertThat(crowd.process().children().count()).as("other processes").isEqualTo(others);
  }

  @Test
  @Tag("slow")
  void thirtyRunsThatDoNotWaitAllGetTheirFreeNames() {
    cli.with("REDLOCK_MAX_LEASE_TIME", null).with("REDLOCK_CACHE_DIR", "");
    try (RedisNodes nodes = RedisNodes.start(5)) {
      cli.withNodes(nodes.uris());
      List<Cli.Run> runs =
          IntStream.range(0, 30)
              .mapToObj(i -> cli.start("run", "-n", "job" + i, "echo", "ran"))
              .toList();

      runs.forEach(run -> assertThat(run.exits(0).out()).isEqualTo("ran\n"));
    }
  }

  /** Starting thousands of processes takes minutes on a small host. */
  private static void awaitStart(Cli.Run run) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(5))
        .until(() -> !run.process().isAlive() || !run.out().isEmpty());
    run.awaitOutput("started");
  }

  private void cutOffAndExpectNoWorker(RedisNodes nodes, Redlock next, int count, String worker)
      throws InterruptedException {
    Links links = nodes.newLinks();
    cli.withNodes(links.uris()).write("workers", WORKERS);
    Cli.Run run = cli.start("run", cli.name(), "sh", "workers", "" + count, worker);
    awaitStart(run);
    assertThat(cli.running()).hasSize(count);

    links.cut();

    CompletableFuture<Long> goneAt =
        CompletableFuture.runAsync(() -> Cli.await(cli::noneRunning))
            .thenApply(unused -> System.nanoTime());
    try (Lease unused = next.lock(cli.name()).acquire(Duration.ofSeconds(30))) {
      long acquiredAt = System.nanoTime();
      assertThat(cli.running()).as("workers that run beside the next holder").isEmpty();
      System.out.printf(
          "%d of \"%s\" were gone %d ms before the next holder%n",
          count, worker, (acquiredAt - goneAt.join()) / 1_000_000);
    }
    assertThat(run.exits(75).err()).contains("stopped the command");
  }
}
