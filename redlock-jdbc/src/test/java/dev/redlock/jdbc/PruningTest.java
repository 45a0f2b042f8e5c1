package dev.redlock.jdbc;

import static dev.redlock.jdbc.Database.SQL;
import static dev.redlock.jdbc.HandMadeLease.permit;
import static dev.redlock.jdbc.HandMadeLease.reader;
import static dev.redlock.jdbc.HandMadeLease.writer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PruningTest extends GuardFixture {
  /** Names that share a watermark with "a". */
  private static final String[] NEIGHBOURS =
      IntStream.iterate(0, i -> i + 1)
          .mapToObj(i -> "n" + i)
          .filter(name -> FenceUpsert.bucketOf(name) == FenceUpsert.bucketOf("a"))
          .limit(510)
          .toArray(String[]::new);

  @Test
  void aStaleHolderStaysOutAfterItsRowIsGone() throws SQLException {
    claim(writer(20, "a"));
    claim(reader(30, "b"));

    assertThat(prune(Duration.ZERO)).isEqualTo(2);

    assertThat(database.number("SELECT COUNT(*) FROM redlock_fence")).isZero();
    Stream.of(writer(10, "a"), reader(10, "a"), writer(29, "b")).forEach(this::assertStale);
    claim(writer(20, "a"));
    claim(writer(31, "b"));
  }

  @Test
  void aRefusedClaimThatIsCommittedAnywayOpensNoDoor() throws SQLException {
    claim(writer(20, "a"));
    prune(Duration.ZERO);
    try (Connection careless = begin()) {
      assertThatThrownBy(() -> guard.claim(careless, writer(10, "a")))
          .isInstanceOf(StaleTokenException.class);
      careless.commit();
    }
    assertStale(writer(10, "a"));
  }

  @Test
  void aSnapshotFromBeforeThePruningLetsNoStaleHolderIn() throws SQLException {
    database.execute("CREATE TABLE IF NOT EXISTS unrelated (id INT)");
    try (Connection stale = begin()) {
      SQL.query(stale, row -> true, "SELECT COUNT(*) FROM unrelated");
      claim(writer(20, "a"));
      assertThat(prune(Duration.ZERO)).isOne();

      assertThatThrownBy(() -> guard.claim(stale, writer(10, "a")))
          .satisfiesAnyOf(
              e -> assertThat(e).isInstanceOf(StaleTokenException.class),
              e -> assertThat(RetryingRunner.isConflict(e)).isTrue());
    }
  }

  @Test
  void aLongHolderThatKeepsClaimingOutlivesThePruningOfLaterTokens() throws SQLException {
    claim(writer(10, "a"));
    claim(writer(20, NEIGHBOURS[0]));
    database.execute("UPDATE redlock_fence SET claimed_at = claimed_at - 7200000");
    claim(writer(10, "a"));

    assertThat(prune(Duration.ofHours(1))).isOne();

    claim(writer(10, "a"));
    assertStale(writer(10, NEIGHBOURS[0]));
  }

  @Test
  void aTokenFromTheFutureNeverBecomesAWatermark() throws SQLException {
    long now = System.currentTimeMillis() * 1000;
    claim(writer(2 * now, "a"));

    assertThat(prune(Duration.ZERO)).isZero();

    claim(writer(now, NEIGHBOURS[0]));
    assertStale(writer(now, "a"));
  }

  @Test
  void aClientWhoseClockIsDaysBehindGetsNoFreshTokenPruned() throws SQLException {
    long now = System.currentTimeMillis() * 1000;
    claim(writer(now, "a"));
    database.execute("UPDATE redlock_fence SET claimed_at = claimed_at - 864000000");

    assertThat(prune(Duration.ofDays(7))).isZero();

    claim(writer(now - 1, NEIGHBOURS[0]));
  }

  @Test
  void aSemaphoreStillFencesAMutexWhileItsRowsArePruned() throws SQLException {
    claim(permit(20, "a", 0, 2));
    database.execute("UPDATE redlock_fence SET claimed_at = 1 WHERE slot = 0");
    claim(permit(30, "a", 1, 2));

    assertThat(prune(Duration.ofHours(1))).isOne();
    assertStale(writer(25, "a"));

    prune(Duration.ZERO);
    assertThat(database.number("SELECT COUNT(*) FROM redlock_fence"))
        .isEqualTo(database == Database.H2 ? 1 : 0);
    assertStale(writer(25, "a"));
    claim(writer(40, "a"));
  }

  @Test
  void pruningDoesNotWaitForAnOpenClaim() throws SQLException {
    claim(writer(10, "a"));
    claim(writer(10, "b"));
    try (Connection open = begin()) {
      guard.claim(open, writer(20, "a"));
      assertThat(prune(Duration.ZERO)).isOne();
      open.commit();
    }
    assertStale(writer(10, "a"));
  }

  @Test
  void pruningAmidClaimsNeverLetsTheAcceptedTokensFall() throws Exception {
    AtomicLong highestCommitted = new AtomicLong();
    AtomicLong refused = new AtomicLong();
    AtomicBoolean enough = new AtomicBoolean();
    Callable<Boolean> holder =
        () -> {
          while (!enough.get()) {
            long fence = highestCommitted.get();
            claimUnlessOvertaken(fence + 2, highestCommitted);
            Thread.sleep(ThreadLocalRandom.current().nextInt(8));
            if (fence > 1) {
              assertStale(writer(fence - 1, "a"));
              refused.incrementAndGet();
            }
          }
          return true;
        };
    List<Future<Boolean>> holders = List.of(threads.submit(holder), threads.submit(holder));
    try {
      long pruned = 0;
      while ((pruned < 20 || refused.get() < 20) && holders.stream().noneMatch(Future::isDone)) {
        pruned += prune(Duration.ZERO);
      }
    } finally {
      enough.set(true);
    }
    for (Future<Boolean> each : holders) {
      each.get();
    }
  }

  private void claimUnlessOvertaken(long token, AtomicLong highestCommitted) throws SQLException {
    try {
      claim(writer(token, "a"));
      highestCommitted.accumulateAndGet(token, Math::max);
    } catch (StaleTokenException overtaken) {
      // The other holder has moved on meanwhile.
    }
  }

  @Test
  void prunesMoreRowsThanOneBatchHolds() throws SQLException {
    try (Connection connection = begin()) {
      for (String name : NEIGHBOURS) {
        String insert = "INSERT INTO redlock_fence VALUES (?, ?, -1, 20, 0, 0)";
        SQL.update(connection, insert, FenceUpsert.bucketOf(name), name.getBytes(UTF_8));
      }
      connection.commit();
    }
    assertThat(prune(Duration.ofDays(1))).isEqualTo(NEIGHBOURS.length);
  }

  @Test
  void aMissingWatermarkIsAnErrorThatTheSchemaMends() throws SQLException {
    database.execute("DELETE FROM redlock_watermark");
    assertThatThrownBy(() -> claim(writer(10, "a")))
        .isInstanceOf(SQLException.class)
        .hasMessageContaining("Run the schema file again");

    Schema.create(database.dataSource());
    claim(writer(10, "a"));
  }

  private long prune(Duration idle) throws SQLException {
    return guard.prune(database.dataSource(), idle);
  }
}
