package dev.redlock.jdbc;

import static dev.redlock.jdbc.Database.SQL;
import static dev.redlock.jdbc.HandMadeLease.permit;
import static dev.redlock.jdbc.HandMadeLease.reader;
import static dev.redlock.jdbc.HandMadeLease.writer;
import static dev.redlock.jdbc.Job.State.FAILED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.alibaba.druid.pool.DruidDataSource;
import dev.redlock.Lease;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** Druid's wall filter parses each statement, and refuses one that looks odd to it. */
class DruidWallTest extends LedgerFixture {

  @Test
  void everyStatementPassesTheWall() throws Exception {
    try (DruidDataSource druid = new DruidDataSource()) {
      druid.setUrl(database.url());
      druid.setFilters("wall");
      druid.setTestWhileIdle(false);
      druid.init();
      try (Connection connection = druid.getConnection()) {
        assertThatThrownBy(() -> SQL.update(connection, "DELETE FROM effect; DELETE FROM effect"))
            .hasMessageContaining("sql injection violation");
      }

      Schema.create(druid, "wall_");
      Schema.create(druid, "wall_");
      useTheGuard(druid);
      useTheLedger(druid);
    }
  }

  private static void useTheGuard(DataSource druid) throws SQLException {
    FenceGuard guard = new FenceGuard("wall_");
    guard.checkTables(druid);
    for (Lease lease : List.of(writer(1, "a"), permit(2, "a", 1, 2), reader(3, "a"))) {
      TransactionRunner.of(druid)
          .inTransaction(connection -> {
            guard.claim(connection, lease);
            return true;
          });
    }
    await().until(() -> guard.prune(druid, Duration.ZERO) > 0);
  }

  private static void useTheLedger(DataSource druid) throws Exception {
    JobLedger walled =
        JobLedger.builder("wall", redlock, druid).tablePrefix("wall_").maxAttempts(1).build();
    assertThat(walled.run("k", WAIT, WRITES_AND_FAILS).failure()).contains("card declined");
    assertThat(walled.countOpen(FAILED)).isOne();
    assertThat(walled.recover(MUST_NOT_RUN)).isEqualTo(walled.failed(10)).hasSize(1);
    assertThat(walled.reopen("k")).isTrue();
    assertThat(walled.recover(WRITES)).singleElement().matches(Job::succeeded);
  }
}
