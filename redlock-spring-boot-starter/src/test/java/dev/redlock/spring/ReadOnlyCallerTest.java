package dev.redlock.spring;

import static dev.redlock.spring.Fixture.inBackground;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import dev.redlock.jdbc.StaleTokenException;
import dev.redlock.spring.warehouse.Locked;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * A method that is fenced by default joins a read-only transaction. Only some drivers obey that.
 */
class ReadOnlyCallerTest {

  private static <T> T readOnly(Warehouse warehouse, String id, Supplier<T> method) {
    var caller = new TransactionTemplate(warehouse.bean(PlatformTransactionManager.class));
    caller.setReadOnly(true);
    return caller.execute(_ -> warehouse.locked().fenced(id, method));
  }

  private static int sell(Warehouse warehouse, String id) {
    return warehouse.jdbc().update("UPDATE product SET units = units - 1 WHERE id = ?", id);
  }

  private static <T> T apart(Warehouse warehouse, Supplier<T> work) {
    var own = new TransactionTemplate(warehouse.bean(PlatformTransactionManager.class));
    own.setPropagationBehavior(PROPAGATION_REQUIRES_NEW);
    return own.execute(_ -> work.get());
  }

  /** From now on, every holder looks as if it had been paused before its claim. */
  private static void aLaterHolderClaims(Warehouse warehouse, String id) {
    warehouse.locked().fenced(id, () -> null);
    String raise = "UPDATE redlock_fence SET write_token = ? WHERE lock_name = ?";
    assertThat(warehouse.jdbc().update(raise, 1L << 53, ("product:" + id).getBytes(UTF_8))).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void aValidHolderCanReadAndCanWriteInANewTransaction(Warehouse warehouse) {
    String id = warehouse.newProduct(10);
    Supplier<Integer> sell = () -> sell(warehouse, id);

    assertThat(readOnly(warehouse, id, () -> warehouse.find(id).units)).isEqualTo(10);
    readOnly(warehouse, id, () -> apart(warehouse, () -> apart(warehouse, sell)));
    readOnly(warehouse, id, () -> warehouse.locked().apart(id, sell));

    assertThat(warehouse.units(id)).isEqualTo(8);
  }

  @ParameterizedTest
  @EnumSource
  void aStaleHolderCommitsNothing(Warehouse warehouse) {
    String id = warehouse.newProduct(10);
    Supplier<Integer> sell = () -> sell(warehouse, id);
    aLaterHolderClaims(warehouse, id);

    assertThatThrownBy(() -> readOnly(warehouse, id, sell))
        .satisfiesAnyOf(
            failure -> assertThat(failure).hasMessageContaining("cannot be fenced"),
            failure -> assertThat(failure).rootCause().message().containsPattern("(?i)read.only"));
    assertThatThrownBy(() -> readOnly(warehouse, id, () -> apart(warehouse, sell)))
        .isInstanceOf(StaleTokenException.class);

    assertThat(warehouse.units(id)).isEqualTo(10);
    // The failure has left no transaction on the thread.
    assertThat(TransactionSynchronizationManager.getResourceMap()).isEmpty();
  }

  /** H2 ignores the read-only flag, and so do some versions and settings of the other drivers. */
  private static void despiteTheFlag(Warehouse warehouse, Runnable work) {
    var caller = new TransactionTemplate(warehouse.bean(PlatformTransactionManager.class));
    caller.setReadOnly(true);
    caller.executeWithoutResult(_ -> {
      if (warehouse != Warehouse.H2) {
        warehouse.jdbc().execute("SET TRANSACTION READ WRITE");
      }
      work.run();
    });
  }

  @ParameterizedTest
  @EnumSource
  void aWriteIsRefusedEvenIfTheDatabaseAllowsIt(Warehouse warehouse) {
    String id = warehouse.newProduct(10);
    Locked locked = warehouse.locked();
    Runnable hidesTheRefusal =
        () -> assertThatThrownBy(() -> locked.fenced(id, () -> sell(warehouse, id)));
    Runnable commitsDespiteAnException =
        () ->
            assertThatThrownBy(() ->
                locked.lenient(
                    id,
                    () -> {
                      throw new IllegalStateException("sold " + sell(warehouse, id));
                    }));

    assertThatThrownBy(() -> despiteTheFlag(warehouse, hidesTheRefusal))
        .isInstanceOf(InvalidDataAccessApiUsageException.class);
    assertThatThrownBy(() -> despiteTheFlag(warehouse, commitsDespiteAnException))
        .isInstanceOf(InvalidDataAccessApiUsageException.class);
    assertThatThrownBy(
            () -> despiteTheFlag(warehouse, () -> locked.fenced(id, () -> sell(warehouse, id))))
        .hasMessageContaining("cannot be fenced");

    assertThat(warehouse.units(id)).isEqualTo(10);
  }

  @ParameterizedTest
  @EnumSource(names = {"H2", "POSTGRESQL"})
  void aNewTransactionKeepsTheNextHolderOutUntilItHasCommitted(Warehouse warehouse) {
    String id = warehouse.newProduct(10);
    warehouse.locked().fenced(id, () -> null);
    String probe = "SELECT 1 FROM redlock_fence WHERE lock_name = ? FOR UPDATE SKIP LOCKED";
    byte[] name = ("product:" + id).getBytes(UTF_8);
    Runnable rowIsLocked = () -> assertThat(warehouse.jdbc().queryForList(probe, name)).isEmpty();

    readOnly(warehouse, id, () -> apart(warehouse, () -> inBackground(rowIsLocked).join()));

    assertThat(warehouse.jdbc().queryForList(probe, name)).hasSize(1);
  }
}
