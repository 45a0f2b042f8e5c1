package dev.redlock.spring;

import dev.redlock.Lease;
import jakarta.persistence.CacheRetrieveMode;
import jakarta.persistence.CacheStoreMode;
import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Fresh reads for JPA: the thread's persistence contexts, and the second-level cache. */
final class PersistenceContexts {
  private static final boolean HIBERNATE = FreshReads.isPresent("org.hibernate.Session");

  /** Set while the thread is in a method that needs fresh reads. */
  private static final ThreadLocal<@Nullable Boolean> UNDER_LOCK = new ThreadLocal<>();

  /** The last refresh of each session on the thread. */
  private static final ThreadLocal<Map<EntityManager, Refresh>> REFRESHES =
      ThreadLocal.withInitial(WeakHashMap::new);

  private record Refresh(Lease lease, @Nullable DataSource fenced) {

    /** Until the lease is claimed in a database, an earlier holder can still commit there. */
    boolean covers(Lease other, @Nullable DataSource otherFenced) {
      return lease.equals(other) && (otherFenced == null || otherFenced.equals(fenced));
    }
  }

  private PersistenceContexts() {}

  /** At this point, every persistence context on the thread is the caller's. */
  static void beforeWaiting(LockedMethod method) {
    for (EntityManager manager : bound()) {
      if (isHibernate(manager)) {
        SessionRefresh.releaseIdleConnection(manager);
      } else if (method.freshReads()) {
        throw new IllegalTransactionStateException(
            method
                + " was called with an open persistence context, whose entities may be older than"
                + " the lock, and only Hibernate's can be refreshed. Take the lock before the"
                + " transaction begins and set spring.jpa.open-in-view=false, or refresh the"
                + " entities yourself and set freshReads = false");
      }
    }
  }

  static @Nullable Object proceedFresh(
      MethodInvocation invocation, LockedMethod method, Lease lease, @Nullable DataSource fenced)
      throws Throwable {
    Boolean outer = UNDER_LOCK.get();
    List<Runnable> restoreCacheModes = new ArrayList<>();
    UNDER_LOCK.set(true);
    try {
      refresh(method, lease, fenced, restoreCacheModes::add);
      return invocation.proceed();
    } finally {
      UNDER_LOCK.set(outer);
      // Reactive work has yet to run, and may come back to this thread's sessions.
      if (!method.resultKind().isReactive()) {
        restoreCacheModes.forEach(Runnable::run);
      }
    }
  }

  /**
   * Brings the thread's sessions up to date, unless that was already done under this lease.
   *
   * @param reader what an error message names as the one who needs the data
   * @param atTheEnd takes the actions that allow the second-level cache again
   */
  static void refresh(
      Object reader, Lease lease, @Nullable DataSource fenced, Consumer<Runnable> atTheEnd) {
    List<EntityManager> managers = bound();
    Map<EntityManager, Refresh> done = REFRESHES.get();
    // A suspended session will not see what this call writes through another one.
    done.keySet().retainAll(managers);
    for (EntityManager manager : managers) {
      if (!isHibernate(manager)) {
        bypassSharedCacheIfUnderLock(manager);
        continue;
      }
      boolean cached = SessionRefresh.hasSharedCache(manager);
      SessionRefresh.bypassSharedCache(manager)
          .ifPresent(restore -> {
            atTheEnd.accept(restore);
            if (cached) {
              // From then on, the cache can give the session old entities again.
              atTheEnd.accept(() -> done.remove(manager));
            }
          });
      Refresh last = done.get(manager);
      if (last == null || !last.covers(lease, fenced)) {
        SessionRefresh.refresh(manager, reader);
        done.put(manager, new Refresh(lease, fenced));
      }
    }
  }

  /**
   * Unbinds the sessions that a new transaction would take over, flush at its commit, and clear at
   * its rollback. Spring suspends the others by itself. The result binds them again.
   */
  static Runnable setIdleOnesAside() {
    Map<Object, EntityManagerHolder> idle = new HashMap<>();
    TransactionSynchronizationManager.getResourceMap()
        .forEach((key, resource) -> {
          if (resource instanceof EntityManagerHolder holder
              && !holder.isSynchronizedWithTransaction()) {
            idle.put(key, holder);
          }
        });
    for (EntityManagerHolder holder : idle.values()) {
      EntityManager manager = holder.getEntityManager();
      // Requests that each keep one connection and wait for a second would block a full pool.
      if (manager.isOpen() && isHibernate(manager)) {
        SessionRefresh.releaseIdleConnection(manager);
      }
    }
    idle.keySet().forEach(TransactionSynchronizationManager::unbindResource);
    return () -> idle.forEach(TransactionSynchronizationManager::bindResource);
  }

  /** Applies {@link UnchangedValues} to the sessions that already hold entities. */
  static void flushOnlyChanges(Consumer<Runnable> atTheEnd) {
    for (EntityManager manager : bound()) {
      if (isHibernate(manager) && SessionRefresh.hasEntities(manager)) {
        atTheEnd.accept(UnchangedValues.keepOutOfFlushes(manager));
      }
    }
  }

  static void forgetRefreshes() {
    REFRESHES.remove();
  }

  /** Makes the entity managers that this factory opens under a lock read from the database. */
  @SuppressWarnings("unchecked")
  static void bypassSharedCacheUnderLocks(Object bean) {
    if (bean instanceof AbstractEntityManagerFactoryBean factory) {
      // There is no getter, and the application's own initializer must still run.
      Consumer<EntityManager> own =
          (Consumer<EntityManager>)
              new DirectFieldAccessor(factory).getPropertyValue("entityManagerInitializer");
      Consumer<EntityManager> bypass = PersistenceContexts::bypassSharedCacheIfUnderLock;
      factory.setEntityManagerInitializer(own == null ? bypass : own.andThen(bypass));
    }
  }

  private static void bypassSharedCacheIfUnderLock(EntityManager manager) {
    if (UNDER_LOCK.get() != null || RoamingLeases.anyIsHeld()) {
      manager.setProperty("jakarta.persistence.cache.storeMode", CacheStoreMode.REFRESH);
      manager.setProperty("jakarta.persistence.cache.retrieveMode", CacheRetrieveMode.BYPASS);
    }
  }

  private static List<EntityManager> bound() {
    return FreshReads.bound(EntityManagerHolder.class).stream()
        .map(EntityManagerHolder::getEntityManager)
        .filter(EntityManager::isOpen)
        .toList();
  }

  private static boolean isHibernate(EntityManager manager) {
    return HIBERNATE && SessionRefresh.isSession(manager);
  }
}
