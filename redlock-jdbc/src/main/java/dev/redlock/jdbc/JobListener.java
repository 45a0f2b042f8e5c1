package dev.redlock.jdbc;

/** Is told of jobs that need the attention of a person. */
@FunctionalInterface
public interface JobListener {

  /**
   * Called when {@link JobLedger#recover} finds a failed job with no attempts left. The job is
   * reported again if this method throws, or if the process dies in it.
   */
  void onOutOfAttempts(Job job);
}
