package dev.redlock.spring.warehouse;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Looks the product up, sells one under the lock, and then renders a lazy collection. */
@RestController
public class Counter {
  public final AtomicInteger haveRead = new AtomicInteger();

  private final Products products;
  private final Locked locked;

  Counter(Products products, Locked locked) {
    this.products = products;
    this.locked = locked;
  }

  @PostMapping("/{form}/{id}")
  String buy(@PathVariable String form, @PathVariable String id) {
    Product product = products.findById(id).orElseThrow();
    haveRead.incrementAndGet();
    Supplier<String> sell = () -> sell(id);
    String outcome =
        switch (form) {
          case "fenced" -> locked.explicitlyFenced(id, sell);
          case "unfenced" -> locked.unfenced(id, sell);
          case "future" -> locked.inFuture(id, sell).join();
          case "apart" -> locked.apart(id, sell);
          case "reentry" -> locked.withoutTransaction(id, () -> locked.fenced(id, sell));
          default -> locked.withoutTransaction(id, sell);
        };
    return outcome + " " + product.tags;
  }

  private String sell(String id) {
    Product product = products.findById(id).orElseThrow();
    if (product.units == 0) {
      return "sold out";
    }
    product.units--;
    products.save(product);
    return "sold";
  }
}
