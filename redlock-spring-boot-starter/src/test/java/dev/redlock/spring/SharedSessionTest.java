package dev.redlock.spring;

import static dev.redlock.spring.Fixture.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.jdbc.JobBody;
import dev.redlock.jdbc.JobLedger;
import dev.redlock.spring.warehouse.Locked;
import dev.redlock.spring.warehouse.Product;
import dev.redlock.spring.warehouse.Sale;
import dev.redlock.spring.warehouse.Supplier;
import dev.redlock.spring.warehouse.WarehouseApplication.Mapper;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;
import org.hibernate.stat.Statistics;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** One session serves several transactions and locks, as it does under open-in-view. */
class SharedSessionTest {
  private static final Warehouse H2 = Warehouse.H2;

  private final EntityManagerFactory factory = H2.bean(EntityManagerFactory.class);
  private final EntityManager session = factory.createEntityManager();
  private final Statistics statistics = factory.unwrap(SessionFactory.class).getStatistics();
  private final SpringTransactions transactions = H2.bean(SpringTransactions.class);
  private final Locked locked = H2.locked();
  private final String id = H2.newProduct(10);

  @BeforeEach
  void openTheSession() {
    TransactionSynchronizationManager.bindResource(factory, new EntityManagerHolder(session));
  }

  @AfterEach
  void closeTheSession() {
    TransactionSynchronizationManager.unbindResource(factory);
    session.close();
    statistics.setStatisticsEnabled(false);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4})
  void aLoopCanMoveEveryElementOutOfItsCollection(int size) {
    List<String> ids = Stream.generate(() -> H2.newProduct(1)).limit(size).toList();
    ids.forEach(one -> H2.jdbc().update("UPDATE product SET box_id = ? WHERE id = ?", id, one));
    session.clear();
    Product other = H2.find(H2.newProduct(1));

    List<String> moved = new ArrayList<>();
    for (Product content : H2.find(id).contents) {
      locked.fenced(content.id, () -> content.box = other);
      moved.add(content.id);
    }

    assertThat(moved).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(H2.jdbc().queryForList("SELECT id FROM product WHERE box_id = ?", other.id))
        .hasSize(size);
  }

  @Test
  void anIteratorOfEachKindFinishesOnTheOldElements() {
    H2.meanwhile(id, other -> fill(other, "first"));
    Product product = H2.find(id);
    List<Collection<?>> collections =
        List.of(product.sales, product.tags, product.queue, product.prices.keySet());
    List<Iterator<?>> iterators =
        collections.stream().<Iterator<?>>map(Collection::iterator).toList();
    H2.meanwhile(id, other -> fill(other, "second"));

    locked.fenced(id, () -> null);

    iterators.forEach(iterator -> assertThat(iterator).toIterable().hasSize(1));
    assertThat(List.of(product.sales, product.tags, product.queue, product.prices.keySet()))
        .allMatch(collection -> collection.size() == 2);
  }

  private static void fill(Product product, String text) {
    product.sales.add(new Sale(text));
    product.tags.remove("red");
    product.tags.add(text);
    product.queue.add(text);
    product.prices.put(text, 1);
  }

  @Test
  void aClaimByHandMakesEveryCacheFresh() throws Exception {
    Mapper mapper = H2.bean(Mapper.class);
    H2.readCommitted(() -> session.persist(new Supplier(id)));
    session.clear();
    Product product = H2.find(id);
    H2.readCommitted(() -> {
      mapper.units(id);
      H2.meanwhile(id, other -> other.units = 5);
      H2.jdbc().update("UPDATE supplier SET credit = 7 WHERE id = ?", id);
      try (Lease lease = lease()) {
        transactions.claim(lease);
        assertThat(product.units).isEqualTo(5);
        assertThat(mapper.units(id)).isEqualTo(5);
        assertThat(session.find(Supplier.class, id).credit).isEqualTo(7);
      }
    });
    session.clear();
    H2.jdbc().update("UPDATE supplier SET credit = 8 WHERE id = ?", id);
    assertThat(session.find(Supplier.class, id).credit).as("cached again").isNotEqualTo(8);
  }

  @Test
  void aJobSeesWhatWasCommittedAfterItsCallerRead() throws Exception {
    H2.readCommitted(() -> session.persist(new Supplier(id)));
    H2.jdbc().update("UPDATE supplier SET credit = 5 WHERE id = ?", id);
    JobBody body = (_, _, _) -> "" + session.find(Supplier.class, id).credit--;

    H2.bean(JobLedger.class).runOrThrow(id, null, PATIENCE, body);

    assertThat(H2.jdbc().queryForObject("SELECT credit FROM supplier WHERE id = ?", int.class, id))
        .isEqualTo(4);
  }

  @Test
  void aSessionIsReadOnceForOneLease() {
    H2.find(id);
    statistics.setStatisticsEnabled(true);
    statistics.clear();

    locked.fenced(
        id,
        () -> {
          transactions.claim(CurrentLease.get());
          return locked.fenced(id, () -> locked.unfenced(id, () -> null));
        });
    assertThat(statistics.getEntityLoadCount()).isOne();

    locked.fenced(id, () -> null);
    assertThat(statistics.getEntityLoadCount()).isEqualTo(2);
  }

  /** An earlier holder can commit after the lock was taken, until the claim shuts it out. */
  @Test
  void theFirstClaimUnderALeaseReadsAgain() {
    Product product = H2.find(id);
    int seen =
        locked.withoutTransaction(
            id,
            () -> {
              H2.jdbc().update("UPDATE product SET units = 5 WHERE id = ?", id);
              return locked.fenced(id, () -> product.units);
            });
    assertThat(seen).isEqualTo(5);
  }

  @Test
  void reEntrySeesWhatALockedCallWroteInAnotherSession() {
    locked.fenced(
        id,
        () -> {
          H2.find(id);
          locked.apart(id, () -> H2.find(id).units--);
          return locked.fenced(id, () -> H2.find(id).units--);
        });
    assertThat(H2.units(id)).isEqualTo(8);
  }

  @Test
  void reEntryDoesNotServeWhatTheSecondLevelCacheGaveBetweenTwoCalls() {
    H2.readCommitted(() -> session.persist(new Supplier(id)));
    session.clear();
    H2.jdbc().update("UPDATE supplier SET credit = 7 WHERE id = ?", id);
    H2.readCommitted(() -> {
      locked.fenced(id, () -> null);
      Supplier supplier = session.find(Supplier.class, id);
      assertThat(supplier.credit).as("cached").isZero();
      assertThat(locked.fenced(id, () -> supplier.credit)).isEqualTo(7);
    });
  }

  private Lease lease() {
    try {
      return H2.bean(Redlock.class).lock("product:" + id).acquire(PATIENCE);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
