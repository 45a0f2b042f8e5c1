package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.spring.warehouse.Locked;
import dev.redlock.spring.warehouse.Product;
import dev.redlock.spring.warehouse.Products;
import dev.redlock.spring.warehouse.Sale;
import dev.redlock.spring.warehouse.Supplier;
import dev.redlock.spring.warehouse.WarehouseApplication.Mapper;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.hibernate.SessionFactory;
import org.hibernate.stat.Statistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A caller reads, another holder commits, and then the caller takes the lock. */
class FreshReadsTest {
  private static final Warehouse H2 = Warehouse.H2;

  private interface Form extends BiFunction<String, java.util.function.Supplier<Object>, Object> {}

  private static List<Form> formsThatJoinATransaction(Locked locked) {
    return List.of(locked::fenced, locked::unfenced, locked::withoutTransaction, locked::readOnly);
  }

  private static EntityManager entities(Warehouse warehouse) {
    return SharedEntityManagerCreator.createSharedEntityManager(
        warehouse.bean(EntityManagerFactory.class));
  }

  @ParameterizedTest
  @EnumSource
  void theCallersEntityIsUpdatedInPlaceAndKeepsItsUnflushedChanges(Warehouse warehouse) {
    for (Form form : formsThatJoinATransaction(warehouse.locked())) {
      String id = warehouse.newProduct(10);
      warehouse.readCommitted(() -> {
        Product product = warehouse.find(id);
        product.note = "before";
        product.sales.add(new Sale("unflushed"));
        warehouse.meanwhile(id, other -> other.units = 5);

        assertThat(form.apply(id, () -> warehouse.find(id).units--)).isEqualTo(5);

        assertThat(warehouse.find(id)).isSameAs(product);
        assertThat(product.tags).containsExactly("red");
        product.place.aisle = 7;
      });
      warehouse.readCommitted(() -> {
        Product stored = warehouse.find(id);
        assertThat(stored.units).isEqualTo(4);
        assertThat(stored.note).isEqualTo("before");
        assertThat(stored.place.aisle).isEqualTo(7);
        assertThat(stored.sales).extracting(Sale::buyer).containsExactly("unflushed");
      });
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyKindOfPropertyIsFreshAndIsNotWrittenBack(Warehouse warehouse) {
    String id = warehouse.newProduct(1);
    warehouse.meanwhile(id, product -> product.sales.add(new Sale("cancelled")));
    warehouse.readCommitted(() -> {
      Product product = warehouse.find(id);
      List<Sale> sales = product.sales;
      assertThat(sales).hasSize(1);
      assertThat(product.tags).hasSize(1);
      assertThat(product.queue).isEmpty();
      assertThat(product.prices).isEmpty();

      for (String round : List.of("first", "second")) {
        warehouse.meanwhile(
            id,
            other -> {
              other.units = 0;
              other.place.aisle = round.length();
              other.label.text = round;
              other.supplier = entities(warehouse).merge(new Supplier(id + round));
              other.sales.clear();
              other.sales.add(new Sale(round));
              other.tags.add(round);
              other.queue.add(0, round);
              other.prices.put("EUR", round.length());
            });
        // The transaction keeps a lock to its end, so each round takes another one.
        warehouse.locked().fenced(id + round, () -> null);

        assertThat(product.soldOut).isTrue();
        assertThat(product.place.aisle).isEqualTo(round.length());
        assertThat(product.label.text).isEqualTo(round);
        assertThat(product.supplier.id()).isEqualTo(id + round);
        assertThat(entities(warehouse).contains(product.supplier)).isTrue();
        assertThat(sales).isSameAs(product.sales).extracting(Sale::buyer).containsOnly(round);
        assertThat(product.tags).contains("red", round);
        assertThat(product.queue).startsWith(round);
        assertThat(product.prices).isEqualTo(Map.of("EUR", round.length()));
      }
      Statistics writes =
          warehouse.bean(EntityManagerFactory.class).unwrap(SessionFactory.class).getStatistics();
      writes.setStatisticsEnabled(true);
      writes.clear();
      entities(warehouse).flush();
      assertThat(writes.getFlushCount()).isOne();
      assertThat(writes.getCollectionUpdateCount() + writes.getCollectionRecreateCount()).isZero();
      assertThat(writes.getEntityInsertCount() + writes.getEntityDeleteCount()).isZero();
      writes.setStatisticsEnabled(false);

      sales.add(new Sale("own"));
      product.queue.add("own");
    });
    warehouse.readCommitted(() -> {
      assertThat(warehouse.find(id).sales)
          .extracting(Sale::buyer)
          .containsExactlyInAnyOrder("second", "own");
      assertThat(warehouse.find(id).queue).containsExactly("second", "first", "own");
    });
  }

  @Test
  void aChangeFromBeforeTheLockThatCollidesWithAnothersFailsTheCall() {
    List<Consumer<Product>> changes =
        List.of(
            product -> product.units--,
            product -> product.place.aisle++,
            product -> product.label.text += "!",
            product -> product.sales.add(new Sale("one")));
    for (Consumer<Product> change : changes) {
      String id = H2.newProduct(10);
      assertThatThrownBy(() ->
              H2.readCommitted(() -> {
                Product product = H2.find(id);
                assertThat(product.sales).isEmpty();
                change.accept(product);
                H2.meanwhile(id, change);
                H2.locked().fenced(id, () -> product.units = -1);
              }))
          .isInstanceOf(OptimisticLockingFailureException.class)
          .hasMessageContainingAll("Locked.fenced", "Product", id, "unflushed");
      assertThat(H2.units(id)).isPositive();
    }
  }

  @Test
  void aValueWithoutEqualsAndANewEntityAreNoConflict() {
    String id = H2.newProduct(10);
    H2.readCommitted(() -> {
      Product product = H2.find(id);
      assertThat(product.sales).isEmpty();
      product.sales.add(new Sale("inserted"));
      entities(H2).flush();
      product.sales.add(new Sale("pending"));
      product.label.text = "mine";
      entities(H2).persist(new Supplier(id));
      H2.locked().fenced(id, () -> product.units--);
    });
    H2.readCommitted(() -> {
      assertThat(H2.find(id).label.text).isEqualTo("mine");
      assertThat(H2.find(id).sales).hasSize(2);
      assertThat(entities(H2).find(Supplier.class, id)).isNotNull();
    });
  }

  @Test
  void aDeletedRowIsNotFound() {
    String id = H2.newProduct(10);
    Products products = H2.bean(Products.class);
    H2.readCommitted(() -> {
      assertThat(H2.find(id).tags).hasSize(1);
      H2.meanwhile(id, products::delete);
      assertThat(H2.locked().fenced(id, () -> products.findById(id))).isEmpty();
    });
  }

  @Test
  void aVersionMovesOnUnlessTheCallerHasChangedTheEntity() {
    String id = H2.newProduct(10);
    EntityManager entities = entities(H2);
    Runnable otherHolder = () -> H2.meanwhile(id, _ -> entities.find(Supplier.class, id).credit++);
    H2.readCommitted(() -> entities.persist(new Supplier(id)));
    H2.readCommitted(() -> {
      Supplier supplier = entities.find(Supplier.class, id);
      otherHolder.run();
      H2.locked().fenced(id, () -> supplier.credit++);
    });
    assertThatThrownBy(() ->
            H2.readCommitted(() -> {
              entities.find(Supplier.class, id).note = "based on an old version";
              otherHolder.run();
              H2.locked().fenced(id, () -> null);
            }))
        .hasMessageContaining("unflushed");
    assertThat(entities.find(Supplier.class, id).credit).isEqualTo(3);
  }

  @Test
  void theSecondLevelCacheIsBypassedUnderTheLockOnly() {
    String id = H2.newProduct(10);
    EntityManager entities = entities(H2);
    H2.readCommitted(() -> entities.persist(new Supplier(id)));
    java.util.function.Supplier<Object> credit = () -> entities.find(Supplier.class, id).credit;
    Runnable otherInstance =
        () -> H2.jdbc().update("UPDATE supplier SET credit = credit + 1 WHERE id = ?", id);

    int stored = 0;
    for (Form form : formsThatJoinATransaction(H2.locked())) {
      assertThat(credit.get()).isNotNull();
      otherInstance.run();
      stored++;
      assertThat(credit.get()).as("cached").isNotEqualTo(stored);
      assertThat(form.apply(id, credit)).isEqualTo(stored);
    }
    H2.readCommitted(() -> {
      Object latest = H2.locked().fenced(id, credit);
      entities.clear();
      assertThat(credit.get()).as("cached again").isNotEqualTo(latest);
    });
  }

  @Test
  void asynchronousMethodsBypassTheSecondLevelCacheOnEveryThread() {
    String id = H2.newProduct(10);
    Locked locked = H2.locked();
    EntityManager entities = entities(H2);
    H2.readCommitted(() -> entities.persist(new Supplier(id)));
    java.util.function.Supplier<Integer> credit = () -> entities.find(Supplier.class, id).credit;
    // The reply of a remote call arrives on a thread that knows nothing of the lock.
    Mono<Integer> afterARemoteCall =
        Mono.fromFuture(
                () -> new CompletableFuture<>().completeOnTimeout("", 10, TimeUnit.MILLISECONDS))
            .then(Mono.fromSupplier(credit).subscribeOn(Schedulers.boundedElastic()));
    List<java.util.function.Supplier<Integer>> forms =
        List.of(
            () -> locked.mono(id, Mono.fromSupplier(credit)).block(),
            () -> locked.mono(id, afterARemoteCall).block(),
            () -> locked.flux(id, afterARemoteCall).blockLast(),
            () -> locked.stage(id, afterARemoteCall).join());

    int stored = 0;
    for (var form : forms) {
      H2.jdbc().update("UPDATE supplier SET credit = ? WHERE id = ?", ++stored, id);
      assertThat(credit.get()).as("cached").isNotEqualTo(stored);
      assertThat(locked.monoNotAboutTheDatabase(id, afterARemoteCall).block()).isNotEqualTo(stored);
      assertThat(form.get()).isEqualTo(stored);
    }
  }

  @ParameterizedTest
  @EnumSource
  void myBatisDoesNotAnswerFromItsSessionCache(Warehouse warehouse) {
    Mapper mapper = warehouse.bean(Mapper.class);
    for (Form form : formsThatJoinATransaction(warehouse.locked())) {
      String id = warehouse.newProduct(10);
      warehouse.readCommitted(() -> {
        mapper.units(id);
        warehouse.meanwhile(id, other -> other.units = 5);
        assertThat(mapper.units(id)).as("cached").isEqualTo(10);
        assertThat(form.apply(id, () -> mapper.units(id))).isEqualTo(5);
      });
    }
  }
}
