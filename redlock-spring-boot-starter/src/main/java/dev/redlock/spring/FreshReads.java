package dev.redlock.spring;

import dev.redlock.Lease;
import java.util.List;
import java.util.Objects;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Makes sure that nothing which was read before a lock is served under it. Spring binds sessions
 * and connections to the thread, so this finds them for every data source and persistence unit.
 */
final class FreshReads implements BeanPostProcessor {
  static final String MYBATIS_HOLDER = "org.mybatis.spring.SqlSessionHolder";

  private static final boolean JDBC = isPresent("org.springframework.jdbc.core.JdbcTemplate");
  private static final boolean JPA =
      isPresent("org.springframework.orm.jpa.EntityManagerHolder")
          && isPresent("jakarta.persistence.EntityManager");

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (JPA) {
      PersistenceContexts.bypassSharedCacheUnderLocks(bean);
    }
    return bean;
  }

  static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, FreshReads.class.getClassLoader());
  }

  /** The resources of this type that Spring has bound to the thread. */
  static <T> List<T> bound(Class<T> type) {
    return TransactionSynchronizationManager.getResourceMap().values().stream()
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  /** The thread is about to wait for a lock, and must not keep a connection that it can spare. */
  static void beforeWaiting(LockedMethod method) {
    if (JPA) {
      PersistenceContexts.beforeWaiting(method);
    }
  }

  /** The thread has just got a new lease, perhaps inside a transaction that has already read. */
  static void acquired(Lease lease) {
    if (JDBC) {
      Snapshots.noteOpenTransactions(lease);
    }
  }

  /** Until the lease ends, no session that any thread opens reads from the second-level cache. */
  static void onEveryThread(Lease lease) {
    if (JPA) {
      RoamingLeases.add(lease);
    }
  }

  /**
   * Runs the method on fresh data, or fails before it starts.
   *
   * @param fenced the data source on which a claim has already proved the snapshot to be fresh
   */
  static @Nullable Object proceed(
      MethodInvocation invocation, LockedMethod method, Lease lease, @Nullable DataSource fenced)
      throws Throwable {
    if (JDBC) {
      Snapshots.requireNoneOlderThan(lease, fenced, method);
    }
    clearMyBatisCaches();
    return JPA
        ? PersistenceContexts.proceedFresh(invocation, method, lease, fenced)
        : invocation.proceed();
  }

  /** Gives fresh data to the rest of the current transaction, for code without the annotation. */
  static void untilTransactionEnds(Lease lease, @Nullable DataSource fenced) {
    clearMyBatisCaches();
    if (JPA) {
      PersistenceContexts.refresh(lease, lease, fenced, Transactions::afterCompletion);
    }
  }

  /** Keeps the next transaction from using open-in-view's session, until the result is run. */
  static Runnable setIdleSessionsAside() {
    return JPA ? PersistenceContexts.setIdleOnesAside() : () -> {};
  }

  /** Keeps the current transaction from writing back what its caller has only read. */
  static void flushOnlyChangesUntilTransactionEnds() {
    if (JPA) {
      PersistenceContexts.flushOnlyChanges(Transactions::afterCompletion);
    }
  }

  /** An earlier holder can commit again, so the next claim must be followed by a refresh. */
  static void claimUndone() {
    if (JPA) {
      PersistenceContexts.forgetRefreshes();
    }
  }

  private static void clearMyBatisCaches() {
    for (Object resource : bound(Object.class)) {
      if (resource.getClass().getName().equals(MYBATIS_HOLDER)) {
        call(call(resource, "getSqlSession"), "clearCache");
      }
    }
  }

  /** Two calls are not worth a dependency on MyBatis. */
  private static @Nullable Object call(@Nullable Object target, String name) {
    Class<?> type = Objects.requireNonNull(target).getClass();
    return ReflectionUtils.invokeMethod(ClassUtils.getMethod(type, name), target);
  }
}
