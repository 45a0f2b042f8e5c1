package dev.redlock.examples;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.jdbc.FenceGuard;
import dev.redlock.jdbc.StaleTokenException;
import dev.redlock.jdbc.TransactionRunner;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;

/**
 * Stock that is never oversold. The conditional update ensures that, and it needs no lock. The lock
 * and the guard are for the rule that needs a read before the write: one unit for each buyer.
 */
public final class Stock {
  private static final Duration WAIT = Duration.ofSeconds(30);

  private final FenceGuard guard = new FenceGuard();
  private final Redlock redlock;
  private final TransactionRunner transactions;

  Stock(Redlock redlock, DataSource database) {
    this.redlock = redlock;
    this.transactions = TransactionRunner.of(database);
  }

  boolean buy(String sku, String buyer) throws SQLException, InterruptedException {
    Lease lease = redlock.lock("stock:" + sku).acquire(WAIT);
    try {
      return buy(sku, buyer, lease);
    } finally {
      // Not close(), which throws after a loss: a sale that the guard let through stands.
      lease.release();
    }
  }

  private boolean buy(String sku, String buyer, Lease lease) throws SQLException {
    return transactions.inTransaction(connection -> {
      guard.claim(connection, lease);
      String bought = "SELECT COUNT(*) FROM sale WHERE sku = ? AND buyer = ?";
      String take = "UPDATE stock SET units = units - 1 WHERE sku = ? AND units >= 1";
      if (Sandbox.number(connection, bought, sku, buyer) > 0
          || Sandbox.update(connection, take, sku) == 0) {
        return false;
      }
      Sandbox.update(connection, "INSERT INTO sale VALUES (?, ?)", sku, buyer);
      return true;
    });
  }

  /** Runs the demonstration. */
  public static void main(String[] arguments) throws Exception {
    try (Sandbox sandbox = new Sandbox()) {
      demonstrate(sandbox, System.out::println);
    }
  }

  static void demonstrate(Sandbox sandbox, Consumer<String> out) throws Exception {
    sandbox.execute("CREATE TABLE stock AS SELECT 'lamp' AS sku, 10 AS units");
    sandbox.execute("CREATE TABLE sale (sku VARCHAR(20), buyer VARCHAR(20))");

    Lease paused =
        sandbox.instance(0).lock("stock:lamp").holdAtMost(Duration.ofSeconds(1)).acquire(WAIT);
    out.accept("10 lamps. One request takes the lock and stalls past its lease.");

    List<Boolean> sold =
        Sandbox.atOnce(
            50,
            request ->
                () ->
                    new Stock(sandbox.instance(request), sandbox.database())
                        .buy("lamp", "buyer " + request / 2));
    out.accept(
        "25 buyers click twice each. Sold: %s, to %s buyers. Left: %s"
            .formatted(
                Collections.frequency(sold, true),
                sandbox.number("SELECT COUNT(DISTINCT buyer) FROM sale"),
                sandbox.number("SELECT units FROM stock")));

    try {
      new Stock(sandbox.instance(0), sandbox.database()).buy("lamp", "late buyer", paused);
      out.accept("The stalled request wakes and gets past the guard.");
    } catch (StaleTokenException e) {
      out.accept("The stalled request wakes and is refused: its token is stale.");
    }
  }
}
