package dev.redlock.jdbc;

import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** A process that tries every job on each database, and then recovers until it is killed. */
final class RacingRunner {
  static final int JOBS = 1_000;

  /** This job's first attempt ends its process, so that a takeover does not depend on luck. */
  static final String FATAL_KEY = "job-500";

  static final int FATAL_EXIT = 42;

  private RacingRunner() {}

  /** Takes the nodes, and then the databases' URLs. */
  public static void main(String[] arguments) {
    Thread.setDefaultUncaughtExceptionHandler((thread, e) -> {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    Redlock redlock = Nodes.connect(List.of(arguments[0]));
    for (String url : List.of(arguments).subList(1, arguments.length)) {
      JobLedger ledger =
          JobLedger.builder("race", redlock, Database.pool(url, 1))
              .maxAttempts(100)
              .backOff(Duration.ZERO)
              .build();
      new Thread(() -> race(ledger)).start();
    }
  }

  private static void race(JobLedger ledger) {
    JobBody body =
        (connection, job, lease) -> {
          Database.SQL.update(connection, "INSERT INTO race_effect VALUES (?)", job.key());
          if (job.key().equals(FATAL_KEY) && job.attempts() == 1) {
            Runtime.getRuntime().halt(FATAL_EXIT);
          }
          return null;
        };
    // All go in one order, so they meet on the same keys all the time.
    for (int next = 0; ; ) {
      try {
        if (next < JOBS) {
          var _ = ledger.tryRun("job-" + next, null, body);
          next++;
        } else {
          ledger.recover(body);
          Thread.sleep(200);
        }
      } catch (QuorumUnavailableException | StaleTokenException starved) {
        // Eight JVMs on two cores can miss a deadline.
      } catch (SQLException | InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
