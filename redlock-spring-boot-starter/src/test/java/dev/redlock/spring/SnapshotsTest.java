package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_DEFAULT;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;

import dev.redlock.spring.warehouse.Locked;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.transaction.IllegalTransactionStateException;

/** A caller's transaction may have a snapshot that is older than the lock. */
class SnapshotsTest {
  private interface Form extends BiFunction<String, Supplier<Object>, Object> {}

  @ParameterizedTest
  @EnumSource
  void aSnapshotFromBeforeTheLockIsRefused(Warehouse warehouse) {
    Locked locked = warehouse.locked();
    Form afterACallApart = (id, work) -> locked.unfenced(locked.apart(id, () -> id), work);
    int isolation = warehouse == Warehouse.MARIADB ? ISOLATION_DEFAULT : ISOLATION_REPEATABLE_READ;
    for (Form form :
        List.<Form>of(locked::fenced, locked::unfenced, locked::readOnly, afterACallApart)) {
      String id = warehouse.newProduct(10);
      warehouse.meanwhile(id, other -> other.units--);
      assertThatThrownBy(() ->
              warehouse.inTransaction(
                  isolation,
                  () -> {
                    warehouse.units(id);
                    warehouse.meanwhile(id, other -> other.units--);
                    var _ = form.apply(id, () -> warehouse.units(id));
                  }))
          .isInstanceOfAny(
              ConcurrencyFailureException.class, IllegalTransactionStateException.class);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aSnapshotThatCannotBeOldIsAccepted(Warehouse warehouse) {
    Locked locked = warehouse.locked();
    String id = warehouse.newProduct(10);
    Supplier<Integer> read = () -> warehouse.units(id);
    Consumer<Supplier<Integer>> succeeds =
        call ->
            warehouse.inTransaction(
                ISOLATION_REPEATABLE_READ, () -> assertThat(call.get()).isEqualTo(10));

    // Nothing was read before the lock, and re-entry is no new lock.
    succeeds.accept(() -> {
      int first = locked.unfenced(id, read);
      return Math.min(first, locked.unfenced(id, read));
    });
    succeeds.accept(
        () -> locked.inFuture(id, () -> Math.min(read.get(), locked.unfenced(id, read))).join());
    // The fence shows that nobody has written since the snapshot.
    succeeds.accept(() -> Math.min(read.get(), locked.fenced(id, read)));
    succeeds.accept(() -> Math.min(read.get(), locked.apart(id, read)));
    succeeds.accept(() -> Math.min(read.get(), locked.notAboutTheDatabase(id, read)));
  }
}
