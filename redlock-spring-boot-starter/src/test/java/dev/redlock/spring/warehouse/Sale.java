package dev.redlock.spring.warehouse;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;

@Entity
public class Sale {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  Long id;

  String buyer;

  protected Sale() {}

  public Sale(String buyer) {
    this.buyer = buyer;
  }

  public String buyer() {
    return buyer;
  }
}
