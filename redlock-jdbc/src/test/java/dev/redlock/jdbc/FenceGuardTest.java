package dev.redlock.jdbc;

import static dev.redlock.jdbc.HandMadeLease.permit;
import static dev.redlock.jdbc.HandMadeLease.reader;
import static dev.redlock.jdbc.HandMadeLease.writer;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.LockMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class FenceGuardTest extends GuardFixture {

  @Test
  void refusesAnEarlierTokenAndSaysWhich() throws SQLException {
    long highest = (1L << 53) - 1;
    claim(writer(highest - 1, "a"));
    claim(writer(highest, "a"));

    assertThatThrownBy(() -> claim(writer(highest - 1, "a")))
        .isInstanceOfSatisfying(
            StaleTokenException.class,
            e -> {
              assertThat(e.name()).isEqualTo("a");
              assertThat(e.token()).isEqualTo(highest - 1);
              assertThat(e.newerToken()).isEqualTo(highest);
            })
        .hasMessageContaining("'a'");
  }

  @Test
  void theSameHolderClaimsAgainAndAgainAndAStaleOneNever() throws SQLException {
    try (Connection connection = begin()) {
      // Several of these fall in one millisecond, where the row does not change.
      for (int i = 0; i < 30; i++) {
        guard.claim(connection, writer(20, "a"));
        assertThatThrownBy(() -> guard.claim(connection, writer(10, "a")))
            .isInstanceOf(StaleTokenException.class);
      }
      connection.commit();
    }
    claim(writer(20, "a"));
    assertStale(writer(19, "a"));
  }

  @Test
  void aClaimThatWasRolledBackFencesNobody() throws SQLException {
    try (Connection connection = begin()) {
      guard.claim(connection, writer(20, "a"));
      connection.rollback();
    }
    claim(writer(10, "a"));
    assertStale(writer(9, "a"));
  }

  @Test
  void refusesAutoCommit() throws SQLException {
    try (Connection connection = database.dataSource().getConnection()) {
      assertThatThrownBy(() -> guard.claim(connection, writer(10, "a")))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("auto-commit");
    }
    assertThat(database.number("SELECT COUNT(*) FROM redlock_fence")).isZero();
  }

  @Test
  void readersFenceWritersButNotEachOther() throws SQLException {
    claim(writer(10, "a"));
    claim(reader(30, "a"));
    claim(reader(30, "a"));
    claim(reader(20, "a"));
    assertStale(writer(10, "a"));
    assertStale(writer(25, "a"));

    claim(writer(40, "a"));
    assertStale(reader(30, "a"));
  }

  @Test
  void permitsAreFencedBySlot() throws SQLException {
    claim(permit(30, "a", 0));
    claim(permit(20, "a", 1));

    assertStale(writer(5, "a"));
    assertStale(permit(25, "a", 0));
    assertStale(permit(10, "a", 1));
  }

  @Test
  void aMultiLockFencesAndIsFencedByEachOfItsNames() throws SQLException {
    claim(writer(10, "a", "b", "c"));
    assertStale(writer(9, "a"));
    assertStale(writer(9, "c"));

    claim(writer(20, "b"));
    assertThatThrownBy(() -> claim(writer(10, "a", "b", "c")))
        .isInstanceOf(StaleTokenException.class)
        .hasMessageContaining("'b'");
  }

  @Test
  void namesAreComparedExactly() throws SQLException {
    List<String> names =
        List.of(
            "cafe",
            "CAFE",
            "café",
            "cafe\u0301",
            "cafe ",
            " cafe",
            "cafe\0",
            "ss",
            "ß",
            "😀",
            "😁",
            "redlock_x",
            "'; DROP TABLE redlock_fence; --",
            "\\",
            "é".repeat(512),
            "é".repeat(511) + "è");
    // Tokens fall, so a name that shared an earlier one's row would be refused.
    long token = 100;
    for (String name : names) {
      claim(writer(token--, name));
    }
    assertThat(database.number("SELECT COUNT(*) FROM redlock_fence")).isEqualTo(names.size());
    names.forEach(name -> assertStale(writer(1, name)));
  }

  @Test
  void anOpenClaimDelaysNoOtherName() throws Exception {
    try (Connection open = begin()) {
      guard.claim(open, writer(10, "a"));
      // Enough names to fall on both sides of it, and into its bucket.
      List<String> others = new ArrayList<>();
      for (int i = 0; others.size() < 20; i++) {
        if (i < 15 || FenceUpsert.bucketOf("other-" + i) == FenceUpsert.bucketOf("a")) {
          others.add("other-" + i);
        }
      }
      Future<?> claims =
          threads.submit(() -> {
            claim(writer(10, others.toArray(String[]::new)));
            return null;
          });
      assertThat(claims).succeedsWithin(20, SECONDS);
    }
  }

  @Test
  void agreesWithAListOfAllEarlierClaims() throws SQLException {
    Random random = new Random(4);
    List<Lease> accepted = new ArrayList<>();
    for (int step = 0; step < 120; step++) {
      String name = "n" + random.nextInt(2);
      long token = 1L + step + random.nextInt(20);
      Lease lease = random.nextBoolean() ? reader(token, name) : writer(token, name);
      if (accepted.stream().anyMatch(earlier -> fences(earlier, lease))) {
        assertStale(lease);
      } else {
        claim(lease);
        accepted.add(lease);
      }
    }
    assertThat(accepted).hasSizeBetween(30, 100);
  }

  private static boolean fences(Lease earlier, Lease later) {
    return earlier.names().equals(later.names())
        && earlier.token() > later.token()
        && !(earlier.mode() == LockMode.READ && later.mode() == LockMode.READ);
  }
}
