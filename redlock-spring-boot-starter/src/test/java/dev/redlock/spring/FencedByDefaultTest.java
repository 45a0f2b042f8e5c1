package dev.redlock.spring;

import static dev.redlock.spring.Fixture.PATIENCE;
import static dev.redlock.spring.Fixture.RIVAL;
import static dev.redlock.spring.Fixture.await;
import static dev.redlock.spring.Fixture.inBackground;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LockTimeoutException;
import dev.redlock.spring.warehouse.Products;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;

class FencedByDefaultTest {

  /** A holder that stands still just before its commit, after the last check of its lease. */
  private static final class FrozenHolder implements TransactionExecutionListener {
    private final CompletableFuture<Lease> frozen = new CompletableFuture<>();
    private final CompletableFuture<Void> thawed = new CompletableFuture<>();
    private final CompletableFuture<Void> call;

    FrozenHolder(Warehouse warehouse, String id) throws Exception {
      var manager = warehouse.bean(AbstractPlatformTransactionManager.class);
      manager.addListener(this);
      call = inBackground(() -> warehouse.locked().fenced(id, () -> warehouse.find(id).units--));
      Lease lease = frozen.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
      RIVAL.revoke("product:" + id);
      await().until(() -> !lease.isValid() && !Fixture.isHeld("product:" + id));
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
      if (!frozen.isDone() && frozen.complete(CurrentLease.get())) {
        thawed.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
        Thread.interrupted();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aPauseBeforeTheCommitLosesNoUpdateAndSuccessorsGiveUpInTime(Warehouse warehouse)
      throws Exception {
    String id = warehouse.newProduct(10);
    FrozenHolder holder = new FrozenHolder(warehouse, id);

    long start = System.nanoTime();
    assertThatThrownBy(() -> warehouse.locked().impatient(id))
        .isInstanceOf(LockTimeoutException.class)
        .hasMessageContainingAll("earlier holder", "transaction", id);
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(8));

    CompletableFuture<Void> patient =
        inBackground(() -> warehouse.locked().fenced(id, () -> warehouse.find(id).units--));
    await().until(() -> Fixture.isHeld("product:" + id) || patient.isDone());
    holder.thawed.complete(null);

    assertThatThrownBy(holder.call::join).hasCauseInstanceOf(LeaseLostException.class);
    assertThat(patient).succeedsWithin(PATIENCE);
    assertThat(warehouse.units(id)).isEqualTo(8);
  }

  @ParameterizedTest
  @EnumSource
  void fencedPermitsRunSideBySide(Warehouse warehouse) {
    String id = warehouse.newProduct(0);
    var locked = warehouse.locked();
    locked.withPermit(
        id,
        () ->
            assertThat(inBackground(() -> locked.withPermit(id, () -> null)))
                .succeedsWithin(PATIENCE));
  }

  @Test
  void aRepositorysTransactionalMethodIsFenced() {
    Warehouse warehouse = Warehouse.H2;
    String id = warehouse.newProduct(0);

    warehouse.bean(Products.class).restock(id);

    assertThat(warehouse.units(id)).isOne();
    Object name = ("product:" + id).getBytes(UTF_8);
    assertThat(
            warehouse.jdbc().queryForList("SELECT * FROM redlock_fence WHERE lock_name = ?", name))
        .hasSize(1);
  }
}
