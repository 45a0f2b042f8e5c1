package dev.redlock.jdbc;

import dev.redlock.jdbc.JobTable.Entry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Spaces the attempts at a job, so that a short outage does not use them all up. */
record BackOff(List<Duration> delays) {
  static final BackOff DEFAULT =
      new BackOff(
          List.of(
              Duration.ofSeconds(1),
              Duration.ofSeconds(10),
              Duration.ofMinutes(1),
              Duration.ofMinutes(10)));

  BackOff {
    if (delays.isEmpty() || delays.stream().anyMatch(Duration::isNegative)) {
      throw new IllegalArgumentException(
          "backOff needs one or more delays of zero or more, but got " + delays);
    }
  }

  /** How long the job must still rest. If its runner died, the rest began with that attempt. */
  Duration remaining(Entry entry) {
    Job job = entry.job();
    if (entry.finished() || job.state() != Job.State.FAILED) {
      return Duration.ZERO;
    }
    Duration delay = delays.get(Math.clamp(job.attempts(), 1, delays.size()) - 1);
    Duration rested = Duration.between(job.updatedAt(), Instant.now());
    // A time far in the future comes from a wrong clock, which must not stop the job for days.
    return rested.abs().compareTo(delay) >= 0 ? Duration.ZERO : delay.minus(rested);
  }
}
