package dev.redlock.jdbc;

import static dev.redlock.jdbc.Database.SQL;

import dev.redlock.Redlock;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * An empty ledger with two attempts a job and no back-off, and a table that shows each committed
 * run.
 */
@ParameterizedClass(name = "{0}")
@EnumSource(Database.class)
abstract class LedgerFixture {
  static final Duration WAIT = Duration.ofSeconds(20);

  static final JobBody WRITES =
      (connection, job, lease) -> {
        SQL.update(connection, "INSERT INTO effect VALUES (?)", job.attempts());
        return "done " + job.payload();
      };
  static final JobBody WRITES_AND_FAILS =
      (connection, job, lease) -> {
        WRITES.run(connection, job, lease);
        throw new IllegalStateException("card declined");
      };
  static final JobBody MUST_NOT_RUN =
      (connection, job, lease) -> {
        throw new AssertionError("The body ran for " + job);
      };

  static Redlock redlock;

  @Parameter Database database;

  @AutoClose("shutdownNow")
  final ExecutorService threads = Executors.newCachedThreadPool();

  final List<Job> reported = new CopyOnWriteArrayList<>();
  JobLedger ledger;

  @BeforeAll
  static void connect() {
    redlock = Nodes.connect(Nodes.shared().uris());
  }

  @AfterAll
  static void disconnect() {
    redlock.close();
  }

  @BeforeEach
  void emptyTheLedger() throws SQLException {
    database.execute("CREATE TABLE IF NOT EXISTS effect (attempt INT)");
    database.execute("DELETE FROM effect");
    database.execute("DELETE FROM redlock_job");
    ledger = builder(redlock).build();
  }

  JobLedger.Builder builder(Redlock client) throws SQLException {
    return JobLedger.builder("test", client, database.dataSource())
        .maxAttempts(2)
        .backOff(Duration.ZERO)
        .listener(reported::add);
  }

  /** The numbers of the attempts whose writes were committed. */
  List<String> effects() throws SQLException {
    return database.strings("SELECT attempt FROM effect");
  }
}
