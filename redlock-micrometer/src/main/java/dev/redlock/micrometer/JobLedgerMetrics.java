package dev.redlock.micrometer;

import dev.redlock.jdbc.Job;
import dev.redlock.jdbc.JobLedger;
import dev.redlock.jdbc.JobStatistics;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Meters for a job ledger: {@code new JobLedgerMetrics(ledger).bindTo(registry)}. It needs {@code
 * redlock-jdbc} on the class path. Each meter has the tag {@code ledger}.
 *
 * <ul>
 *   <li>{@code redlock.job.attempts}: a timer of this process's attempts, by {@code outcome}
 *   <li>{@code redlock.job.exhausted}: a counter of the jobs that ran out of attempts here
 *   <li>{@code redlock.job.open}: a gauge of the jobs of all processes that still need an attempt
 *       or a report, by {@code state}. Each reading is a query, and is NaN if the query fails.
 * </ul>
 */
public final class JobLedgerMetrics implements MeterBinder {
  private final JobLedger ledger;

  /** Makes the meters of one ledger. */
  @SuppressWarnings("exports") // Whoever has a ledger reads its module already.
  public JobLedgerMetrics(JobLedger ledger) {
    this.ledger = Objects.requireNonNull(ledger, "ledger");
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    bindAttempts(registry, "success", JobStatistics::successes, JobStatistics::successTime);
    bindAttempts(registry, "failure", JobStatistics::failures, JobStatistics::failureTime);
    FunctionCounter.builder("redlock.job.exhausted", ledger, it -> it.statistics().outOfAttempts())
        .description("Jobs that ran out of attempts")
        .tag("ledger", ledger.name())
        .register(registry);
    for (Job.State state : List.of(Job.State.WAITING, Job.State.RUNNING, Job.State.FAILED)) {
      Gauge.builder("redlock.job.open", () -> countOpen(state))
          .description("Jobs that still need an attempt or a report")
          .tags("ledger", ledger.name(), "state", state.name().toLowerCase(Locale.ROOT))
          .register(registry);
    }
  }

  private void bindAttempts(
      MeterRegistry registry,
      String outcome,
      ToLongFunction<JobStatistics> count,
      Function<JobStatistics, Duration> time) {
    FunctionTimer.builder(
            "redlock.job.attempts",
            ledger,
            it -> count.applyAsLong(it.statistics()),
            it -> time.apply(it.statistics()).toMillis(),
            TimeUnit.MILLISECONDS)
        .description("Attempts at jobs")
        .tags("ledger", ledger.name(), "outcome", outcome)
        .register(registry);
  }

  private double countOpen(Job.State state) {
    try {
      return (double) ledger.countOpen(state);
    } catch (SQLException e) {
      // Micrometer logs this and reports NaN.
      throw new IllegalStateException("Cannot count the jobs of ledger " + ledger.name(), e);
    }
  }
}
