package dev.redlock.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.jdbc.FenceGuard;
import dev.redlock.jdbc.StaleTokenException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.BitSet;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A process that adds numbers to the shared set under the lock. It never asks whether its lease is
 * still valid before it writes, since a pause can always come right after the answer.
 *
 * <p>It takes orders on its input, one a line: a {@link Fault.Kind} to wait at that point for
 * {@link #GO}, or {@link #STOP}. It reports on its output.
 */
public final class Worker {
  static final int COUNT = 5;
  static final String PREFIX = "lock:";
  static final String LOCK_NAME = "shared-set";
  static final Duration LEASE_TIME = Duration.ofMillis(750);
  static final Duration MAX_LEASE_TIME = Duration.ofSeconds(2);

  static final String GO = "go";
  static final String STOP = "stop";
  static final String READY = "ready";
  static final String ACQUIRED = "acquired";
  static final String WAITING = "waiting";
  static final String HOLD = "hold ";

  private static final Duration WAIT = Duration.ofSeconds(2);

  private final BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
  private final int number;
  private final boolean fenced;
  private final Connection connection;
  private String order = "";

  private Worker(int number, boolean fenced, Connection connection) {
    this.number = number;
    this.fenced = fenced;
    this.connection = connection;
  }

  /** Takes its number, whether to use the guard, the database's URL and the nodes. */
  public static void main(String[] arguments) throws Exception {
    try (Connection connection = DriverManager.getConnection(arguments[2]);
        Redlock redlock =
            Redlock.builder()
                .nodes(arguments[3])
                .keyPrefix(PREFIX)
                .leaseTime(LEASE_TIME)
                .maxLeaseTime(MAX_LEASE_TIME)
                .build()) {
      connection.setAutoCommit(false);
      new Worker(Integer.parseInt(arguments[0]), Boolean.parseBoolean(arguments[1]), connection)
          .work(redlock.lock(LOCK_NAME));
    }
  }

  private void work(DistributedLock lock) throws IOException, SQLException, InterruptedException {
    System.out.println(READY);
    order = orders.readLine();
    int element = number;
    while (!STOP.equals(order)) {
      try {
        long requested = System.nanoTime();
        System.out.println(HOLD + hold(lock.acquire(WAIT), element, requested).toLine());
        element += COUNT;
      } catch (LockTimeoutException | QuorumUnavailableException e) {
        System.err.println("worker " + (number + 1) + ": " + e.getMessage());
      }
      Thread.sleep(ThreadLocalRandom.current().nextInt(80));
      if (orders.ready()) {
        order = orders.readLine();
      }
    }
  }

  private Hold hold(Lease lease, int element, long requested)
      throws IOException, SQLException, InterruptedException {
    long acquired = System.nanoTime();
    long validUntil = promise(lease, acquired);
    System.out.println(ACQUIRED);
    boolean acknowledged = true;
    try {
      waitIfOrdered(Fault.Kind.PAUSE_BEFORE_CLAIM);
      if (fenced) {
        new FenceGuard().claim(connection, lease);
      }
      BitSet set = SharedSet.read(connection);
      waitIfOrdered(Fault.Kind.PAUSE_AFTER_READ);
      // Now and then the work outlasts the lease time, so that faults also meet renewals.
      int steps = ThreadLocalRandom.current().nextInt(1000) == 0 ? 100 : 0;
      for (int step = 0; step < steps; step++) {
        Thread.sleep(10);
        validUntil = promise(lease, validUntil);
      }
      set.set(element);
      SharedSet.write(connection, set);
      connection.commit();
    } catch (StaleTokenException e) {
      connection.rollback();
      acknowledged = false;
    }
    long finished = System.nanoTime();
    validUntil = Math.min(promise(lease, validUntil), finished);
    lease.release();
    return new Hold(
        number, element, lease.token(), requested, acquired, validUntil, finished, acknowledged);
  }

  /** The clock is read first, so a pause in between can only make the result too early. */
  private static long promise(Lease lease, long promisedSoFar) {
    long now = System.nanoTime();
    Duration remaining = lease.remaining();
    return remaining.isZero() ? promisedSoFar : Math.max(promisedSoFar, now + remaining.toNanos());
  }

  private void waitIfOrdered(Fault.Kind point) throws IOException {
    if (point.name().equals(order)) {
      System.out.println(WAITING);
      order = orders.readLine();
    }
  }
}
