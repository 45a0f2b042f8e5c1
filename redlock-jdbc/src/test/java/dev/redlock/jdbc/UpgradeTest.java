package dev.redlock.jdbc;

import static dev.redlock.jdbc.HandMadeLease.permit;
import static dev.redlock.jdbc.HandMadeLease.reader;
import static dev.redlock.jdbc.HandMadeLease.writer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.LongFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tables that release 0.1.0 has made and filled, and clients of both releases side by side. */
class UpgradeTest extends LedgerFixture {
  private static final long LONG_AGO = 1_790_000_000_000L;
  private static final Sql OLD = new Sql("old_");

  private final FenceGuard guard = new FenceGuard(OLD.tablePrefix());

  @BeforeEach
  void createTheOldTables() throws IOException, SQLException {
    String dialect =
        switch (database) {
          case H2 -> "h2";
          case POSTGRESQL -> "postgresql";
          case MARIADB -> "mysql";
        };
    for (String table : List.of("fence", "watermark", "job")) {
      database.execute("DROP TABLE IF EXISTS old_" + table);
    }
    try (InputStream in =
        getClass().getResourceAsStream("/release-0.1.0/schema-" + dialect + ".sql")) {
      for (String statement : new String(in.readAllBytes(), UTF_8).strip().split(";\\R", -1)) {
        database.execute(OLD.named(statement));
      }
    }
  }

  @Test
  void oldFenceRowsAndWatermarksStillFence() throws SQLException {
    for (Lease lease : List.of(writer(20, "é"), reader(20, "r"), permit(20, "s", 1))) {
      assertThat(oldClientAccepts(lease)).isTrue();
    }
    database.execute(
        "UPDATE old_watermark SET token = 20 WHERE bucket = ?", FenceUpsert.bucketOf("pruned"));
    guard.checkTables(database.dataSource());
    Schema.create(database.dataSource(), guard.tablePrefix());

    assertThat(
            List.of(writer(19, "é"), writer(19, "r"), permit(19, "s", 1, 2), writer(19, "pruned")))
        .noneMatch(this::newClientAccepts);
    assertThat(
            List.of(writer(20, "é"), reader(19, "r"), permit(19, "s", 0, 2), writer(21, "pruned")))
        .allMatch(this::newClientAccepts);
  }

  @Test
  void clientsOfBothReleasesFenceEachOther() throws SQLException {
    List<LongFunction<Lease>> kinds =
        List.of(token -> writer(token, "a"), token -> permit(token, "s", 1, 2));
    for (LongFunction<Lease> kind : kinds) {
      assertThat(newClientAccepts(kind.apply(20))).isTrue();
      assertThat(oldClientAccepts(kind.apply(10))).isFalse();
      assertThat(oldClientAccepts(kind.apply(40))).isTrue();
      assertThat(newClientAccepts(kind.apply(30))).isFalse();
    }
    assertThat(newClientAccepts(reader(60, "a"))).isTrue();
    assertThat(oldClientAccepts(writer(50, "a"))).isFalse();

    assertThat(newClientAccepts(writer(60, "s"))).isTrue();
    assertThat(oldClientAccepts(permit(50, "s", 0))).isFalse();
    assertThat(newClientAccepts(permit(70, "s", 0, 2))).isTrue();
    assertThat(oldClientAccepts(writer(90, "s"))).isTrue();
    assertThat(newClientAccepts(permit(80, "s", 1, 2))).isFalse();
  }

  @Test
  void oldJobsInEveryStateAreReadAndRecovered() throws Exception {
    addOldJob("waiting", "WAITING", 0, false, null, null);
    addOldJob("running", "RUNNING", 1, false, null, null);
    addOldJob("failed", "FAILED", 2, false, null, "java.io.IOException: reset");
    addOldJob("exhausted", "FAILED", 3, false, null, "declined");
    addOldJob("reported", "FAILED", 3, true, null, "declined");
    addOldJob("payé", "SUCCESS", 1, true, "credited 😀", null);
    JobLedger old =
        JobLedger.builder("payment", redlock, database.dataSource())
            .tablePrefix(OLD.tablePrefix())
            .listener(reported::add)
            .build();

    assertThat(old.run("payé", WAIT, MUST_NOT_RUN).result()).isEqualTo("credited 😀");
    assertThat(old.recover(WRITES).stream().filter(Job::succeeded))
        .allMatch(job -> "done 5 €".equals(job.result()))
        .extracting(Job::key)
        .containsExactly("failed", "running", "waiting");
    assertThat(reported).extracting(Job::key).containsExactly("exhausted");
    assertThat(old.failed(10)).extracting(Job::key).containsExactly("exhausted", "reported");
  }

  private void addOldJob(
      String key, String state, int attempts, boolean settled, String result, String failure)
      throws SQLException {
    long token = attempts == 0 ? 0 : LONG_AGO * 1000;
    database.execute(
        "INSERT INTO old_job VALUES ('payment', ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        key.getBytes(UTF_8),
        state,
        token,
        attempts,
        settled,
        "5 €",
        result,
        failure,
        LONG_AGO);
  }

  private boolean oldClientAccepts(Lease lease) throws SQLException {
    try (Connection connection = database.begin()) {
      long highest =
          new ClaimOfFirstRelease(OLD, connection, lease, lease.names().getFirst()).execute();
      if (highest > lease.token()) {
        return false;
      }
      connection.commit();
      return true;
    }
  }

  private boolean newClientAccepts(Lease lease) {
    try (Connection connection = database.begin()) {
      guard.claim(connection, lease);
      connection.commit();
      return true;
    } catch (StaleTokenException e) {
      return false;
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }
}
