package dev.redlock.spring;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** An embedded database for each test, and small applications that fence in it. */
abstract class FenceFixture {
  final DataSource embedded = newEmbedded();

  static DataSource newEmbedded() {
    return new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
  }

  @Configuration(proxyBeanMethods = false)
  @EnableTransactionManagement
  static class Manager {
    @Bean
    @Primary
    JdbcTransactionManager manager(DataSource dataSource) {
      return new JdbcTransactionManager(dataSource);
    }
  }

  @Retention(RetentionPolicy.RUNTIME)
  @WithLock(name = "composed", fenced = true)
  @interface AlwaysFenced {}

  @Transactional
  static class Mixed {
    @WithLock(name = "of the class")
    public void ofTheClass() {}

    @WithLock(name = "jakarta")
    @jakarta.transaction.Transactional
    public void jakarta() {}

    @WithLock(name = "on", fenced = true)
    public void on() {}

    @AlwaysFenced
    public void composed() {}

    @WithLock(name = "off", fenced = false)
    public void off() {}

    @WithLock(name = "read-only")
    @Transactional(readOnly = true)
    public void readOnly() {}

    @WithLock(name = "supports")
    @Transactional(propagation = Propagation.SUPPORTS)
    public void supports() {}
  }

  static ApplicationContextRunner application(DataSource dataSource, Class<?>... beans) {
    return Fixture.application(beans)
        .withConfiguration(AutoConfigurations.of(RedlockJdbcAutoConfiguration.class))
        .withBean(
            "main",
            DataSource.class,
            // A wrapper, so that closing the context leaves a shared pool open.
            () -> new DelegatingDataSource(dataSource),
            definition -> definition.setPrimary(true))
        .withUserConfiguration(Manager.class);
  }

  static List<String> claimed(DataSource dataSource) {
    return new JdbcTemplate(dataSource)
        .queryForList("SELECT UTF8TOSTRING(lock_name) FROM redlock_fence", String.class);
  }
}
