package dev.redlock.spring;

import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.hibernate.CacheMode;
import org.hibernate.FlushMode;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.SessionBuilder;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.resource.jdbc.spi.LogicalConnectionImplementor;
import org.springframework.dao.OptimisticLockingFailureException;

/**
 * Brings a Hibernate session up to date without disturbing its owner.
 *
 * <p>It reads the session's entities again through a second session on the same connection, and
 * copies over only what has changed in the database. The simpler ways all harm the caller: {@code
 * clear} ends lazy loading and change tracking, {@code refresh} drops unflushed changes, and {@code
 * flush} writes old values over the last holder's.
 */
final class SessionRefresh {
  private static final int BATCH = 256;

  private final SessionImplementor session;
  private final SessionImplementor database;
  private final IdentityHashMap<Object, Object> latestByEntity = new IdentityHashMap<>();

  /** Applied only after everything has been compared, so that a conflict changes nothing. */
  private final List<Runnable> updates = new ArrayList<>();

  private SessionRefresh(SessionImplementor session, SessionImplementor database) {
    this.session = session;
    this.database = database;
  }

  static boolean isSession(EntityManager manager) {
    return manager.getDelegate() instanceof SessionImplementor;
  }

  /** Open-in-view keeps a connection from its first query on. The session takes a new one later. */
  static void releaseIdleConnection(EntityManager manager) {
    SessionImplementor session = (SessionImplementor) manager.getDelegate();
    LogicalConnectionImplementor connection = session.getJdbcCoordinator().getLogicalConnection();
    if (connection.isPhysicallyConnected()
        && !session.isTransactionInProgress()
        && !connection.getResourceRegistry().hasRegisteredResources()) {
      connection.manualDisconnect();
    }
  }

  static boolean hasEntities(EntityManager manager) {
    return ((Session) manager.getDelegate()).getStatistics().getEntityCount() > 0;
  }

  static boolean hasSharedCache(EntityManager manager) {
    var options =
        ((SessionImplementor) manager.getDelegate()).getFactory().getSessionFactoryOptions();
    return options.isSecondLevelCacheEnabled() || options.isQueryCacheEnabled();
  }

  /**
   * Stops reads from the second-level cache. Returns the action that allows them again, or empty if
   * they were stopped already.
   */
  static Optional<Runnable> bypassSharedCache(EntityManager manager) {
    Session session = (Session) manager.getDelegate();
    CacheMode before = session.getCacheMode();
    setCacheMode(session, before.isPutEnabled() ? CacheMode.REFRESH : CacheMode.IGNORE);
    return before.isGetEnabled()
        ? Optional.of(() -> setCacheMode(session, before))
        : Optional.empty();
  }

  /** {@code find} looks at the properties, and everything else looks at the mode. */
  private static void setCacheMode(Session session, CacheMode mode) {
    if (session.isOpen()) {
      session.setProperty("jakarta.persistence.cache.storeMode", mode.getJpaStoreMode());
      session.setProperty("jakarta.persistence.cache.retrieveMode", mode.getJpaRetrieveMode());
      session.setCacheMode(mode);
    }
  }

  static void refresh(EntityManager manager, Object reader) {
    SessionImplementor session = (SessionImplementor) manager.getDelegate();
    Map<String, List<Map.Entry<Object, EntityEntry>>> loaded = loadedByType(session);
    if (loaded.isEmpty()) {
      return;
    }
    session.doWork(connection -> {
      SessionBuilder sameTenant = session.sessionWithOptions();
      try (Session database = sameTenant.connection(connection).openSession()) {
        new SessionRefresh(session, (SessionImplementor) database).run(loaded);
      } catch (Conflict e) {
        throw new OptimisticLockingFailureException(
            ("%s cannot get fresh data: %s has unflushed changes from before the"
                    + " lock, and has changed in the database too. Make the change under the"
                    + " lock, or start over")
                .formatted(reader, e.getMessage()),
            e);
      }
    });
  }

  private static Map<String, List<Map.Entry<Object, EntityEntry>>> loadedByType(
      SessionImplementor session) {
    Map<String, List<Map.Entry<Object, EntityEntry>>> loaded = new LinkedHashMap<>();
    for (var managed : session.getPersistenceContextInternal().reentrantSafeEntityEntries()) {
      EntityEntry entry = managed.getValue();
      if ((entry.getStatus() == Status.MANAGED || entry.getStatus() == Status.READ_ONLY)
          && entry.isExistsInDatabase()
          && Hibernate.isInitialized(managed.getKey())) {
        loaded.computeIfAbsent(entry.getEntityName(), _ -> new ArrayList<>()).add(managed);
      }
    }
    return loaded;
  }

  private void run(Map<String, List<Map.Entry<Object, EntityEntry>>> loaded) {
    setCacheMode(database, CacheMode.IGNORE);
    database.setHibernateFlushMode(FlushMode.MANUAL);
    database.setFetchBatchSize(BATCH);
    // Without the same filters, a collection would gain the rows that they hide.
    var filters = session.getLoadQueryInfluencers().getEnabledFilters();
    filters.keySet().forEach(database::enableFilter);
    filters.forEach(database.getLoadQueryInfluencers().getEnabledFilters()::put);

    loaded.forEach(this::compareEntities);
    List<CollectionRefresh> collections = new ArrayList<>();
    session
        .getPersistenceContextInternal()
        .forEachCollectionEntry(
            (collection, entry) -> {
              Object owner = latestByEntity.get(collection.getOwner());
              if (owner != null
                  && collection.wasInitialized()
                  && entry.getLoadedPersister() != null) {
                collections.add(new CollectionRefresh(session, collection, entry, owner));
              }
            },
            false);
    collections.forEach(collection -> collection.compare(database, updates));
    updates.forEach(Runnable::run);
  }

  @SuppressWarnings("removal") // Hibernate 6.6, which Boot 3.5 uses, lacks findMultiple.
  private void compareEntities(String type, List<Map.Entry<Object, EntityEntry>> entities) {
    List<Object> ids = entities.stream().map(managed -> managed.getValue().getId()).toList();
    // Hibernate 7 would ask the second-level cache here, whatever the mode of the session is.
    List<Object> rows =
        database.byMultipleIds(type).with(CacheMode.IGNORE).withBatchSize(BATCH).multiLoad(ids);
    for (int i = 0; i < rows.size(); i++) {
      Object entity = entities.get(i).getKey();
      EntityRefresh refresh = new EntityRefresh(session, entity, entities.get(i).getValue());
      if (rows.get(i) == null) {
        refresh.deleted(updates);
      } else {
        Object latest = Hibernate.unproxy(rows.get(i));
        latestByEntity.put(entity, latest);
        refresh.compare(latest, database, updates);
      }
    }
  }

  /** The caller and somebody else have changed the same thing, which the message names. */
  static final class Conflict extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Conflict(String what) {
      super(what);
    }
  }
}
