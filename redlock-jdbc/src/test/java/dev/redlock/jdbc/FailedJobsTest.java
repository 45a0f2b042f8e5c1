package dev.redlock.jdbc;

import static dev.redlock.jdbc.Job.State.FAILED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** The back-off between attempts, and the ways in which a failure can be seen. */
class FailedJobsTest extends LedgerFixture {

  @Test
  void aBurstOfCallsDuringAnOutageUsesUpOneAttempt() throws Exception {
    JobLedger spaced = builder(redlock).backOff(Duration.ofHours(1)).build();
    Job first = spaced.run("k", WAIT, WRITES_AND_FAILS);

    assertThat(spaced.run("k", WAIT, MUST_NOT_RUN)).isEqualTo(first);
    assertThat(spaced.tryRun("k", null, MUST_NOT_RUN)).contains(first);
    assertThat(spaced.recover(MUST_NOT_RUN)).isEmpty();

    database.execute("UPDATE redlock_job SET updated_at = updated_at - 3600000");
    assertThat(spaced.recover(WRITES)).singleElement().matches(Job::succeeded);
  }

  @Test
  void byDefaultCallersAtTheSameMomentWaitOutASecondAndLeaveTheLastAttempt() throws Exception {
    JobLedger standard = JobLedger.builder("test", redlock, database.dataSource()).build();
    Job first = standard.run("k", WAIT, WRITES_AND_FAILS);

    Callable<Job> caller = () -> standard.run("k", Duration.ofSeconds(8), WRITES_AND_FAILS);
    for (Future<Job> job : threads.invokeAll(List.of(caller, caller, caller))) {
      assertThat(job.get().attempts()).isEqualTo(2);
      assertThat(job.get().updatedAt()).isAfterOrEqualTo(first.updatedAt().plusSeconds(1));
    }
  }

  @Test
  void aJobThatKillsItsRunnerRestsToo() throws Exception {
    JobLedger spaced = builder(redlock).backOff(Duration.ofHours(1)).build();
    assertThatThrownBy(() -> spaced.run("k", WAIT, MUST_NOT_RUN)).hasMessageContaining("body ran");

    assertThat(spaced.recover(MUST_NOT_RUN)).isEmpty();
    assertThat(spaced.run("k", WAIT, MUST_NOT_RUN).failure()).contains("runner died");
  }

  @Test
  void aFailureFromAClockThatIsDaysAheadDoesNotStopTheJobForDays() throws Exception {
    JobLedger spaced = builder(redlock).backOff(Duration.ofHours(1)).build();
    assertThat(spaced.run("k", WAIT, WRITES_AND_FAILS).state()).isEqualTo(FAILED);
    database.execute("UPDATE redlock_job SET updated_at = updated_at + 864000000");

    assertThat(spaced.recover(WRITES)).hasSize(1);
  }

  @Test
  void runOrThrowReturnsOnlyAJobThatSucceeded() throws Exception {
    assertThatThrownBy(() -> ledger.runOrThrow("k", null, WAIT, WRITES_AND_FAILS))
        .hasRootCauseMessage("card declined")
        .isInstanceOfSatisfying(
            JobFailedException.class, e -> assertThat(e.outOfAttempts()).isFalse());
    ledger.recover(WRITES_AND_FAILS);
    assertThatThrownBy(() -> ledger.runOrThrow("k", null, WAIT, MUST_NOT_RUN))
        .hasMessageContainingAll("card declined", "out of attempts");

    ledger.reopen("k");
    assertThat(ledger.runOrThrow("k", null, WAIT, WRITES).succeeded()).isTrue();
  }

  @Test
  void failedJobsAreListedInPagesAlsoAfterTheyWereReported() throws Exception {
    assertThat(ledger.tryRun("c", null, WRITES_AND_FAILS)).isPresent();
    ledger.recover(WRITES_AND_FAILS);
    assertThat(ledger.tryRun("a", null, WRITES_AND_FAILS)).isPresent();
    assertThat(ledger.tryRun("b", null, WRITES)).isPresent();
    assertThat(ledger.tryRun("é", null, WRITES_AND_FAILS)).isPresent();

    assertThat(reported).hasSize(1);
    assertThat(ledger.failed(2)).extracting(Job::key).containsExactly("a", "c");
    assertThat(ledger.failed("c", 2)).extracting(Job::key).containsExactly("é");
  }

  @Test
  void badSettingsAreNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder(redlock).backOff())
        .withMessageContaining("backOff");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder(redlock).backOff(Duration.ofSeconds(-1)))
        .withMessageContaining("backOff");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ledger.failed(0))
        .withMessageContaining("limit");
  }
}
