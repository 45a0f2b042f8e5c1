package dev.redlock.jdbc;

import dev.redlock.Lease;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/** The work of a job. It may run several times, but at most one run commits its writes. */
@FunctionalInterface
public interface JobBody {

  /**
   * Does the work. An exception rolls it back and fails the attempt.
   *
   * @param connection the transaction that will record the success; it refuses to commit
   * @param job the key, the payload and the number of this attempt
   * @param lease the hold on this job's lock. Long work can check it and stop early.
   * @return a result to record, or null
   */
  @Nullable String run(Connection connection, Job job, Lease lease) throws Exception;
}
