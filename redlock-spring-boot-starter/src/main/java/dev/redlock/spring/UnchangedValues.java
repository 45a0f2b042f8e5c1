package dev.redlock.spring;

import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.SessionEventListener;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.type.BasicType;
import org.hibernate.type.CompositeType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a flush from writing entities that nobody has changed. Hibernate takes a converted value
 * without {@code equals} for changed, and then writes all of its entity's old columns back. So for
 * the time of each flush, such a value stands in for its own copy if both would be stored alike.
 */
@SuppressWarnings("serial") // A session is not serialized in the middle of a transaction.
final class UnchangedValues implements SessionEventListener {
  private final SessionImplementor session;
  private final List<Runnable> undo = new ArrayList<>();

  /** A session cannot remove a listener. */
  private boolean stopped;

  private UnchangedValues(SessionImplementor session) {
    this.session = session;
  }

  /** Applies to the session's flushes until the result is run. */
  static Runnable keepOutOfFlushes(EntityManager manager) {
    UnchangedValues listener = new UnchangedValues((SessionImplementor) manager.getDelegate());
    listener.session.addEventListeners(listener);
    return () -> {
      listener.stopped = true;
      listener.restoreCopies();
    };
  }

  @Override
  public void flushStart() {
    hideCopies();
  }

  @Override
  public void partialFlushStart() {
    hideCopies();
  }

  @Override
  public void flushEnd(int entities, int collections) {
    restoreCopies();
  }

  @Override
  public void partialFlushEnd(int entities, int collections) {
    restoreCopies();
  }

  private void hideCopies() {
    if (stopped) {
      return;
    }
    for (var managed : session.getPersistenceContextInternal().reentrantSafeEntityEntries()) {
      Object[] loaded = managed.getValue().getLoadedState();
      Type[] types = managed.getValue().getPersister().getPropertyTypes();
      if (loaded == null || Stream.of(types).noneMatch(UnchangedValues::hasConverter)) {
        continue;
      }
      Object[] current = managed.getValue().getPersister().getValues(managed.getKey());
      for (int i = 0; i < types.length; i++) {
        if (hasConverter(types[i]) && storedAlike(types[i], loaded[i], current[i])) {
          int property = i;
          Object copy = loaded[i];
          undo.add(() -> loaded[property] = copy);
          loaded[i] = current[i];
        }
      }
    }
  }

  /** Without its copy, Hibernate would miss a later change inside the value. */
  private void restoreCopies() {
    while (!undo.isEmpty()) {
      undo.removeLast().run();
    }
  }

  private static boolean hasConverter(Type type) {
    return type instanceof CompositeType composite
        ? Stream.of(composite.getSubtypes()).anyMatch(UnchangedValues::hasConverter)
        : (type instanceof BasicType<?> basic && basic.getValueConverter() != null);
  }

  /** Stricter than {@link EntityRefresh#same}, because a wrong yes would drop a write. */
  private boolean storedAlike(Type type, @Nullable Object one, @Nullable Object other) {
    if (one == null || other == null) {
      return one == null && other == null;
    }
    if (EntityRefresh.isUnfetched(one) || EntityRefresh.isUnfetched(other)) {
      return false;
    }
    if (type instanceof CompositeType composite) {
      Type[] parts = composite.getSubtypes();
      Object[] ones = composite.getPropertyValues(one, session);
      Object[] others = composite.getPropertyValues(other, session);
      return one.getClass() == other.getClass()
          && IntStream.range(0, parts.length)
              .allMatch(i -> storedAlike(parts[i], ones[i], others[i]));
    }
    if (type instanceof BasicType<?> basic && basic.getValueConverter() != null) {
      return Objects.deepEquals(
          basic.convertToRelationalValue(one), basic.convertToRelationalValue(other));
    }
    return !type.isCollectionType() && type.isEqual(one, other, session.getFactory());
  }
}
