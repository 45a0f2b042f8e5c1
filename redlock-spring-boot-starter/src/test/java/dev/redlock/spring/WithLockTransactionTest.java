package dev.redlock.spring;

import static dev.redlock.spring.Fixture.PATIENCE;
import static dev.redlock.spring.Fixture.inBackground;
import static dev.redlock.spring.Fixture.isHeld;
import static dev.redlock.spring.Fixture.onThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.LockTimeoutException;
import dev.redlock.Redlock;
import dev.redlock.jdbc.Job;
import dev.redlock.jdbc.JobBody;
import dev.redlock.jdbc.JobLedger;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionTemplate;

/** Locks and jobs in the transaction of the method or of its caller. */
class WithLockTransactionTest extends StockFixture {
  @Test
  void fiftyThreadsLoseNoIncrement() throws Exception {
    onFiftyThreads(() -> stock.add(id, 1, () -> {}));
    assertThat(amount()).isEqualTo(50);

    onFiftyThreads(() -> stock.addFenced(id, 1, () -> {}));
    assertThat(amount()).isEqualTo(100);
  }

  @Test
  void fiftyThreadsLoseNoIncrementInsideTheirCallersTransactions() throws Exception {
    onFiftyThreads(() -> inTransaction(() -> stock.add(id, 1, () -> {})));
    assertThat(amount()).isEqualTo(50);

    onFiftyThreads(() -> inTransaction(() -> stock.addInFuture(id, 1).join()));
    assertThat(amount()).isEqualTo(100);
  }

  @Test
  void aCallersTransactionKeepsTheLockAndReentersItUntilItEnds() {
    List<Runnable> calls =
        List.of(() -> stock.addFenced(id, 1, () -> {}), () -> stock.addInFuture(id, 1).join());
    for (Runnable first : calls) {
      new TransactionTemplate(manager)
          .executeWithoutResult(transaction -> {
            first.run();
            assertThat(isHeld(name)).isTrue();
            calls.forEach(Runnable::run);
            transaction.setRollbackOnly();
          });
      assertThat(isHeld(name)).isFalse();
    }
    assertThat(amount()).isZero();
  }

  @Test
  void inACallersTransactionTheLockIsBusyWhileAnEarlierFutureRuns() {
    CompletableFuture<String> work = new CompletableFuture<>();
    inTransaction(() -> {
      CompletableFuture<String> first =
          stock.later(
              id,
              () -> {
                assertThat(stock.later(id, () -> work)).isNotDone();
                assertThat(stock.optional(id)).isCompletedWithValue("ran");
                return CompletableFuture.completedFuture("outer");
              });
      try {
        assertThat(first).isCompletedWithValue("outer");
        assertThat(stock.optional(id)).isCompletedWithValue(null);
        assertThatThrownBy(() -> stock.impatient(id)).isInstanceOf(LockTimeoutException.class);
      } finally {
        work.completeExceptionally(new IllegalStateException("own"));
      }
      assertThat(stock.optional(id)).isCompletedWithValue("ran");
    });
  }

  @Test
  void inACallersTransactionACallWaitsForAnEarlierFuture() {
    CompletableFuture<String> work = new CompletableFuture<>();
    inTransaction(() -> {
      var _ = stock.later(id, () -> work.completeOnTimeout("done", 300, TimeUnit.MILLISECONDS));
      assertThat(stock.later(id, () -> CompletableFuture.completedFuture(work.isDone())))
          .isCompletedWithValue(true);
    });
  }

  @Test
  void aRepositorysMethodTakesItsLock() {
    assertThat(items.lockedNames(id)).containsExactly(name);
  }

  @Test
  void fencingIsRefusedWhereItWouldProtectNothing() {
    assertThatThrownBy(() -> stock.fenced(id, () -> stock.addUnlocked(id, 1)))
        .isInstanceOf(IllegalTransactionStateException.class)
        .hasMessageContaining("@Transactional");
    TransactionTemplate readOnly = new TransactionTemplate(manager);
    readOnly.setReadOnly(true);
    assertThatThrownBy(() -> readOnly.executeWithoutResult(_ -> stock.fenced(id, () -> {})))
        .hasMessageContaining("read-only");
    assertThat(amount()).isZero();
  }

  @Test
  void aNewTransactionDoesNotWaitForItsOwnSuspendedClaim() {
    assertThat(
            inBackground(
                () -> inTransaction(() -> stock.fenced(id, () -> stock.addFencedApart(id, 1)))))
        .succeedsWithin(PATIENCE);
    assertThat(amount()).isOne();
  }

  @Test
  void aJobsEntitiesCommitWithItsSuccessAndOnlyThen() throws Exception {
    JobBody failsOnce =
        (_, job, _) -> {
          stock.addUnlocked(id, 1);
          items.flush();
          if (job.attempts() == 1) {
            throw new IllegalStateException("the first attempt fails");
          }
          return "paid";
        };

    assertThat(ledger().run(id, PATIENCE, failsOnce).state()).isEqualTo(Job.State.FAILED);
    assertThat(amount()).isZero();
    assertThat(ledger().run(id, PATIENCE, failsOnce).succeeded()).isTrue();
    assertThat(ledger().run(id, PATIENCE, failsOnce).succeeded()).isTrue();
    assertThat(amount()).isOne();
  }

  @Test
  void aSubmittedJobSharesTheFateOfTheCurrentTransaction() throws Exception {
    Runnable submit =
        () ->
            Shop.bean(SpringTransactions.class)
                .inCurrentTransaction(connection -> {
                  ledger().submit(connection, id, null);
                  return null;
                });

    new TransactionTemplate(manager)
        .executeWithoutResult(transaction -> {
          submit.run();
          transaction.setRollbackOnly();
        });
    assertThat(ledger().find(id)).isEmpty();
    inTransaction(submit);
    assertThat(ledger().find(id)).isPresent();
  }

  private static JobLedger ledger() {
    return JobLedger.builder("pay", Shop.bean(Redlock.class), Shop.bean(SpringTransactions.class))
        .build();
  }

  private static void onFiftyThreads(Runnable task) throws Exception {
    onThreads(50, Executors.callable(task));
  }
}
