package dev.redlock.jdbc;

import dev.redlock.RedlockException;
import dev.redlock.jdbc.JobTable.Entry;
import org.jspecify.annotations.Nullable;

/**
 * {@link JobLedger#runOrThrow} ended, and the job has not succeeded. If that call made an attempt,
 * the cause is what the attempt threw.
 */
public final class JobFailedException extends RedlockException {
  private static final long serialVersionUID = 1L;

  private final Job job;
  private final boolean outOfAttempts;

  JobFailedException(String ledger, Entry entry, @Nullable Exception cause) {
    super(
        "%s of ledger %s has not succeeded. %s"
            .formatted(
                entry.job(),
                ledger,
                entry.finished()
                    ? "It is out of attempts. Fix the cause, and then reopen it"
                    : "It can be tried again after its back-off"),
        cause);
    this.job = entry.job();
    this.outOfAttempts = entry.finished();
  }

  /** Returns the job's record. */
  public Job job() {
    return job;
  }

  /**
   * Returns true if the job will not run again until it is {@linkplain JobLedger#reopen reopened}.
   */
  public boolean outOfAttempts() {
    return outOfAttempts;
  }
}
