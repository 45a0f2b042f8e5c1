package dev.redlock.compatibility;

import dev.redlock.spring.WithLock;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.transaction.annotation.Transactional;

/** Outside the starter's package, where Boot would find the entities of all the other tests. */
@EnableAutoConfiguration
public class ShelfApplication {

  @WithLock(name = "stock", key = "#sku", fenced = true)
  @Transactional
  public <T> T sell(String sku, Supplier<T> work) {
    return work.get();
  }

  @Entity(name = "Shelf")
  public static class Shelf {
    @Id int id;
    public int units;
    @ElementCollection public List<String> tags = new ArrayList<>(List.of("old"));
  }
}
