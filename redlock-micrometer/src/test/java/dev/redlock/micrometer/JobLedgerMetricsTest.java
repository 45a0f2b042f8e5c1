package dev.redlock.micrometer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Redlock;
import dev.redlock.jdbc.JobBody;
import dev.redlock.jdbc.JobLedger;
import dev.redlock.jdbc.Schema;
import dev.redlock.testkit.RedisNodes;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import org.h2.jdbcx.JdbcConnectionPool;
import org.junit.jupiter.api.Test;

class JobLedgerMetricsTest {
  private static final Duration WAIT = Duration.ofSeconds(20);
  private static final JobBody FAILS =
      (_, _, _) -> {
        throw new IllegalStateException("declined");
      };
  private static final JobBody SLOW =
      (_, _, _) -> {
        Thread.sleep(20);
        return null;
      };

  private final MeterRegistry registry = new SimpleMeterRegistry();

  @Test
  void showsAttemptsOpenJobsAndJobsThatRanOutOfAttempts() throws Exception {
    JdbcConnectionPool database = JdbcConnectionPool.create("jdbc:h2:mem:metrics", "", "");
    try (RedisNodes nodes = RedisNodes.start(1);
        Redlock redlock =
            Redlock.builder().nodes(nodes.uris()).maxLeaseTime(Duration.ofSeconds(1)).build();
        Connection connection = database.getConnection()) {
      JobLedger ledger =
          JobLedger.builder("pay", redlock, database).maxAttempts(2).backOff(Duration.ZERO).build();
      new JobLedgerMetrics(ledger).bindTo(registry);
      assertThat(open("waiting")).isNaN();
      Schema.create(database);

      ledger.runOrThrow("paid", null, WAIT, SLOW);
      ledger.runOrThrow("paid", null, WAIT, SLOW);
      for (String key : List.of("once", "often", "often", "often")) {
        assertThat(ledger.run(key, WAIT, FAILS).succeeded()).isFalse();
      }
      ledger.submit(connection, "later", null);

      assertThat(attempts("success").count()).isOne();
      assertThat(attempts("success").totalTime(MILLISECONDS)).isGreaterThanOrEqualTo(20);
      assertThat(attempts("failure").count()).isEqualTo(3);
      assertThat(registry.get("redlock.job.exhausted").functionCounter().count()).isOne();
      assertThat(List.of(open("waiting"), open("running"), open("failed")))
          .containsExactly(1.0, 0.0, 2.0);
    } finally {
      database.dispose();
    }
  }

  private FunctionTimer attempts(String outcome) {
    return registry
        .get("redlock.job.attempts")
        .tags("ledger", "pay", "outcome", outcome)
        .functionTimer();
  }

  private double open(String state) {
    return registry.get("redlock.job.open").tags("ledger", "pay", "state", state).gauge().value();
  }
}
