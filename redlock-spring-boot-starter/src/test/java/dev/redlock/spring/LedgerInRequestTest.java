package dev.redlock.spring;

import static dev.redlock.spring.Fixture.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.redlock.Redlock;
import dev.redlock.jdbc.Job;
import dev.redlock.jdbc.JobBody;
import dev.redlock.jdbc.JobLedger;
import dev.redlock.spring.warehouse.Product;
import dev.redlock.spring.warehouse.Products;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A controller has loaded a product and then uses the ledger. The product's label has no {@code
 * equals}, so every flush would write the whole product back.
 */
class LedgerInRequestTest {
  private static final Warehouse H2 = Warehouse.H2;

  private static JobLedger newLedger(Warehouse warehouse) {
    return JobLedger.builder(
            UUID.randomUUID().toString(),
            warehouse.bean(Redlock.class),
            warehouse.bean(SpringTransactions.class))
        .build();
  }

  @ParameterizedTest
  @EnumSource
  void aJobStartsFromWhatAnotherHolderCommitted(Warehouse warehouse) throws Exception {
    JobLedger ledger = newLedger(warehouse);
    String id = warehouse.newProduct(100);
    JobBody sell = (_, _, _) -> "" + warehouse.find(id).units--;
    JobBody fail =
        (_, _, _) -> {
          throw new IllegalStateException("expected");
        };
    List<Callable<?>> calls =
        List.of(
            () -> ledger.runOrThrow("first", null, PATIENCE, sell),
            () -> ledger.runOrThrow("first", null, PATIENCE, sell),
            () -> ledger.tryRun("second", null, sell),
            () -> ledger.run("third", PATIENCE, fail),
            () -> ledger.find("third"),
            () -> ledger.failed(1),
            () -> ledger.countOpen(Job.State.FAILED),
            () -> ledger.reopen("third"),
            () -> ledger.recover(sell));

    for (Callable<?> call : calls) {
      warehouse.inRequest(() -> {
        warehouse.find(id);
        warehouse.meanwhile(id, other -> other.units -= 10);
        return call.call();
      });
    }

    assertThat(warehouse.units(id)).isEqualTo(100 - 10 * calls.size() - 3);
  }

  @Test
  void aJobsCommitWritesOnlyTheEntitiesThatWereChanged() throws Exception {
    String sold = H2.newProduct(10);
    String unrelated = H2.newProduct(10);
    String labelled = H2.newProduct(10);
    H2.inRequest(() -> {
      Product product = H2.find(sold);
      H2.find(unrelated);
      Product changed = H2.find(labelled);
      JobBody body =
          (_, _, _) -> {
            H2.jdbc().update("UPDATE product SET units = 9 WHERE id = ?", sold);
            H2.meanwhile(unrelated, other -> other.units = 5);
            // A query flushes too.
            H2.bean(Products.class).count();
            changed.label.text = "in the job";
            return null;
          };
      newLedger(H2).runOrThrow(sold, null, PATIENCE, body);

      assertThat(H2.units(sold)).isEqualTo(9);
      assertThat(H2.units(unrelated)).isEqualTo(5);
      assertThat(label(labelled)).isEqualTo("in the job");
      return H2.locked().fenced(sold, () -> product.label.text = "after the job");
    });
    assertThat(label(sold)).isEqualTo("after the job");
  }

  @Test
  void bookkeepingNeitherWritesNorDropsUnflushedChangesAndNeedsNoSecondConnection()
      throws Exception {
    String id = H2.newProduct(10);
    var pool = H2.bean(HikariDataSource.class).getHikariPoolMXBean();
    SpringTransactions transactions = H2.bean(SpringTransactions.class);
    H2.inRequest(() -> {
      Product product = H2.find(id);
      product.label.text = "unflushed";

      int inUse = transactions.inBookkeepingTransaction(_ -> pool.getActiveConnections());
      assertThat(inUse).isOne();
      assertThatThrownBy(() ->
              transactions.inBookkeepingTransaction(
                  connection -> connection.prepareStatement("no SQL").execute()))
          .hasMessageContaining("Syntax error");

      assertThat(label(id)).isEqualTo("plain");
      assertThat(product.tags).containsExactly("red");
      return H2.locked().fenced(id, () -> null);
    });
    assertThat(label(id)).isEqualTo("unflushed");
  }

  private static String label(String id) {
    return H2.jdbc().queryForObject("SELECT label FROM product WHERE id = ?", String.class, id);
  }
}
