package dev.redlock.jdbc;

import static dev.redlock.jdbc.Job.State.FAILED;
import static dev.redlock.jdbc.Job.State.RUNNING;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class RecoveryTest extends LedgerFixture {

  @Test
  void takesOverAJobWhoseRunnerDied() throws Exception {
    die("k");
    assertThat(ledger.find("k").map(Job::state)).contains(RUNNING);

    assertThat(ledger.recover(WRITES)).extracting(Job::result).containsExactly("done order 7");

    assertThat(effects()).containsExactly("2");
    assertThat(ledger.recover(MUST_NOT_RUN)).isEmpty();
    assertThat(reported).isEmpty();
  }

  @Test
  void reportsAJobThatKeepsKillingItsRunnerOnce() throws Exception {
    die("k");
    die("k");

    ledger.recover(MUST_NOT_RUN);
    ledger.recover(MUST_NOT_RUN);

    assertThat(reported).hasSize(1);
    assertThat(reported.getFirst().state()).isEqualTo(FAILED);
    assertThat(reported.getFirst().failure()).contains("runner died");
  }

  @Test
  void reportsAgainAfterTheListenerFailedAndAfterAReopening() throws Exception {
    JobListener broken =
        job -> {
          throw new IllegalStateException("pager is down");
        };
    assertThat(ledger.run("k", WAIT, WRITES_AND_FAILS).state()).isEqualTo(FAILED);
    builder(redlock).listener(broken).build().recover(WRITES_AND_FAILS);

    ledger.recover(MUST_NOT_RUN);
    assertThat(reported).hasSize(1);

    ledger.reopen("k");
    ledger.recover(WRITES_AND_FAILS);
    assertThat(reported).hasSize(1);
    ledger.recover(WRITES_AND_FAILS);
    assertThat(reported).hasSize(2);
    assertThat(effects()).isEmpty();
  }

  @Test
  void runsEveryJobWhoseSubmissionWasCommitted() throws Exception {
    try (Connection connection = database.begin()) {
      ledger.submit(connection, "rolled back", null);
      connection.rollback();
      // More than a page, each of them twice, and keys on both sides of the sign bit.
      for (int i = 0; i < 420; i++) {
        ledger.submit(connection, (i % 2 == 0 ? "e" : "é") + i % 210, null);
      }
      connection.commit();
    }
    assertThat(ledger.recover(WRITES)).hasSize(210).allMatch(Job::succeeded);
    assertThat(effects()).hasSize(210);
  }

  @Test
  void aPausedRunnerThatWakesAfterItsSuccessorCommitsNothing() throws Exception {
    Job job =
        ledger.run(
            "k",
            WAIT,
            (connection, running, lease) -> {
              WRITES.run(connection, running, lease);
              lease.release();
              assertThat(ledger.recover(WRITES)).hasSize(1);
              return "late";
            });

    assertThat(job.result()).isEqualTo("done null");
    assertThat(effects()).containsExactly("2");
  }

  @Test
  void aPausedRunnerThatWakesBesideItsSuccessorIsRefused() throws Exception {
    CountDownLatch lockLost = new CountDownLatch(1);
    CountDownLatch takenOver = new CountDownLatch(1);
    Future<Job> paused =
        threads.submit(() ->
            ledger.run(
                "k",
                WAIT,
                (connection, job, lease) -> {
                  WRITES.run(connection, job, lease);
                  lease.release();
                  lockLost.countDown();
                  takenOver.await();
                  return "late";
                }));
    lockLost.await();

    ledger.runOrThrow(
        "k",
        null,
        WAIT,
        (connection, job, lease) -> {
          takenOver.countDown();
          assertThatThrownBy(paused::get).hasCauseInstanceOf(StaleTokenException.class);
          return WRITES.run(connection, job, lease);
        });

    assertThat(effects()).containsExactly("2");
  }

  @Test
  void aRunnerWithAnOlderTokenThanTheJobsDoesNotStart() throws Exception {
    die("k");
    database.execute("UPDATE redlock_job SET token = token * 2");

    assertThatThrownBy(() -> ledger.run("k", WAIT, MUST_NOT_RUN))
        .isInstanceOf(StaleTokenException.class);
    assertThat(ledger.recover(MUST_NOT_RUN)).isEmpty();
  }

  @Test
  void skipsAJobWhoseRowAnOpenTransactionHasLocked() throws Exception {
    try (Connection open = database.begin()) {
      for (String key : List.of("a", "b", "c")) {
        ledger.submit(open, key, null);
      }
      open.commit();
      String lock =
          "SELECT state FROM redlock_job WHERE ledger = 'test' AND job_key = ? FOR UPDATE";
      Database.SQL.query(open, row -> true, lock, (Object) new byte[] {'a'});

      // Sooner than an attempt would give up on the row.
      List<Job> recovered = threads.submit(() -> ledger.recover(WRITES)).get(9, SECONDS);

      assertThat(recovered).extracting(Job::key).containsExactly("b", "c");
      open.rollback();
    }
    assertThat(ledger.recover(WRITES)).extracting(Job::key).containsExactly("a");
  }

  /** An error leaves what a crash leaves: the job RUNNING, its writes undone, its lock free. */
  private void die(String key) throws SQLException {
    JobBody fatal =
        (connection, job, lease) -> {
          WRITES.run(connection, job, lease);
          throw new OutOfMemoryError("pretended");
        };
    assertThatThrownBy(() -> ledger.run(key, "order 7", WAIT, fatal)).hasMessage("pretended");
    assertThat(effects()).isEmpty();
  }
}
