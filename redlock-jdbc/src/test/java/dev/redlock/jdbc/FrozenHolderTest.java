package dev.redlock.jdbc;

import static dev.redlock.jdbc.Database.SQL;
import static dev.redlock.jdbc.HandMadeLease.permit;
import static dev.redlock.jdbc.HandMadeLease.reader;
import static dev.redlock.jdbc.HandMadeLease.writer;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.redlock.Lease;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holders that stop inside their transactions. */
class FrozenHolderTest {
  private final FenceGuard guard = new FenceGuard("frozen_");

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @ParameterizedTest
  @EnumSource
  void aSuccessorOfAnyModeGivesUpInTimeAndSaysWhy(Database database) throws Exception {
    Schema.create(database.dataSource(), guard.tablePrefix());
    claim(database, writer(1, "known"));
    claim(database, permit(1, "seats", 0, 3));
    claim(database, permit(1, "resized", 0, 3));
    claim(database, permit(1, "slot", 0, 3));
    List<Lease> successors =
        List.of(
            writer(20, "new"),
            reader(20, "known"),
            permit(20, "mutex", 0, 2),
            writer(20, "seats"),
            permit(20, "resized", 0, 2),
            permit(20, "slot", 0, 3));

    try (Connection frozen = database.begin()) {
      guard.claim(frozen, writer(10, "known", "mutex", "new"));
      guard.claim(frozen, permit(10, "seats", 2, 3));
      guard.claim(frozen, permit(10, "resized", 2, 3));
      guard.claim(frozen, permit(10, "slot", 0, 3));

      List<Callable<Throwable>> claims = new ArrayList<>();
      successors.forEach(lease -> claims.add(() -> catchThrowable(() -> claim(database, lease))));
      // Sooner than the default wait.
      for (Future<Throwable> failure : threads.invokeAll(claims, 9, SECONDS)) {
        assertThat(failure.get())
            .isInstanceOf(FenceTimeoutException.class)
            .hasMessageContaining("earlier holder's transaction is still open");
      }
      frozen.commit();
    }
    for (Lease lease : successors) {
      claim(database, lease);
    }
  }

  @Test
  void theLimitDoesNotStayOnAnH2Session() throws SQLException {
    try (Connection connection = Database.H2.begin()) {
      new FenceGuard().claim(connection, writer(1L << 52, "limit"), Duration.ofSeconds(2));
      assertThat(TimeLimit.onH2(SQL, connection)).isEqualTo(30_000);
    }
  }

  @Test
  void onH2AWaitForTheDataOfAHolderThatClaimedANewNameStillTimesOut() throws SQLException {
    Database.H2.execute("CREATE TABLE contended AS SELECT 0 AS units");
    String update = "UPDATE contended SET units = units + 1";
    try (Connection waiter = Database.H2.begin();
        TimeLimit limit = new TimeLimit(SQL, waiter, Duration.ofSeconds(1));
        Connection frozen = Database.H2.begin()) {
      new FenceGuard().claim(frozen, writer(1L << 52, "contended"));
      SQL.update(frozen, update);

      assertThat(threads.submit(() -> limit.sql().update(waiter, update)))
          .failsWithin(20, SECONDS)
          .withThrowableThat()
          .withCauseInstanceOf(SQLTimeoutException.class);
    }
  }

  @Test
  void onH2ASuccessorGivesUpEvenIfTheHolderRolledBackToASavepoint() throws SQLException {
    Schema.create(Database.H2.dataSource(), guard.tablePrefix());
    claim(Database.H2, writer(1, "savepoint"));
    try (Connection frozen = Database.H2.begin()) {
      guard.claim(frozen, writer(10, "savepoint"));
      frozen.rollback(frozen.setSavepoint());

      assertThat(
              threads.submit(
                  () -> catchThrowable(() -> claim(Database.H2, writer(20, "savepoint")))))
          .succeedsWithin(20, SECONDS)
          .isInstanceOf(FenceTimeoutException.class);
    }
  }

  private void claim(Database database, Lease lease) throws SQLException {
    try (Connection connection = database.begin()) {
      guard.claim(connection, lease, Duration.ofSeconds(1));
      connection.commit();
    }
  }
}
