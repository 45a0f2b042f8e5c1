package dev.redlock.spring.warehouse;

import jakarta.persistence.AttributeConverter;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.PostLoad;
import jakarta.persistence.Transient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Stock with no version column, so that only the lock protects it, and each kind of property. */
@Entity
public class Product {
  @Id public String id;
  public int units;
  public String note;
  @Embedded public Place place = new Place();
  @Transient public boolean soldOut;

  @Convert(converter = LabelConverter.class)
  public Label label = new Label("plain");

  @ManyToOne(fetch = FetchType.LAZY)
  public Supplier supplier;

  @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
  @JoinColumn(name = "product_id", nullable = false)
  public List<Sale> sales = new ArrayList<>();

  @ManyToOne(fetch = FetchType.LAZY)
  public Product box;

  @OneToMany(mappedBy = "box")
  public List<Product> contents = new ArrayList<>();

  @ElementCollection public Set<String> tags = new HashSet<>();
  @ElementCollection @OrderColumn public List<String> queue = new ArrayList<>();
  @ElementCollection public Map<String, Integer> prices = new HashMap<>();

  protected Product() {}

  public Product(String id, int units) {
    this.id = id;
    this.units = units;
  }

  @PostLoad
  void derive() {
    soldOut = units == 0;
  }

  @Embeddable
  public static class Place {
    public int aisle;
  }

  /** Mutable, and without {@code equals}. */
  public static class Label {
    public String text;

    Label(String text) {
      this.text = text;
    }
  }

  public static class LabelConverter implements AttributeConverter<Label, String> {
    @Override
    public String convertToDatabaseColumn(Label label) {
      return label.text;
    }

    @Override
    public Label convertToEntityAttribute(String text) {
      return new Label(text);
    }
  }
}
