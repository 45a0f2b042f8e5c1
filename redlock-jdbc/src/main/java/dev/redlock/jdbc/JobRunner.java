package dev.redlock.jdbc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.jdbc.Attempt.Outcome;
import dev.redlock.jdbc.JobTable.Entry;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Waits for a job's back-off and its lock, and then makes an {@link Attempt}. */
final class JobRunner {
  private final Redlock redlock;
  private final TransactionRunner transactions;
  private final JobTable table;
  private final BackOff backOff;
  private final AtomicReference<JobStatistics> statistics =
      new AtomicReference<>(JobStatistics.NONE);

  JobRunner(Redlock redlock, TransactionRunner transactions, JobTable table, BackOff backOff) {
    this.redlock = redlock;
    this.transactions = transactions;
    this.table = table;
    this.backOff = backOff;
  }

  Outcome run(String key, @Nullable String payload, Duration wait, JobBody body)
      throws SQLException, InterruptedException {
    long start = System.nanoTime();
    Optional<Entry> known = find(key);
    for (Duration left = wait; ; left = left(wait, start)) {
      if (known.isPresent()) {
        // A repeat needs no lock, so it is answered even while the nodes are down.
        Duration rest = backOff.remaining(known.get());
        if (known.get().finished() || (!rest.isZero() && rest.compareTo(left) > 0)) {
          return Outcome.notTried(known.get());
        }
        NANOSECONDS.sleep(NANOSECONDS.convert(rest));
        left = left.minus(rest);
      }
      Outcome outcome = attemptAndRelease(key, payload, body, lock(key).acquire(left));
      if (outcome.tried()) {
        return outcome;
      }
      // Another runner made an attempt while we waited, or an earlier runner turned out to be dead.
      known = Optional.of(outcome.entry());
    }
  }

  Optional<Job> tryRun(String key, @Nullable String payload, JobBody body) throws SQLException {
    Optional<Entry> known = find(key);
    if (known.isPresent() && (known.get().finished() || isResting(known.get()))) {
      return known.map(Entry::job);
    }
    Optional<Lease> lease = lock(key).tryAcquire();
    return lease.isEmpty()
        ? Optional.empty()
        : Optional.of(attemptAndRelease(key, payload, body, lease.get()).job());
  }

  Optional<Entry> find(String key) throws SQLException {
    return transactions.inBookkeepingTransaction(connection -> table.find(connection, key));
  }

  boolean isResting(Entry entry) {
    return !backOff.remaining(entry).isZero();
  }

  DistributedLock lock(String key) {
    return redlock.lock("job:" + table.ledger() + ":" + key);
  }

  Attempt attempt(String key, Lease lease) {
    return new Attempt(table, transactions, backOff, statistics, key, lease);
  }

  @SuppressWarnings("NullAway") // The reference is never set to null.
  JobStatistics statistics() {
    return statistics.get();
  }

  private Outcome attemptAndRelease(String key, @Nullable String payload, JobBody body, Lease lease)
      throws SQLException {
    try {
      return attempt(key, lease).run(payload, body);
    } finally {
      // Not close(): what the database accepted stands, even if the lease was lost meanwhile.
      lease.release();
    }
  }

  private static Duration left(Duration wait, long start) {
    Duration left = wait.minusNanos(System.nanoTime() - start);
    return left.isNegative() ? Duration.ZERO : left;
  }
}
