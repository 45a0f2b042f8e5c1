package dev.redlock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.spring.warehouse.Supplier;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** Which methods are fenced, and in which database. */
class FenceSetUpTest extends FenceFixture {
  static class Bare {
    @WithLock(name = "bare")
    public void leftOut() {}

    @WithLock(name = "bare", fenced = true)
    public void written() {}
  }

  private List<String> claimedByMixed(String... properties) {
    application(embedded, Mixed.class)
        .withPropertyValues(properties)
        .run(context -> {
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
        .run(context -> {
          Bare bare = context.getBean(Bare.class);
          var transaction = new TransactionTemplate(context.getBean(JdbcTransactionManager.class));
          bare.leftOut();
          assertThatThrownBy(bare::written).isInstanceOf(IllegalTransactionStateException.class);
          assertThat(claimed(embedded)).isEmpty();
          transaction.executeWithoutResult(_ -> bare.written());
          assertThat(claimed(embedded)).containsExactly("bare");
        });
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
        .run(context -> {
          TwoDatabases bean = context.getBean(TwoDatabases.class);
          DataSource second = context.getBean("second", DataSource.class);
          EntityManager entities =
              SharedEntityManagerCreator.createSharedEntityManager(
                  context.getBean(EntityManagerFactory.class));

          new TransactionTemplate(
                  context.getBean("secondManager", PlatformTransactionManager.class))
              .executeWithoutResult(_ -> {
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
        .run(context -> {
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
        .run(context -> {
          Mixed bean = context.getBean(Mixed.class);
          var manager = context.getBean(JdbcTransactionManager.class);
          readOnly(manager, bean::ofTheClass);
          assertThat(claimed(embedded)).isEmpty();

          assertThatThrownBy(() -> readOnly(manager, bean::on)).hasMessageContaining("read-only");
          var second = context.getBean(JpaTransactionManager.class);
          assertThatThrownBy(() ->
                  new TransactionTemplate(manager)
                      .executeWithoutResult(_ -> readOnly(second, bean::ofTheClass)))
              .hasMessageContaining("read-only");
        });
  }

  private static void readOnly(PlatformTransactionManager manager, Runnable work) {
    TransactionTemplate transaction = new TransactionTemplate(manager);
    transaction.setReadOnly(true);
    transaction.executeWithoutResult(_ -> work.run());
  }
}
