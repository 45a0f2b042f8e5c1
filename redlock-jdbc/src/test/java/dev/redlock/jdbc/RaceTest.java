package dev.redlock.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.redlock.testkit.ChildProcess;
import java.lang.ProcessBuilder.Redirect;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The same processes work on all databases at once, since starting them is most of the cost. */
class RaceTest {
  private static final int PROCESSES = 8;
  private static final int RANDOM_KILLS = 6;

  private final List<ChildProcess> runners = new ArrayList<>();
  private final List<String> arguments = new ArrayList<>();

  @AfterEach
  void killTheRunners() {
    runners.forEach(ChildProcess::kill);
  }

  @Test
  void eightProcessesThatAreKilledAtRandomCommitEachOfAThousandJobsOnce() throws Exception {
    arguments.add(String.join(",", Nodes.shared().uris()));
    for (Database database : Database.values()) {
      database.execute("CREATE TABLE race_effect (job_key VARCHAR(20))");
      arguments.add(database.url());
    }
    while (runners.size() < PROCESSES) {
      runners.add(startRunner());
    }

    Random random = new Random(8);
    int jobs = RacingRunner.JOBS * Database.values().length;
    for (int progress : random.ints(RANDOM_KILLS, 100, jobs - 300).sorted().toArray()) {
      awaitSuccesses(progress);
      runners.set(random.nextInt(PROCESSES), startRunner()).kill();
    }
    awaitSuccesses(jobs);
    killTheRunners();

    List<String> keys =
        IntStream.range(0, RacingRunner.JOBS).mapToObj(i -> "job-" + i).sorted().toList();
    for (Database database : Database.values()) {
      List<String> effects = database.strings("SELECT job_key FROM race_effect");
      assertThat(effects.stream().sorted().toList()).as("%s", database).isEqualTo(keys);
      assertThat(count(database, "attempts > 1")).as("takeovers on %s", database).isPositive();
    }
  }

  private void awaitSuccesses(int wanted) {
    await()
        .atMost(Duration.ofSeconds(150))
        .pollInSameThread()
        .until(() -> {
          runners.replaceAll(this::alive);
          long successes = 0;
          for (Database database : Database.values()) {
            successes += count(database, "state = 'SUCCESS'");
          }
          return successes >= wanted;
        });
  }

  private static long count(Database database, String condition) throws SQLException {
    return database.number(
        "SELECT COUNT(*) FROM redlock_job WHERE ledger = 'race' AND " + condition);
  }

  private ChildProcess alive(ChildProcess runner) {
    if (runner.isAlive()) {
      return runner;
    }
    assertThat(runner.process().exitValue()).isEqualTo(RacingRunner.FATAL_EXIT);
    return startRunner();
  }

  private ChildProcess startRunner() {
    return ChildProcess.start(
        ChildProcess.java(RacingRunner.class, arguments.toArray(String[]::new))
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.INHERIT));
  }
}
