package dev.redlock.spring.shop;

import dev.redlock.spring.WithLock;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Read, modify and write through JPA, under each mix of annotations. */
public class Stock {
  private final Items items;

  Stock(Items items) {
    this.items = items;
  }

  @Transactional
  public void addUnlocked(String id, int amount) {
    items.findById(id).orElseThrow().amount += amount;
  }

  @WithLock(name = "item", key = "#id", fenced = false)
  @Transactional
  public void add(String id, int amount, Runnable afterwards) {
    addUnlocked(id, amount);
    afterwards.run();
  }

  @WithLock(name = "item", key = "#id", fenced = true)
  @Transactional
  public void addFenced(String id, int amount, Runnable afterwards) {
    add(id, amount, afterwards);
  }

  @WithLock(name = "item", key = "#id", fenced = true)
  @Transactional(propagation = Propagation.REQUIRES_NEW)
  public void addFencedApart(String id, int amount) {
    addUnlocked(id, amount);
  }

  @WithLock(name = "item", key = "#id")
  public CompletableFuture<Void> addInFuture(String id, int amount) {
    addUnlocked(id, amount);
    return CompletableFuture.completedFuture(null);
  }

  @WithLock(name = "item", key = "#id")
  public <T> CompletableFuture<T> later(String id, Supplier<CompletableFuture<T>> body) {
    return body.get();
  }

  @WithLock(name = "item", key = "#id", waitTime = "50ms")
  public void impatient(String id) {}

  @WithLock(name = "item", key = "#id", onBusy = WithLock.OnBusy.SKIP)
  public CompletableFuture<String> optional(String id) {
    return CompletableFuture.completedFuture("ran");
  }

  @WithLock(name = "item", key = "#id")
  public void locked(String id, Runnable body) {
    body.run();
  }

  @WithLock(name = "item", key = "#id", fenced = true)
  public void fenced(String id, Runnable body) {
    body.run();
  }
}
