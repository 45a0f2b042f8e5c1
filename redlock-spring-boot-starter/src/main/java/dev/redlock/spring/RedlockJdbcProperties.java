package dev.redlock.spring;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code redlock.jdbc.*} properties.
 *
 * @param initializeSchema When to create the tables of the fence guard and the job ledger.
 * @param pruneAfter How long a lock's row stays in the fence table after its last claim. Keep it
 *     well above the longest hold.
 * @param pruneInterval How often to prune the fence table. Zero turns pruning off.
 */
@ConfigurationProperties("redlock.jdbc")
public record RedlockJdbcProperties(
    @DefaultValue("embedded") InitializeSchema initializeSchema,
    @DefaultValue("7d") Duration pruneAfter,
    @DefaultValue("1h") Duration pruneInterval) {

  /** Refuses times that are so short that they probably lack their unit. */
  public RedlockJdbcProperties {
    Duration second = Duration.ofSeconds(1);
    if (pruneAfter.compareTo(second) < 0
        || (!pruneInterval.isZero() && pruneInterval.compareTo(second) < 0)) {
      throw new IllegalArgumentException(
          "redlock.jdbc.prune-after and prune-interval must be at least 1s. Write them with a unit,"
              + " such as 7d or 1h");
    }
  }

  /** When to create the tables. */
  public enum InitializeSchema {
    /** Only in an in-memory database. */
    EMBEDDED,
    /** In any database. */
    ALWAYS,
    /** Leaves the tables to the application's migration tool. */
    NEVER
  }
}
