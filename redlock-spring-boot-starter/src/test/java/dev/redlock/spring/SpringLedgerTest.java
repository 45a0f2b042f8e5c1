package dev.redlock.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Redlock;
import dev.redlock.jdbc.Job;
import dev.redlock.jdbc.JobBody;
import dev.redlock.jdbc.JobLedger;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLTimeoutException;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The job ledger in Spring's transactions. */
class SpringLedgerTest {

  @ParameterizedTest
  @EnumSource
  void recoverySkipsAJobWhoseRowIsLocked(Warehouse warehouse) throws Exception {
    SpringTransactions transactions = warehouse.bean(SpringTransactions.class);
    JobLedger ledger =
        JobLedger.builder("skipping", warehouse.bean(Redlock.class), transactions).build();
    JobBody body = (_, _, _) -> null;

    try (Connection other = warehouse.bean(DataSource.class).getConnection();
        PreparedStatement statement =
            other.prepareStatement(
                "UPDATE redlock_job SET attempts = 1 WHERE ledger = 'skipping' AND job_key = ?")) {
      ledger.submit(other, "a", null);
      ledger.submit(other, "b", null);
      other.setAutoCommit(false);
      statement.setBytes(1, "a".getBytes(UTF_8));
      assertThat(statement.executeUpdate()).isOne();

      assertThat(ledger.recover(body)).extracting(Job::key).containsExactly("b");
      other.rollback();
    }
    assertThat(ledger.recover(body)).extracting(Job::key).containsExactly("a");
  }

  /** HikariCP 5 closes a connection on which a statement has timed out. */
  @Test
  void aFailedRollbackDoesNotHideWhyTheWorkFailed() {
    for (Exception failure : List.of(new SQLTimeoutException(), new IllegalStateException())) {
      assertThatThrownBy(() ->
              Warehouse.H2
                  .bean(SpringTransactions.class)
                  .inTransaction(connection -> {
                    connection.close();
                    if (failure instanceof SQLTimeoutException timeout) {
                      throw timeout;
                    }
                    throw (RuntimeException) failure;
                  }))
          .isSameAs(failure);
      assertThat(failure.getSuppressed()).hasSize(1);
    }
  }
}
