package dev.redlock.jdbc;

import static dev.redlock.jdbc.Database.SQL;
import static dev.redlock.jdbc.HandMadeLease.permit;
import static dev.redlock.jdbc.HandMadeLease.reader;
import static dev.redlock.jdbc.HandMadeLease.writer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.redlock.Lease;
import dev.redlock.LockMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.LongFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A transaction reads, another holder commits, and only then does the transaction claim. */
class OldSnapshotTest extends GuardFixture {
  private static final String ADD = "UPDATE shelf SET units = units + 1";

  @BeforeEach
  void fillTheShelf() throws SQLException {
    // There a read locks what it has read, so nobody could commit in between.
    assumeFalse(database == Database.MARIADB && isolation == Isolation.SERIALIZABLE);
    database.execute("CREATE TABLE IF NOT EXISTS shelf (units INT)");
    database.execute("DELETE FROM shelf");
    database.execute("INSERT INTO shelf VALUES (0)");
  }

  @Test
  void aClaimGivesFreshDataOrFailsForEveryPairOfModes() throws SQLException {
    List<LongFunction<Lease>> kinds =
        List.of(
            token -> writer(token, "a"),
            token -> reader(token, "a"),
            token -> permit(token, "a", 1, 2),
            token -> permit(token, "a", 0, 3));
    for (LongFunction<Lease> earlier : kinds) {
      for (LongFunction<Lease> later : kinds) {
        if (earlier.apply(1).mode() == LockMode.READ && later.apply(1).mode() == LockMode.READ) {
          continue;
        }
        emptyTheFence();
        assertFreshOrFails(earlier.apply(10), later.apply(20));
        assertFreshOrFails(earlier.apply(30), later.apply(40));

        // The snapshot already has the earlier holder's token, and misses its second transaction.
        claim(earlier.apply(50));
        assertFreshOrFails(earlier.apply(50), later.apply(60));
      }
    }
  }

  @Test
  void aCommitIsNotMissedBecauseItsRowWasPruned() throws SQLException {
    try (Connection late = begin()) {
      units(late);
      guarded(writer(10, "a"), connection -> SQL.update(connection, ADD));
      assertThat(guard.prune(database.dataSource(), Duration.ZERO)).isOne();
      assertFreshOrFails(late, writer(20, "a"));
    }
  }

  @Test
  void anEarlierReadDoesNoHarmIfNobodyCommittedUnderTheLockSince() throws SQLException {
    claim(writer(10, "known"));
    try (Connection connection = begin()) {
      units(connection);
      claim(writer(15, "other"));
      guard.claim(connection, writer(20, "known", "new"));
      guard.claim(connection, writer(20, "known", "new"));
      connection.commit();
    }
    assertStale(writer(19, "new"));
  }

  private void assertFreshOrFails(Lease earlier, Lease later) throws SQLException {
    try (Connection late = begin()) {
      units(late);
      guarded(earlier, connection -> SQL.update(connection, ADD));
      assertFreshOrFails(late, later);
    }
    claim(later);
  }

  private void assertFreshOrFails(Connection late, Lease lease) throws SQLException {
    long committed = database.number("SELECT units FROM shelf");
    try {
      guard.claim(late, lease);
    } catch (SQLException e) {
      assertThat(isolation).isNotEqualTo(Isolation.READ_COMMITTED);
      assertThat(RetryingRunner.isConflict(e)).as("%s", e).isTrue();
      if (e instanceof StaleSnapshotException) {
        assertThatThrownBy(() -> guard.claim(late, lease)).hasMessageContaining("snapshot");
      }
      return;
    }
    assertThat(units(late)).as("%s", lease).isEqualTo(committed);
  }

  private static long units(Connection connection) throws SQLException {
    return SQL.query(connection, row -> row.getLong(1), "SELECT units FROM shelf").getFirst();
  }
}
