package dev.redlock.examples;

import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.jdbc.Job;
import dev.redlock.jdbc.JobFailedException;
import dev.redlock.jdbc.JobLedger;
import dev.redlock.jdbc.StaleTokenException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** A payment provider delivers its callback more than once, and the wallet is credited once. */
public final class PaymentCallback {
  private static final Duration WAIT = Duration.ofSeconds(10);
  private static final String DUPLICATE_KEY = "23505";

  private final JobLedger ledger;

  PaymentCallback(Redlock redlock, DataSource database) {
    this.ledger = JobLedger.builder("payment", redlock, database).build();
  }

  /** Returns the HTTP answer. Anything but 200 makes the provider deliver again. */
  String handle(String paymentId, long cents) throws SQLException, InterruptedException {
    try {
      Job job = ledger.runOrThrow(paymentId, Long.toString(cents), WAIT, PaymentCallback::credit);
      return "200 " + job.result();
    } catch (JobFailedException e) {
      return "500";
    } catch (LockTimeoutException | QuorumUnavailableException | StaleTokenException e) {
      return "503";
    }
  }

  private static String credit(Connection connection, Job job, Lease lease) throws SQLException {
    long cents = Long.parseLong(Objects.requireNonNull(job.payload()));
    // PostgreSQL needs the savepoint to go on after an error.
    Savepoint beforeInsert = connection.setSavepoint();
    try {
      Sandbox.update(connection, "INSERT INTO payment VALUES (?, ?)", job.key(), cents);
    } catch (SQLException e) {
      if (!DUPLICATE_KEY.equals(e.getSQLState())) {
        throw e;
      }
      // The last defence. It also holds against code that knows nothing of the ledger.
      connection.rollback(beforeInsert);
      return "already booked";
    }
    Sandbox.update(connection, "UPDATE wallet SET cents = cents + ?", cents);
    return "credited " + cents;
  }

  /** Runs the demonstration. */
  public static void main(String[] arguments) throws Exception {
    try (Sandbox sandbox = new Sandbox()) {
      demonstrate(sandbox, System.out::println);
    }
  }

  static void demonstrate(Sandbox sandbox, Consumer<String> out) throws Exception {
    sandbox.execute("CREATE TABLE wallet AS SELECT 0 AS cents");
    sandbox.execute("CREATE TABLE payment (id VARCHAR(64) PRIMARY KEY, cents BIGINT)");
    String wallet = "SELECT cents FROM wallet";

    List<String> answers = Sandbox.atOnce(2, number -> () -> deliver(sandbox, number));
    out.accept(
        "Delivered twice at once: %s. Wallet: %s".formatted(answers, sandbox.number(wallet)));
    out.accept(
        "Again later: %s. Wallet: %s".formatted(deliver(sandbox, 2), sandbox.number(wallet)));

    sandbox.execute("DELETE FROM redlock_job WHERE ledger = 'payment'");
    out.accept(
        "Again after somebody emptied the ledger: %s. Wallet: %s"
            .formatted(deliver(sandbox, 0), sandbox.number(wallet)));
  }

  private static String deliver(Sandbox sandbox, int instance) throws Exception {
    return new PaymentCallback(sandbox.instance(instance), sandbox.database()).handle("p-81", 2500);
  }
}
