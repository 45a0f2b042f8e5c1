package dev.redlock.spring;

import dev.redlock.ConfigurationException;
import dev.redlock.jdbc.Schema;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLSyntaxErrorException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Creates, checks and prunes the tables in each database that the application fences in. */
final class FenceTables implements DisposableBean {
  private static final Logger LOG = LoggerFactory.getLogger(FenceTables.class);

  /** Soon, so that an application which restarts often still prunes. */
  private static final long FIRST_PRUNING_MILLIS = 60_000;

  private final RedlockJdbcProperties properties;
  private final Set<SpringTransactions> managed = ConcurrentHashMap.newKeySet();
  private final Set<SpringTransactions> checked = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService pruner;

  FenceTables(RedlockJdbcProperties properties) {
    this.properties = properties;
    CustomizableThreadFactory threads = new CustomizableThreadFactory("redlock-prune-");
    threads.setDaemon(true);
    pruner = Executors.newSingleThreadScheduledExecutor(threads);
  }

  /** Creates the tables if the settings ask for that, and keeps the fence table small. */
  synchronized void manage(SpringTransactions database) {
    if (managed.contains(database)) {
      return;
    }
    createIfWanted(database);
    managed.add(database);
    long interval = properties.pruneInterval().toMillis();
    if (interval > 0) {
      var _ =
          pruner.scheduleWithFixedDelay(
              () -> prune(database),
              Math.min(interval, FIRST_PRUNING_MILLIS),
              interval,
              TimeUnit.MILLISECONDS);
    }
  }

  void require(SpringTransactions database, LockedMethod method) {
    manage(database);
    if (!checked.contains(database)) {
      check(database, method);
      checked.add(database);
    }
  }

  private static void check(SpringTransactions database, LockedMethod method) {
    try {
      database.guard().checkTables(database.dataSource());
    } catch (SQLFeatureNotSupportedException e) {
      throw causedBy(e, Fencing.impossible(method, "its database cannot fence: " + e.getMessage()));
    } catch (SQLSyntaxErrorException e) {
      throw causedBy(
          e,
          Fencing.impossible(
              method,
              "its database is not ready. %s. To let the starter create the tables, set redlock.jdbc.initialize-schema=always"
                  .formatted(e.getMessage())));
    } catch (SQLException | RuntimeException e) {
      // The database may be down, or chosen for each request. A claim still fails without tables.
      LOG.warn("Could not check that the fence tables for {} exist", method, e);
    }
  }

  private void createIfWanted(SpringTransactions database) {
    boolean wanted =
        switch (properties.initializeSchema()) {
          case ALWAYS -> true;
          case EMBEDDED -> isEmbedded(database.dataSource());
          case NEVER -> false;
        };
    try {
      if (wanted) {
        Schema.create(database.dataSource(), database.guard().tablePrefix());
      }
    } catch (SQLException e) {
      throw causedBy(
          e,
          new ConfigurationException(
              "Redlock's tables could not be created: %s. Create them yourself, and set redlock.jdbc.initialize-schema=never"
                  .formatted(e.getMessage())));
    }
  }

  /** H2 is the only embedded database that the guard supports. */
  private static boolean isEmbedded(DataSource dataSource) {
    if (!FreshReads.isPresent("org.h2.Driver")) {
      return false;
    }
    try (Connection connection = dataSource.getConnection()) {
      return String.valueOf(connection.getMetaData().getURL()).startsWith("jdbc:h2:mem:");
    } catch (SQLException | RuntimeException e) {
      LOG.debug("A database that cannot be reached is not an embedded one", e);
      return false;
    }
  }

  private void prune(SpringTransactions database) {
    try {
      // An application that never fences may have no tables.
      if (database.hasClaimed() || checked.contains(database)) {
        long rows = database.guard().prune(database.dataSource(), properties.pruneAfter());
        LOG.debug("Pruned {} rows from the fence table", rows);
      }
    } catch (SQLException | RuntimeException e) {
      if (!pruner.isShutdown()) {
        LOG.warn("Could not prune the fence table, and will try again later", e);
      }
    }
  }

  private static RuntimeException causedBy(SQLException cause, RuntimeException failure) {
    failure.initCause(cause);
    return failure;
  }

  @Override
  public void destroy() {
    // No interrupt, since an embedded database closes its files on one.
    pruner.shutdown();
  }
}
