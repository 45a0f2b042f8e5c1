package dev.redlock.jdbc;

import static dev.redlock.jdbc.HandMadeLease.permit;
import static dev.redlock.jdbc.HandMadeLease.reader;
import static dev.redlock.jdbc.HandMadeLease.writer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.redlock.Lease;
import dev.redlock.LockMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;

/** One name that is locked as a mutex, a read lock and semaphores of several sizes. */
class MixedModesTest extends GuardFixture {
  private static final List<LongFunction<Lease>> KINDS =
      List.of(
          token -> writer(token, "a"),
          token -> writer(token, "a", "b"),
          token -> reader(token, "a"),
          token -> permit(token, "a", 0, 2),
          token -> permit(token, "a", 1, 2),
          token -> permit(token, "a", 0, 3),
          token -> permit(token, "a", 2, 3));

  @Test
  void anEarlierLeaseIsRefusedExactlyIfItConflictsWithALaterOne() throws SQLException {
    for (LongFunction<Lease> earlierKind : KINDS) {
      for (LongFunction<Lease> laterKind : KINDS) {
        emptyTheFence();
        Lease earlier = earlierKind.apply(10);
        Lease later = laterKind.apply(20);
        claim(later);

        assertThat(isAccepted(earlier))
            .as("%s after %s", earlier, later)
            .isEqualTo(!conflict(earlier, later));
        claim(later);
      }
    }
  }

  @Test
  void agreesWithAListOfAllEarlierClaimsWhenSomeHoldersAreLate() throws SQLException {
    Random random = new Random(14);
    List<Lease> granted = new ArrayList<>();
    List<Lease> accepted = new ArrayList<>();
    int refused = 0;
    for (int token = 1; token <= 100; token++) {
      granted.add(KINDS.get(random.nextInt(KINDS.size())).apply(token));
      Lease lease = granted.get(Math.max(0, granted.size() - 1 - random.nextInt(4)));
      boolean overtaken =
          accepted.stream()
              .anyMatch(other -> other.token() > lease.token() && conflict(other, lease));

      assertThat(isAccepted(lease)).as("%s after %s", lease, accepted).isEqualTo(!overtaken);
      if (overtaken) {
        refused++;
      } else {
        accepted.add(lease);
      }
    }
    assertThat(refused).isBetween(10, 60);
  }

  @Test
  void permitsOfAPreparedSemaphoreDoNotWaitForEachOther() throws SQLException {
    guard.prepare(database.dataSource(), permit(30, "a", 0, 3), Duration.ZERO);
    try (Connection first = beginWithout("enable_seqscan");
        Connection second = beginWithout("enable_seqscan")) {
      guard.claim(first, permit(30, "a", 0, 3));
      guard.claim(second, permit(20, "a", 1, 3));
      first.commit();
      second.commit();
    }
    assertStale(permit(19, "a", 1, 3));
    if (database == Database.POSTGRESQL && isolation == Isolation.SERIALIZABLE) {
      oneOfTwoPermitsMustBeRepeatedIfTheWholeTableIsRead();
    }
  }

  private void oneOfTwoPermitsMustBeRepeatedIfTheWholeTableIsRead() throws SQLException {
    try (Connection first = beginWithout("enable_indexscan", "enable_bitmapscan");
        Connection second = beginWithout("enable_indexscan", "enable_bitmapscan")) {
      guard.claim(first, permit(50, "a", 0, 3));
      guard.claim(second, permit(40, "a", 1, 3));
      first.commit();
      assertThatExceptionOfType(SQLException.class)
          .isThrownBy(second::commit)
          .returns("40001", SQLException::getSQLState);
    }
    claim(permit(40, "a", 1, 3));
  }

  /** Fixes PostgreSQL's plan, which for so small a table changes whenever its autovacuum runs. */
  private Connection beginWithout(String... plans) throws SQLException {
    Connection connection = begin();
    if (database == Database.POSTGRESQL) {
      try (Statement statement = connection.createStatement()) {
        statement.execute("DISCARD PLANS");
        for (String plan : plans) {
          statement.execute("SET LOCAL " + plan + " = off");
        }
      }
    }
    return connection;
  }

  private boolean isAccepted(Lease lease) throws SQLException {
    try {
      claim(lease);
      return true;
    } catch (StaleTokenException e) {
      return false;
    }
  }

  private static boolean conflict(Lease one, Lease other) {
    if (one.mode() != other.mode() || one.mode() == LockMode.EXCLUSIVE) {
      return true;
    }
    return one.mode() == LockMode.PERMIT
        && (!one.permits().equals(other.permits()) || one.slot().equals(other.slot()));
  }
}
