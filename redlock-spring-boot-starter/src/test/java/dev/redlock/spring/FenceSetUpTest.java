package dev.redlock.spring;

import static dev.redlock.spring.Fixture.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.ConfigurationException;
import dev.redlock.jdbc.FenceGuard;
import dev.redlock.spring.warehouse.Supplier;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** Which methods are fenced, in which database, and who makes and prunes the tables. */
class FenceSetUpTest {
  private final DataSource embedded = newEmbedded();

  private static DataSource newEmbedded() {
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

  static class Writer {
    @WithLock(name = "default")
    @Transactional
    public void write() {}
  }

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

  static class Bare {
    @WithLock(name = "bare")
    public void leftOut() {}

    @WithLock(name = "bare", fenced = true)
    public void written() {}
  }

  private static ApplicationContextRunner application(DataSource dataSource, Class<?>... beans) {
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

  private static List<String> claimed(DataSource dataSource) {
    return new JdbcTemplate(dataSource)
        .queryForList("SELECT UTF8TOSTRING(lock_name) FROM redlock_fence", String.class);
  }

  private List<String> claimedByMixed(String... properties) {
    application(embedded, Mixed.class)
        .withPropertyValues(properties)
        .run(
            context -> {
              for (var method : Mixed.class.getDeclaredMethods()) {
                method.invoke(context.getBean(Mixed.class));
              }
            });
    return claimed(embedded);
  }

  @Test
  void writableTransactionalMethodsAreFenced() {
    assertThat(claimedByMixed()).containsOnly("of the class", "jakarta", "on", "composed");
  }

  @Test
  void thePropertyLeavesOnlyTheMethodsThatAskForIt() {
    assertThat(claimedByMixed("redlock.fenced=false")).containsOnly("on", "composed");
  }

  @Test
  void aMethodWithoutItsOwnTransactionIsFencedOnlyIfItSaysSo() {
    application(embedded, Bare.class)
        .run(
            context -> {
              Bare bare = context.getBean(Bare.class);
              var transaction =
                  new TransactionTemplate(context.getBean(JdbcTransactionManager.class));
              bare.leftOut();
              assertThatThrownBy(bare::written)
                  .isInstanceOf(IllegalTransactionStateException.class);
              assertThat(claimed(embedded)).isEmpty();
              transaction.executeWithoutResult(status -> bare.written());
              assertThat(claimed(embedded)).containsExactly("bare");
            });
  }

  @ParameterizedTest
  @EnumSource
  void missingTablesFailTheStartUntilACureIsTaken(Warehouse warehouse) {
    ApplicationContextRunner application =
        application(warehouse.bean(DataSource.class), Writer.class)
            .withBean(FenceGuard.class, () -> new FenceGuard("missing_"))
            .withPropertyValues(
                "redlock.jdbc.initialize-schema="
                    + (warehouse == Warehouse.H2 ? "never" : "embedded"));

    application.run(
        context ->
            assertThat(context)
                .getFailure()
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll(
                    "Writer.write",
                    ".sql",
                    "redlock.jdbc.initialize-schema=always",
                    "fenced = false",
                    "redlock.fenced=false"));
    for (String cure : List.of("redlock.fenced=false", "redlock.jdbc.initialize-schema=ALWAYS")) {
      application.withPropertyValues(cure).run(context -> context.getBean(Writer.class).write());
    }
    assertThat(warehouse.jdbc().queryForList("SELECT * FROM missing_fence")).hasSize(1);
  }

  @Test
  void anUnsupportedDatabaseFailsTheStart() {
    DataSource oracle =
        new DelegatingDataSource(embedded) {
          @Override
          public Connection getConnection() throws SQLException {
            Connection real = super.getConnection();
            var product =
                answering(
                    DatabaseMetaData.class, real.getMetaData(), "getDatabaseProductName", "Oracle");
            return answering(Connection.class, real, "getMetaData", product);
          }
        };
    application(oracle, Writer.class)
        .withPropertyValues("redlock.jdbc.initialize-schema=never")
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .hasMessageContainingAll("Writer.write", "Oracle", "redlock.fenced=false"));
  }

  private static <T> T answering(Class<T> type, T real, String name, Object answer) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) ->
                method.getName().equals(name) ? answer : method.invoke(real, arguments)));
  }

  @Test
  void theStarterPrunesIdleRows() {
    application(embedded, Writer.class, Mixed.class)
        .withPropertyValues("redlock.jdbc.prune-interval=1s")
        .run(
            context -> {
              context.getBean(Writer.class).write();
              new JdbcTemplate(embedded)
                  .update("UPDATE redlock_fence SET claimed_at = 1, write_token = 1");
              context.getBean(Mixed.class).on();
              await().untilAsserted(() -> assertThat(claimed(embedded)).containsExactly("on"));
            });
  }

  @Test
  void aLedgerBeanHasItsMeters() {
    assertThat(Warehouse.H2.bean(MeterRegistry.class).find("redlock.job.open").gauges())
        .isNotEmpty()
        .allMatch(gauge -> gauge.value() == 0);
  }

  @Test
  void aPruningTimeWithoutAUnitFailsTheStart() {
    application(embedded)
        .withPropertyValues("redlock.jdbc.prune-after=7")
        .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("unit"));
  }

  @Configuration(proxyBeanMethods = false)
  static class SecondUnit {
    @Bean
    DataSource second() {
      return newEmbedded();
    }

    @Bean
    LocalContainerEntityManagerFactoryBean secondUnit(Map<String, DataSource> dataSources) {
      var unit = new LocalContainerEntityManagerFactoryBean();
      unit.setDataSource(dataSources.get("second"));
      unit.setManagedTypes(PersistenceManagedTypes.of(Supplier.class.getName()));
      unit.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
      unit.setJpaPropertyMap(
          Map.of(
              "hibernate.hbm2ddl.auto", "update", "hibernate.cache.use_second_level_cache", false));
      return unit;
    }

    @Bean
    JpaTransactionManager secondManager(EntityManagerFactory unit) {
      return new JpaTransactionManager(unit);
    }
  }

  static class TwoDatabases {
    @WithLock(name = "in the first")
    @Transactional
    public int first(Supplier supplier) {
      return supplier.credit;
    }

    @WithLock(name = "in the second")
    @Transactional("secondManager")
    public void second() {}
  }

  @Test
  void eachMethodIsFencedInItsOwnDatabaseAndSeesEveryPersistenceUnitFresh() {
    application(embedded, SecondUnit.class, TwoDatabases.class)
        .run(
            context -> {
              TwoDatabases bean = context.getBean(TwoDatabases.class);
              DataSource second = context.getBean("second", DataSource.class);
              EntityManager entities =
                  SharedEntityManagerCreator.createSharedEntityManager(
                      context.getBean(EntityManagerFactory.class));

              new TransactionTemplate(
                      context.getBean("secondManager", PlatformTransactionManager.class))
                  .executeWithoutResult(
                      status -> {
                        Supplier supplier = new Supplier("one");
                        entities.persist(supplier);
                        entities.flush();
                        new JdbcTemplate(second).update("UPDATE supplier SET credit = 5");
                        assertThat(bean.first(supplier)).isEqualTo(5);
                      });
              bean.second();

              assertThat(claimed(embedded)).containsExactly("in the first");
              assertThat(claimed(second)).containsExactly("in the second");
            });
  }

  @Qualifier("secondManager")
  static class Qualified {
    @WithLock(name = "qualified")
    @Transactional
    public void write() {}
  }

  @Qualifier("noManager")
  static class QualifiedForInjection {
    @WithLock(name = "for injection")
    @Transactional
    public void write() {}
  }

  @Test
  void aQualifierOnTheClassChoosesTheDatabaseIfItNamesAManager() {
    application(embedded, SecondUnit.class, Qualified.class, QualifiedForInjection.class)
        .run(
            context -> {
              context.getBean(Qualified.class).write();
              context.getBean(QualifiedForInjection.class).write();

              assertThat(claimed(context.getBean("second", DataSource.class)))
                  .containsExactly("qualified");
              assertThat(claimed(embedded)).containsExactly("for injection");
            });
  }

  @Test
  void aReadOnlyCallerTurnsOffOnlyTheDefaultFencingOfItsOwnDatabase() {
    application(embedded, SecondUnit.class, Mixed.class)
        .run(
            context -> {
              Mixed bean = context.getBean(Mixed.class);
              var manager = context.getBean(JdbcTransactionManager.class);
              readOnly(manager, bean::ofTheClass);
              assertThat(claimed(embedded)).isEmpty();

              assertThatThrownBy(() -> readOnly(manager, bean::on))
                  .hasMessageContaining("read-only");
              var second = context.getBean(JpaTransactionManager.class);
              assertThatThrownBy(
                      () ->
                          new TransactionTemplate(manager)
                              .executeWithoutResult(status -> readOnly(second, bean::ofTheClass)))
                  .hasMessageContaining("read-only");
            });
  }

  private static void readOnly(PlatformTransactionManager manager, Runnable work) {
    TransactionTemplate transaction = new TransactionTemplate(manager);
    transaction.setReadOnly(true);
    transaction.executeWithoutResult(status -> work.run());
  }
}
