package dev.redlock.spring;

import static org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer.UNFETCHED_PROPERTY;

import dev.redlock.internal.Text;
import java.sql.Blob;
import java.sql.Clob;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.hibernate.LockMode;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.PostLoadEvent;
import org.hibernate.event.spi.PostLoadEventListener;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.BasicType;
import org.hibernate.type.CompositeType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Merges the latest row into one managed entity, property by property. A property that changed in
 * the database gets the new value, one that the caller changed keeps the caller's, and one that
 * both changed is a conflict.
 */
final class EntityRefresh {
  private final SessionImplementor session;
  private final Object entity;
  private final EntityEntry entry;
  private final EntityPersister persister;
  private final Type[] types;
  private final Object[] current;

  /** The values as they were read. Hibernate keeps none for a read-only entity. */
  private final Object[] loaded;

  EntityRefresh(SessionImplementor session, Object entity, EntityEntry entry) {
    this.session = session;
    this.entity = entity;
    this.entry = entry;
    persister = entry.getPersister();
    types = persister.getPropertyTypes();
    current = persister.getValues(entity);
    loaded = Objects.requireNonNullElse(entry.getLoadedState(), current);
  }

  /** The row is gone, so the session must not find the entity any more. */
  void deleted(List<Runnable> updates) {
    if (properties().anyMatch(this::isUnflushed)) {
      throw conflict("");
    }
    updates.add(() -> session.evict(entity));
  }

  void compare(Object row, SessionImplementor database, List<Runnable> updates) {
    Object[] latest = persister.getValues(row);
    for (int i : properties().filter(i -> isUnfetched(latest[i])).toArray()) {
      String name = persister.getPropertyNames()[i];
      latest[i] = ((LazyPropertyInitializer) persister).initializeLazyProperty(name, row, database);
    }
    int[] changed = properties().filter(i -> !same(types[i], loaded[i], latest[i])).toArray();
    // Nobody else can have changed a row that this transaction has written. If it differs, the
    // database has only rounded a value.
    if (entry.getLockMode() != LockMode.WRITE) {
      for (int i : changed) {
        // A new version conflicts with any change, as it would in the flush.
        if (isVersion(i) ? properties().anyMatch(this::isUnflushed) : isUnflushed(i)) {
          throw conflict(isVersion(i) ? "" : "." + persister.getPropertyNames()[i]);
        }
      }
    }
    int[] stale = IntStream.of(changed).filter(i -> !isUnflushed(i)).toArray();
    if (stale.length > 0) {
      updates.add(() -> update(stale, latest));
    }
  }

  private void update(int[] stale, Object[] latest) {
    for (int i : stale) {
      Object value =
          types[i].replace(latest[i], current[i], session, entity, new IdentityHashMap<>());
      persister.setValue(entity, i, value);
      loaded[i] = types[i].deepCopy(value, session.getFactory());
      if (isVersion(i) && entry.getLoadedState() != null) {
        LockMode before = entry.getLockMode();
        entry.postUpdate(entity, loaded, value);
        entry.setLockMode(before);
      }
    }
    // Fields that @PostLoad derives would otherwise keep their old values.
    PostLoadEvent event = new PostLoadEvent(session.asEventSource());
    event.setEntity(entity).setId(entry.getId()).setPersister(persister);
    session
        .getFactory()
        .getEventEngine()
        .getListenerRegistry()
        .getEventListenerGroup(EventType.POST_LOAD)
        .fireEventOnEachListener(event, PostLoadEventListener::onPostLoad);
  }

  /** Leaves out what has not been read yet, and the properties that Hibernate adds by itself. */
  private IntStream properties() {
    String[] names = persister.getPropertyNames();
    return IntStream.range(0, types.length)
        .filter(i -> !isUnfetched(loaded[i]) && !isUnfetched(current[i]))
        .filter(i -> !(loaded[i] instanceof Blob || loaded[i] instanceof Clob))
        .filter(i -> !(names[i].startsWith("_") && names[i].endsWith("Backref")));
  }

  private boolean isUnflushed(int property) {
    return persister.getPropertyUpdateability()[property]
        && !same(types[property], loaded[property], current[property]);
  }

  private boolean isVersion(int property) {
    return persister.isVersioned()
        && persister.getVersionMapping().getVersionAttribute().getStateArrayPosition() == property;
  }

  static boolean isUnfetched(@Nullable Object value) {
    return UNFETCHED_PROPERTY.equals(value);
  }

  private boolean same(Type type, @Nullable Object one, @Nullable Object other) {
    return same(type, one, other, session);
  }

  /** Whether two values, perhaps of different sessions, would be stored alike. */
  static boolean same(
      Type type, @Nullable Object one, @Nullable Object other, SessionImplementor session) {
    if (type.isCollectionType()) {
      return true; // CollectionRefresh compares their contents.
    }
    if (one == null || other == null) {
      return one == null && other == null;
    }
    if (type instanceof CompositeType composite) {
      Type[] parts = composite.getSubtypes();
      Object[] ones = composite.getPropertyValues(one, session);
      Object[] others = composite.getPropertyValues(other, session);
      return IntStream.range(0, parts.length)
          .allMatch(i -> same(parts[i], ones[i], others[i], session));
    }
    return type.isEqual(one, other, session.getFactory())
        || (type instanceof BasicType<?> basic && sameWithoutEquals(basic, one, other, session));
  }

  /** A converted or JSON value often has no {@code equals}, and would always seem changed. */
  private static <T> boolean sameWithoutEquals(
      BasicType<T> type, Object one, Object other, SessionImplementor session) {
    if (type.getValueConverter() != null) {
      return Objects.deepEquals(
          type.convertToRelationalValue(one), type.convertToRelationalValue(other));
    }
    var javaType = type.getJavaTypeDescriptor();
    @SuppressWarnings("unchecked")
    boolean sameText =
        !type.isEqual(one, type.deepCopy(one, session.getFactory()))
            && javaType.toString((T) one).equals(javaType.toString((T) other));
    return sameText;
  }

  private SessionRefresh.Conflict conflict(String property) {
    return new SessionRefresh.Conflict(
        "%s%s with id %s"
            .formatted(entry.getEntityName(), property, Text.printable("" + entry.getId())));
  }
}
