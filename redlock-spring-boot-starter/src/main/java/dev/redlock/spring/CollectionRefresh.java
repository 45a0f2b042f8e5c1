package dev.redlock.spring;

import dev.redlock.internal.Text;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.collection.spi.PersistentIdentifierBag;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Brings one loaded collection up to date. It keeps Hibernate's wrapper, so that a reference which
 * the caller has kept is still the one that Hibernate tracks.
 */
@SuppressWarnings(
    "removal") // Hibernate 6.6 to 7.4 all have these types, and no other way to merge.
final class CollectionRefresh {
  /** The fields in which Hibernate's wrappers keep their elements. A bag has two in Hibernate 7. */
  private static final List<String> BACKING_FIELDS =
      List.of("bag", "collection", "list", "map", "set");

  private final SessionImplementor session;
  private final PersistentCollection<?> collection;
  private final CollectionEntry entry;
  private final CollectionPersister persister;
  private final Object latestOwner;

  CollectionRefresh(
      SessionImplementor session,
      PersistentCollection<?> collection,
      CollectionEntry entry,
      Object latestOwner) {
    this.session = session;
    this.collection = collection;
    this.entry = entry;
    this.persister = entry.getLoadedPersister();
    this.latestOwner = latestOwner;
  }

  void compare(SessionImplementor database, List<Runnable> updates) {
    Object rows =
        persister
            .getCollectionType()
            .getCollection(entry.getLoadedKey(), database, latestOwner, true);
    Map<Element, Integer> latest = count(rows);
    Map<Element, Integer> current = count(collection.getValue());
    Object snapshot = collection.getStoredSnapshot();
    Map<Element, Integer> loaded = snapshot == null ? current : count(snapshot);

    // The caller's own new element can be in the database before the collection is flushed.
    boolean changedByOthers =
        Stream.concat(latest.keySet().stream(), loaded.keySet().stream())
            .anyMatch(element ->
                !Objects.equals(latest.get(element), loaded.get(element))
                    && !Objects.equals(latest.get(element), current.get(element)));
    if (!changedByOthers) {
      return;
    }
    // An array cannot grow, and a bag with row ids cannot be given the ids of new rows.
    if (!current.equals(loaded)
        || persister.isArray()
        || collection instanceof PersistentIdentifierBag<?>) {
      throw new SessionRefresh.Conflict(
          persister.getRole() + " of id " + Text.printable("" + entry.getLoadedKey()));
    }
    updates.add(() -> update(rows));
  }

  @SuppressWarnings("unchecked")
  private void update(Object rows) {
    replaceBackingCollection();
    Type elements = persister.getElementType();
    if (rows instanceof Map<?, ?> latest) {
      Map<Object, Object> map = (Map<Object, Object>) collection;
      map.clear();
      latest.forEach(
          (key, value) -> map.put(own(persister.getIndexType(), key), own(elements, value)));
    } else {
      Collection<Object> values = (Collection<Object>) collection;
      values.clear();
      ((Collection<?>) rows).forEach(value -> values.add(own(elements, value)));
    }
    // Takes a new snapshot, so that the flush finds nothing to write.
    entry.postInitialize(collection, session);
    collection.clearDirty();
  }

  /**
   * Lets a loop of the caller finish on the old elements. Hibernate's own methods for this accept
   * only a wrapper that has not been loaded yet.
   */
  private void replaceBackingCollection() {
    Object empty = persister.getCollectionSemantics().instantiateRaw(0, persister);
    ReflectionUtils.doWithFields(
        collection.getClass(),
        field -> {
          ReflectionUtils.makeAccessible(field);
          field.set(collection, empty);
        },
        field -> BACKING_FIELDS.contains(field.getName()) && field.getType().isInstance(empty));
  }

  /** The same value, with references to the entities of the caller's session. */
  private Object own(Type type, @Nullable Object value) {
    return type.replace(value, null, session, collection.getOwner(), new IdentityHashMap<>());
  }

  /** How often each element occurs in a collection, an array or Hibernate's snapshot of one. */
  private Map<Element, Integer> count(Object contents) {
    Map<Element, Integer> counts = new HashMap<>();
    boolean indexed = persister.hasIndex();
    if (contents instanceof Map<?, ?> map) {
      map.forEach(
          (key, value) -> counts.merge(new Element(indexed ? key : null, value), 1, Integer::sum));
      return counts;
    }
    int position = 0;
    for (Object value :
        contents instanceof Collection<?> values
            ? values
            : Arrays.asList(ObjectUtils.toObjectArray(contents))) {
      counts.merge(new Element(indexed ? position++ : null, value), 1, Integer::sum);
    }
    return counts;
  }

  /** Compares as the database would, whatever the entity's own {@code equals} does. */
  private final class Element {
    private final @Nullable Object index;
    private final @Nullable Object value;

    Element(@Nullable Object index, @Nullable Object value) {
      this.index = index;
      this.value = value;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Element element
          && (index == null
              || EntityRefresh.same(persister.getIndexType(), index, element.index, session))
          && EntityRefresh.same(persister.getElementType(), value, element.value, session);
    }

    @Override
    public int hashCode() {
      if (value != null && persister.getElementType().isEntityType()) {
        return Objects.hashCode(session.getFactory().getPersistenceUnitUtil().getIdentifier(value));
      }
      return Objects.hash(ifPlain(index), ifPlain(value));
    }

    /** Only these are known to have a hash code that agrees with the database's equality. */
    private static @Nullable Object ifPlain(@Nullable Object part) {
      return part instanceof String || part instanceof Integer || part instanceof Long
          ? part
          : null;
    }
  }
}
