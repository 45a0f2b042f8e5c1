package dev.redlock.spring.warehouse;

import jakarta.persistence.Cacheable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Version;

/** Has a version, and is kept in the second-level cache. */
@Entity
@Cacheable
public class Supplier {
  @Id String id;
  @Version int version;
  public int credit;
  public String note;

  protected Supplier() {}

  public Supplier(String id) {
    this.id = id;
  }

  public String id() {
    return id;
  }
}
