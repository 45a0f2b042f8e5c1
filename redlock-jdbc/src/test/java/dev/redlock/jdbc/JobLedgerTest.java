package dev.redlock.jdbc;

import static dev.redlock.jdbc.Job.State.FAILED;
import static dev.redlock.jdbc.Job.State.RUNNING;
import static dev.redlock.jdbc.Job.State.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class JobLedgerTest extends LedgerFixture {

  @Test
  void aRepeatGetsTheRecordedOutcomeWithoutTheBodyOrTheLock() throws Exception {
    Job first = ledger.run("k", "5 € 😀", WAIT, WRITES);
    assertThat(first.state()).isEqualTo(SUCCESS);
    assertThat(first.result()).isEqualTo("done 5 € 😀");

    try (Lease _ = redlock.lock("job:test:k").acquire(WAIT)) {
      assertThat(ledger.run("k", "other", Duration.ZERO, MUST_NOT_RUN)).isEqualTo(first);
      assertThat(ledger.tryRun("k", null, MUST_NOT_RUN)).contains(first);
    }
    assertThat(effects()).containsExactly("1");
  }

  @Test
  void aRunBeforeTheCommitOfItsSubmitFailsAndFreesTheLock() throws Exception {
    try (Connection caller = database.dataSource().getConnection()) {
      caller.setAutoCommit(false);
      ledger.submit(caller, "k", "first");

      assertThat(threads.submit(() -> ledger.run("k", WAIT, MUST_NOT_RUN)))
          .failsWithin(WAIT)
          .withThrowableThat()
          .havingCause()
          .isInstanceOf(SQLTimeoutException.class)
          .withMessageContaining("commit before run");
      caller.commit();
    }
    Job job = ledger.tryRun("k", null, WRITES).orElseThrow();
    assertThat(job.result()).isEqualTo("done first");
    assertThat(job.attempts()).isOne();
  }

  @Test
  void aKeyOrAFailureCannotForgeALogLine() throws Exception {
    String key = "k\nERROR $1";
    Job job =
        ledger.run(
            key,
            WAIT,
            (connection, running, lease) -> {
              throw new IllegalStateException("no\r\norder");
            });

    assertThat(job.key()).isEqualTo(key);
    assertThat(job.toString())
        .contains("k\\u000aERROR $1", "no\\u000d\\u000aorder")
        .hasLineCount(1);
    assertThat(new StaleTokenException(key, 1, 2).getMessage()).hasLineCount(1);
    assertThatThrownBy(() -> ledger.find(key + (char) 0xd800)).message().hasLineCount(1);
  }

  @Test
  void callersAtTheSameMomentShareOneRun() throws Exception {
    Callable<Job> caller = () -> ledger.run("k", WAIT, WRITES);
    for (Future<Job> job : threads.invokeAll(Collections.nCopies(6, caller))) {
      assertThat(job.get().succeeded()).isTrue();
    }
    assertThat(effects()).containsExactly("1");
  }

  @Test
  void whileTheBodyRunsOthersSeeItRunningAndStayOut() throws Exception {
    Job job =
        ledger.run(
            "k",
            WAIT,
            (connection, running, lease) -> {
              assertThat(ledger.find("k").map(Job::state)).contains(RUNNING);
              assertThat(running.token()).isEqualTo(lease.token());
              assertThat(ledger.tryRun("k", null, MUST_NOT_RUN)).isEmpty();
              assertThat(ledger.recover(MUST_NOT_RUN)).isEmpty();
              assertThatThrownBy(() -> ledger.run("k", Duration.ZERO, MUST_NOT_RUN))
                  .isInstanceOf(LockTimeoutException.class);
              return null;
            });
    assertThat(job.succeeded()).isTrue();
    assertThat(job.result()).isNull();
  }

  @Test
  void aFailureIsRolledBackRecordedAndTriedAgainWithTheFirstPayload() throws Exception {
    Job failed = ledger.run("k", "first", WAIT, WRITES_AND_FAILS);
    assertThat(failed.state()).isEqualTo(FAILED);
    assertThat(failed.failure()).contains("card declined");

    Job second = ledger.run("k", "second", WAIT, WRITES);
    assertThat(second.result()).isEqualTo("done first");
    assertThat(second.failure()).isNull();
    assertThat(effects()).containsExactly("2");
  }

  @Test
  void aJobOutOfAttemptsRunsNoMoreUntilItIsReopened() throws Exception {
    assertThat(ledger.run("k", WAIT, WRITES_AND_FAILS).state()).isEqualTo(FAILED);
    Job last = ledger.run("k", WAIT, WRITES_AND_FAILS);
    assertThat(ledger.run("k", WAIT, MUST_NOT_RUN)).isEqualTo(last);

    assertThat(ledger.reopen("k")).isTrue();
    assertThat(ledger.run("k", WAIT, WRITES).succeeded()).isTrue();
    assertThat(ledger.reopen("k")).isFalse();
    assertThat(effects()).containsExactly("1");
  }

  @Test
  void anyMessageCanBeRecorded() throws Exception {
    Job job =
        ledger.run(
            "k",
            WAIT,
            (connection, running, lease) -> {
              throw new SQLException("a\0b '" + "😀".repeat(50_000));
            });
    assertThat(job.failure()).contains("a b '😀").hasSizeLessThanOrEqualTo(4_000);
  }

  @Test
  void aBodyCannotCommitOnItsOwn() throws Exception {
    Job job =
        ledger.run(
            "k",
            WAIT,
            (connection, running, lease) -> {
              WRITES.run(connection, running, lease);
              connection.rollback(connection.setSavepoint());
              connection.close();
              assertThatThrownBy(() -> connection.setAutoCommit(true)).hasMessageContaining("body");
              assertThatThrownBy(connection::rollback).hasMessageContaining("body");
              connection.commit();
              return null;
            });
    assertThat(job.failure()).contains("must not call commit()");
    assertThat(effects()).isEmpty();
  }

  @Test
  void anInterruptedBodyFailsTheAttemptAndKeepsTheFlag() throws Exception {
    Job job =
        ledger.run(
            "k",
            WAIT,
            (connection, running, lease) -> {
              throw new InterruptedException();
            });
    assertThat(Thread.interrupted()).isTrue();
    assertThat(job.state()).isEqualTo(FAILED);
  }

  @Test
  void aSerializationFailureUsesUpNoAttempt() throws Exception {
    AtomicInteger runs = new AtomicInteger();
    ledger.runOrThrow(
        "k",
        null,
        WAIT,
        (connection, job, lease) -> {
          WRITES.run(connection, job, lease);
          if (runs.incrementAndGet() < 4) {
            throw new SQLException("could not serialize", "40001");
          }
          return null;
        });
    assertThat(effects()).containsExactly("1");
  }

  @Test
  void aCommitWhoseReplyWasLostStillCountsAsSuccess() throws Exception {
    AtomicBoolean loseReply = new AtomicBoolean();
    TransactionRunner plain = TransactionRunner.of(database.dataSource());
    TransactionRunner lossy =
        new TransactionRunner() {
          @Override
          public <T> T inTransaction(Work<T> work) throws SQLException {
            T result = plain.inTransaction(work);
            if (loseReply.getAndSet(false)) {
              throw new SQLException("connection reset", "08006");
            }
            return result;
          }
        };
    JobBody body =
        (connection, job, lease) -> {
          loseReply.set(true);
          return WRITES.run(connection, job, lease);
        };

    Job job = JobLedger.builder("test", redlock, lossy).build().run("k", WAIT, body);

    assertThat(job.succeeded()).isTrue();
    assertThat(effects()).containsExactly("1");
  }

  @Test
  void aRunnerWithoutTransactionsNeverReachesTheBody() throws Exception {
    TransactionRunner autoCommit =
        new TransactionRunner() {
          @Override
          public <T> T inTransaction(Work<T> work) throws SQLException {
            try (Connection connection = database.dataSource().getConnection()) {
              return work.apply(connection);
            }
          }
        };
    JobLedger broken = JobLedger.builder("test", redlock, autoCommit).build();

    assertThat(broken.run("k", WAIT, MUST_NOT_RUN).failure()).contains("auto-commit");
  }

  @Test
  void keysAndLedgerNamesAreComparedExactly() throws Exception {
    List<String> keys = List.of("e", "E", "é", "e ", "e\0", "' OR 1=1 --", "é".repeat(450));
    for (String key : keys) {
      assertThat(ledger.run(key, WAIT, WRITES).key()).isEqualTo(key);
    }
    JobLedger.builder("TEST", redlock, database.dataSource())
        .build()
        .runOrThrow("e", null, WAIT, WRITES);

    assertThat(effects()).hasSize(keys.size() + 1);
  }

  @Test
  void badArgumentsAreNamed() {
    for (String key : List.of("", " ", "é".repeat(451), "\ud83d")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> ledger.run(key, WAIT, MUST_NOT_RUN))
          .withMessageContaining("key");
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> JobLedger.builder("a:b", redlock, database.dataSource()))
        .withMessageContaining("ledger's name");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder(redlock).maxAttempts(0))
        .withMessageContaining("maxAttempts");
  }
}
