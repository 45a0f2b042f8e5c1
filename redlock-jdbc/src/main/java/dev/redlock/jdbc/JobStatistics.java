package dev.redlock.jdbc;

import java.time.Duration;

/**
 * What one {@link JobLedger} object has done since it was built.
 *
 * @param successes how many attempts succeeded
 * @param successTime how long those took together
 * @param failures how many attempts failed
 * @param failureTime how long those took together
 * @param outOfAttempts how many jobs it saw use up their last attempt
 */
public record JobStatistics(
    long successes, Duration successTime, long failures, Duration failureTime, long outOfAttempts) {

  static final JobStatistics NONE = new JobStatistics(0, Duration.ZERO, 0, Duration.ZERO, 0);

  JobStatistics plusSuccess(Duration time) {
    return new JobStatistics(
        successes + 1, successTime.plus(time), failures, failureTime, outOfAttempts);
  }

  JobStatistics plusFailure(Duration time) {
    return new JobStatistics(
        successes, successTime, failures + 1, failureTime.plus(time), outOfAttempts);
  }

  JobStatistics plusOutOfAttempts() {
    return new JobStatistics(successes, successTime, failures, failureTime, outOfAttempts + 1);
  }
}
