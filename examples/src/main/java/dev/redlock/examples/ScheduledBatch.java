package dev.redlock.examples;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.jdbc.Job;
import dev.redlock.jdbc.JobLedger;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;

/**
 * Every instance's scheduler fires, and each day's fee is still charged once. A lock alone would
 * not do: an instance that fires late finds it free again. The day is the job's key.
 */
public final class ScheduledBatch {
  private final JobLedger ledger;

  ScheduledBatch(Redlock redlock, DataSource database, Consumer<String> pager) {
    this.ledger =
        JobLedger.builder("daily-fee", redlock, database)
            .listener(job -> pager.accept("ALERT: " + job))
            .build();
  }

  /** Call this from each instance's scheduler, with the day that the run is for. */
  void onSchedule(LocalDate day) throws SQLException {
    // If the attempt fails, recover() repeats it, and the listener hears if that fails too.
    var _ = ledger.tryRun(day.toString(), null, ScheduledBatch::chargeFees);
  }

  /** Call this from each instance's scheduler too, every minute or so. */
  List<Job> recover() throws SQLException {
    return ledger.recover(ScheduledBatch::chargeFees);
  }

  private static String chargeFees(Connection connection, Job job, Lease lease)
      throws SQLException {
    int accounts = Sandbox.update(connection, "UPDATE customer SET fees = fees + 1");
    Sandbox.update(connection, "INSERT INTO fee_report VALUES (?, ?)", job.key(), accounts);
    return accounts + " customers charged";
  }

  /** Runs the demonstration. */
  public static void main(String[] arguments) throws Exception {
    try (Sandbox sandbox = new Sandbox()) {
      demonstrate(sandbox, System.out::println);
    }
  }

  static void demonstrate(Sandbox sandbox, Consumer<String> out) throws Exception {
    sandbox.execute("CREATE TABLE customer AS SELECT x AS id, 0 AS fees FROM SYSTEM_RANGE(1, 100)");
    sandbox.execute("CREATE TABLE fee_report (fee_day VARCHAR(10), customers INT)");
    String fees = "SELECT MAX(fees) FROM customer";
    LocalDate monday = LocalDate.of(2027, 1, 4);

    List<ScheduledBatch> instances =
        Sandbox.atOnce(
            Sandbox.INSTANCES,
            number ->
                () -> {
                  var batch = new ScheduledBatch(sandbox.instance(number), sandbox.database(), out);
                  batch.onSchedule(monday);
                  return batch;
                });
    out.accept("Monday: all instances fire at once. Fees each: " + sandbox.number(fees));
    instances.get(2).onSchedule(monday);
    out.accept("Monday: one fires again, late. Fees each: " + sandbox.number(fees));

    sandbox.execute("ALTER TABLE fee_report ADD CONSTRAINT outage CHECK (fee_day < '2027-01-05')");
    instances.getFirst().onSchedule(monday.plusDays(1));
    out.accept("Tuesday: the run fails half way. Fees each: " + sandbox.number(fees));

    sandbox.execute("ALTER TABLE fee_report DROP CONSTRAINT outage");
    // The job rests for a second after its failure, and recovery skips it until then.
    List<Job> recovered = instances.get(1).recover();
    while (recovered.isEmpty()) {
      Thread.sleep(200);
      recovered = instances.get(1).recover();
    }
    out.accept("Another instance recovers: " + recovered);
    out.accept("Fees each: " + sandbox.number(fees));
  }
}
