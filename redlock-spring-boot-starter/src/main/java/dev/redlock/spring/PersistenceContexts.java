package dev.redlock.spring;

import jakarta.persistence.CacheRetrieveMode;
import jakarta.persistence.CacheStoreMode;
import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.IllegalTransactionStateException;

/** Fresh reads for JPA: the thread's persistence contexts, and the second-level cache. */
final class PersistenceContexts {
  private static final boolean HIBERNATE = FreshReads.isPresent("org.hibernate.Session");

  /** Set while the thread is in a method that needs fresh reads. */
  private static final ThreadLocal<@Nullable Boolean> UNDER_LOCK = new ThreadLocal<>();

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

  static @Nullable Object proceedFresh(MethodInvocation invocation, LockedMethod method)
      throws Throwable {
    Boolean outer = UNDER_LOCK.get();
    List<Runnable> restoreCacheModes = new ArrayList<>();
    UNDER_LOCK.set(true);
    try {
      for (EntityManager manager : bound()) {
        if (isHibernate(manager)) {
          restoreCacheModes.add(SessionRefresh.bypassSharedCache(manager));
          SessionRefresh.refresh(manager, method);
        } else {
          bypassSharedCacheIfUnderLock(manager);
        }
      }
      return invocation.proceed();
    } finally {
      UNDER_LOCK.set(outer);
      restoreCacheModes.forEach(Runnable::run);
    }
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
    if (UNDER_LOCK.get() != null) {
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
