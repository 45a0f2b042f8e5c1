package dev.redlock.spring;

import static dev.redlock.spring.Fixture.await;
import static dev.redlock.spring.Fixture.isHeld;

import dev.redlock.spring.shop.Item;
import dev.redlock.spring.shop.Items;
import dev.redlock.spring.shop.Stock;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionTemplate;

/** A new item in the shop for each test. */
abstract class StockFixture {
  final Stock stock = Shop.bean(Stock.class);
  final Items items = Shop.bean(Items.class);
  final JpaTransactionManager manager = Shop.bean(JpaTransactionManager.class);
  private final List<TransactionExecutionListener> listeners =
      List.copyOf(manager.getTransactionExecutionListeners());
  final String id = UUID.randomUUID().toString();
  final String name = "item:" + id;

  StockFixture() {
    items.save(new Item(id));
  }

  @AfterEach
  void nothingStaysHeld() {
    manager.setTransactionExecutionListeners(new ArrayList<>(listeners));
    await().until(() -> !isHeld(name));
  }

  int amount() {
    return items.findById(id).orElseThrow().amount();
  }

  void inTransaction(Runnable work) {
    new TransactionTemplate(manager).executeWithoutResult(_ -> work.run());
  }
}
