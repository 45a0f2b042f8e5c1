package dev.redlock.spring.warehouse;

import dev.redlock.spring.WithLock;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.transaction.annotation.Transactional;

public interface Products extends JpaRepository<Product, String> {

  @WithLock(name = "product", key = "#id")
  @Transactional
  default void restock(String id) {
    findById(id).orElseThrow().units++;
  }
}
