package dev.redlock.spring;

import static dev.redlock.spring.Fixture.PATIENCE;
import static dev.redlock.spring.Fixture.RIVAL;
import static dev.redlock.spring.Fixture.await;
import static dev.redlock.spring.Fixture.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.jdbc.StaleTokenException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/** What becomes of a transaction whose lease is lost. */
class LossInTransactionTest extends StockFixture {
  @Test
  void theMethodsTransactionDoesNotCommitAfterALoss() {
    assertRolledBack(() -> stock.add(id, 1, () -> lose(CurrentLease.get())));
  }

  @Test
  void aTransactionBelowTheMethodDoesNotCommitAfterALoss() {
    assertRolledBack(() ->
        stock.locked(
            id,
            () -> {
              lose(CurrentLease.get());
              stock.addUnlocked(id, 1);
            }));
  }

  @Test
  void theCallersTransactionDoesNotCommitAfterALossThatFollowsTheCall() {
    AtomicReference<Lease> lease = new AtomicReference<>();
    assertRolledBack(() ->
        inTransaction(() -> {
          stock.add(id, 1, () -> lease.set(CurrentLease.get()));
          lose(lease.get());
        }));
  }

  @Test
  void aFencedHolderThatIsPausedBeforeItsClaimIsRefused() {
    Pause pause = new Pause(When.BEFORE_BEGIN);
    CompletableFuture<Void> paused = pause.start(() -> stock.addFenced(id, 1, () -> {}));

    stock.addFenced(id, 10, () -> {});
    pause.end();

    assertThatThrownBy(paused::join).hasCauseInstanceOf(StaleTokenException.class);
    assertThat(amount()).isEqualTo(10);
  }

  @Test
  void aFencedHolderThatIsPausedAtItsCommitLosesNoUpdate() {
    Pause pause = new Pause(When.AFTER_THE_LAST_CHECK);
    CompletableFuture<Void> paused = pause.start(() -> stock.addFenced(id, 1, () -> {}));

    CompletableFuture<Void> successor = inBackground(() -> stock.addFenced(id, 10, () -> {}));
    await().until(() -> waitingInDatabase() == 1);
    pause.end();

    assertThatThrownBy(paused::join).hasCauseInstanceOf(LeaseLostException.class);
    assertThat(successor).succeedsWithin(PATIENCE);
    assertThat(amount()).isEqualTo(11);
  }

  @Test
  void withoutTheFenceThatPauseLosesAnUpdate() {
    Pause pause = new Pause(When.AFTER_THE_LAST_CHECK);
    CompletableFuture<Void> paused = pause.start(() -> stock.add(id, 1, () -> {}));

    stock.add(id, 10, () -> {});
    pause.end();

    assertThatThrownBy(paused::join).hasCauseInstanceOf(LeaseLostException.class);
    assertThat(amount()).isOne();
  }

  private static int waitingInDatabase() {
    return Shop.bean(JdbcTemplate.class)
        .queryForObject("SELECT count(*) FROM pg_locks WHERE NOT granted", Integer.class);
  }

  private void assertRolledBack(Runnable work) {
    assertThatThrownBy(work::run).isInstanceOf(LeaseLostException.class);
    Thread.interrupted();
    assertThat(amount()).isZero();
  }

  /** Like code that swallows the interrupt of a loss. */
  private void lose(Lease lease) {
    RIVAL.revoke(name);
    within(lease.whenLost().toCompletableFuture());
    Thread.interrupted();
  }

  /** Deaf to interrupts, but not endless where the product is wrong. */
  private static <T> T within(CompletableFuture<T> future) {
    return future.copy().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
  }

  private enum When {
    BEFORE_BEGIN,
    /** JPA has not yet written. */
    AFTER_THE_LAST_CHECK
  }

  /** Stops one holder inside the transaction manager, and takes its lease away meanwhile. */
  private final class Pause implements TransactionExecutionListener {
    private final When when;
    private final CompletableFuture<Lease> reached = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    Pause(When when) {
      this.when = when;
    }

    CompletableFuture<Void> start(Runnable holder) {
      manager.addListener(this);
      CompletableFuture<Void> result = inBackground(holder);
      lose(within(reached));
      return result;
    }

    void end() {
      ended.complete(null);
    }

    @Override
    public void beforeBegin(TransactionExecution transaction) {
      pauseAt(When.BEFORE_BEGIN);
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
      pauseAt(When.AFTER_THE_LAST_CHECK);
    }

    private void pauseAt(When now) {
      if (now == when && !reached.isDone()) {
        reached.complete(CurrentLease.get());
        ended.join();
        Thread.interrupted();
      }
    }
  }
}
