package dev.redlock.spring;

import dev.redlock.jdbc.FenceGuard;
import dev.redlock.jdbc.JobLedger;
import dev.redlock.micrometer.JobLedgerMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;

/**
 * Makes {@link SpringTransactions} for the application's data source, with its {@link FenceGuard}
 * bean if it has one, and looks after the tables as {@link RedlockJdbcProperties} says.
 */
@AutoConfiguration(
    afterName = {
      "org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration",
      "org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration",
      "org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration",
      "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration"
    })
@ConditionalOnClass(JdbcTemplate.class)
@ConditionalOnBean(DataSource.class)
@EnableConfigurationProperties(RedlockJdbcProperties.class)
public final class RedlockJdbcAutoConfiguration {

  RedlockJdbcAutoConfiguration() {}

  /** After the migration tools, which refuse a database that already has unknown tables. */
  @Bean
  @DependsOnDatabaseInitialization
  FenceTables redlockFenceTables(RedlockJdbcProperties properties) {
    return new FenceTables(properties);
  }

  @Bean
  Fences redlockFences(BeanFactory beans, FenceTables tables) {
    return new Fences(beans, tables);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnSingleCandidate(DataSource.class)
  static class OneDatabase {

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnSingleCandidate(PlatformTransactionManager.class)
    SpringTransactions redlockTransactions(
        PlatformTransactionManager manager,
        DataSource dataSource,
        ObjectProvider<FenceGuard> guard,
        FenceTables tables) {
      SpringTransactions transactions =
          new SpringTransactions(manager, dataSource, guard.getIfAvailable(FenceGuard::new));
      tables.manage(transactions);
      return transactions;
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static class Metrics {

    @Bean
    MeterBinder redlockLedgerMetrics(ObjectProvider<JobLedger> ledgers) {
      return registry -> ledgers.forEach(ledger -> new JobLedgerMetrics(ledger).bindTo(registry));
    }
  }
}
