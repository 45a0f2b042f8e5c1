package dev.redlock.spring;

import static dev.redlock.spring.Fixture.PATIENCE;
import static dev.redlock.spring.Fixture.RIVAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.jdbc.FenceGuard;
import dev.redlock.jdbc.Schema;
import dev.redlock.jdbc.StaleTokenException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** An application with no JPA or AspectJ, and its own transaction manager and guard. */
class PlainJdbcTest {

  @Configuration(proxyBeanMethods = false)
  @EnableTransactionManagement
  static class Database {
    @Bean(destroyMethod = "")
    DataSource dataSource() {
      return Shop.bean(DataSource.class);
    }

    @Bean
    JdbcTransactionManager manager(DataSource dataSource) {
      return new JdbcTransactionManager(dataSource);
    }

    @Bean
    FenceGuard guard() {
      return new FenceGuard("own_");
    }
  }

  static class Writer {
    @WithLock(name = "plain", fenced = true)
    @Transactional
    public void write() {}
  }

  @Test
  void theAnnotationAndAClaimByHandShareTheApplicationsFence() throws Exception {
    Schema.create(Shop.bean(DataSource.class), "own_");
    Lease earlier = RIVAL.lock("plain").acquire(PATIENCE);
    earlier.close();

    Fixture.application(Database.class, Writer.class)
        .withConfiguration(AutoConfigurations.of(RedlockJdbcAutoConfiguration.class))
        .run(context -> {
          context.getBean(Writer.class).write();

          assertThatThrownBy(() ->
                  new TransactionTemplate(context.getBean(JdbcTransactionManager.class))
                      .executeWithoutResult(
                          _ -> context.getBean(SpringTransactions.class).claim(earlier)))
              .isInstanceOf(StaleTokenException.class);
        });
    assertThat(Shop.bean(JdbcTemplate.class).queryForList("SELECT * FROM own_fence")).hasSize(1);
  }

  @Test
  void aClaimOutlivesARollbackToALaterSavepointButNotToAnEarlierOne() throws Exception {
    DataSource dataSource = Shop.bean(DataSource.class);
    Schema.create(dataSource, "nested_");
    JdbcTransactionManager manager = new JdbcTransactionManager(dataSource);
    SpringTransactions transactions =
        new SpringTransactions(manager, dataSource, new FenceGuard("nested_"));
    TransactionTemplate nested = new TransactionTemplate(manager);
    nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
    TransactionTemplate apart = new TransactionTemplate(manager);
    apart.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    JdbcTemplate jdbc = new JdbcTemplate(dataSource);

    try (Lease lease = RIVAL.lock("nested").acquire(PATIENCE)) {
      Runnable claimApart =
          () ->
              apart.executeWithoutResult(_ -> {
                jdbc.execute("SET LOCAL lock_timeout = '5s'");
                transactions.claim(lease);
              });
      apart.executeWithoutResult(outer -> {
        transactions.claim(lease);
        nested.executeWithoutResult(status -> status.setRollbackOnly());
        claimApart.run();
        outer.setRollbackOnly();
      });
      assertThat(jdbc.queryForList("SELECT * FROM nested_fence")).isEmpty();

      apart.executeWithoutResult(outer -> {
        nested.executeWithoutResult(status -> {
          transactions.claim(lease);
          status.setRollbackOnly();
        });
        claimApart.run();
        outer.setRollbackOnly();
      });
      assertThat(jdbc.queryForList("SELECT * FROM nested_fence")).hasSize(1);
    }
  }
}
