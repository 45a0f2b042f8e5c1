package dev.redlock.cli;

import static dev.redlock.cli.Cli.CLIENT;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.redlock.Lease;
import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNodes;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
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

  private record Cost(long millis, long megabytes) {}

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
    runAtOnce(30, null);
  }

  @Test
  @Tag("slow")
  @Timeout(1200)
  void tenTimesAsManyRunsTakeTimeAndMemoryInStep() {
    Cost small = runAtOnce(30, null);
    int count = Integer.getInteger("overload.runs", 300);
    assumeTrue(
        availableMegabytes() > small.megabytes * count / 30 + 2000,
        "NOT RUN: this host has too little free memory");

    // The nodes share these processors. With the default limits, they would really be too slow.
    cli.with("REDLOCK_NODE_TIMEOUT", "30s");
    Cost large = runAtOnce(count, "5m");

    assertThat(large.millis / count).isLessThan(2 * small.millis / 30);
    assertThat(large.megabytes / count).isLessThan(2 * small.megabytes / 30);
  }

  /** Each run is two JVMs. Its memory is what the whole host has less at the worst moment. */
  private Cost runAtOnce(int count, String leaseTime) {
    cli.with("REDLOCK_LEASE_TIME", leaseTime).with("REDLOCK_MAX_LEASE_TIME", leaseTime);
    cli.with("REDLOCK_CACHE_DIR", "");
    try (RedisNodes nodes = RedisNodes.start(5)) {
      cli.withNodes(nodes.uris());
      long before = settledMegabytes();
      LongAccumulator least = new LongAccumulator(Math::min, before);
      // Started one by one, the first runs would end before the last had begun.
      List<Cli.Run> runs =
          IntStream.range(0, count)
              .mapToObj(i -> cli.shell("read go; exec redlock run -n job" + i + " echo ran"))
              .toList();
      long began = System.nanoTime();
      runs.forEach(Cli.Run::closeInput);
      Awaitility.await()
          .atMost(Duration.ofMinutes(15))
          .until(() -> {
            least.accumulate(availableMegabytes());
            return runs.stream().noneMatch(run -> run.process().isAlive());
          });

      Cost cost = new Cost((System.nanoTime() - began) / 1_000_000, before - least.get());
      System.out.printf(
          "%d runs: %s, exit codes %s%n",
          count,
          cost,
          runs.stream().collect(groupingBy(run -> run.process().exitValue(), counting())));
      runs.forEach(run -> assertThat(run.exits(0).out()).isEqualTo("ran\n"));
      return cost;
    }
  }

  /** The system takes seconds to free the memory of an earlier test's processes. */
  private static long settledMegabytes() {
    AtomicLong last = new AtomicLong();
    return Awaitility.await()
        .pollInterval(Duration.ofSeconds(2))
        .atMost(Duration.ofMinutes(2))
        .until(OverloadIT::availableMegabytes, now -> now - last.getAndSet(now) < 20);
  }

  private static long availableMegabytes() {
    String memory = contentOf(new File("/proc/meminfo"));
    return Long.parseLong(memory.replaceAll("(?s).*MemAvailable: *(\\d+).*", "$1")) / 1024;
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
            .thenApply(_ -> System.nanoTime());
    try (Lease _ = next.lock(cli.name()).acquire(Duration.ofSeconds(30))) {
      long acquiredAt = System.nanoTime();
      assertThat(cli.running()).as("workers that run beside the next holder").isEmpty();
      System.out.printf(
          "%d of \"%s\" were gone %d ms before the next holder%n",
          count, worker, (acquiredAt - goneAt.join()) / 1_000_000);
    }
    assertThat(run.exits(75).err()).contains("stopped the command");
    // The cut was on the links of `run` alone.
    Cli.await(() -> next.nodes().stream().allMatch(n -> n.state() == NodeStatus.State.VOTING));
    assertThat(cli.run("status", cli.name()).exits(69).out()).contains("unknown");
  }
}
