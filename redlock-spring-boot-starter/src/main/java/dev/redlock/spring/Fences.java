package dev.redlock.spring;

import dev.redlock.jdbc.FenceGuard;
import java.lang.reflect.AnnotatedElement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.TransactionManagementConfigurer;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Finds the database of each fenced method: the one that its transaction runs on. */
final class Fences implements SmartInitializingSingleton {
  /** Spring does from 6.2 on, which is also when it got this method. */
  private static final boolean SPRING_READS_CLASS_QUALIFIER =
      ClassUtils.hasMethod(
          BeanFactoryAnnotationUtils.class, "getQualifierValue", AnnotatedElement.class);

  private final BeanFactory beans;
  private final FenceTables tables;
  private final Map<TransactionManager, SpringTransactions> made = new ConcurrentHashMap<>();

  Fences(BeanFactory beans, FenceTables tables) {
    this.beans = beans;
    this.tables = tables;
  }

  @Override
  public void afterSingletonsInstantiated() {
    defined().forEach(tables::manage);
  }

  /** Fails if the method's database has no fence tables and cannot get them. */
  SpringTransactions of(LockedMethod method) {
    SpringTransactions transactions;
    try {
      transactions = find(method);
    } catch (NoSuchBeanDefinitionException e) {
      RuntimeException failure =
          Fencing.impossible(
              method, "that needs one DataSource and its transaction manager: " + e.getMessage());
      failure.initCause(e);
      throw failure;
    }
    tables.require(transactions, method);
    return transactions;
  }

  private SpringTransactions find(LockedMethod method) {
    TransactionAttribute own = method.fencing().transaction();
    if (own == null) {
      return beans.getBean(SpringTransactions.class);
    }
    TransactionManager manager = managerOf(own, method.fencing().beanType());
    DataSource dataSource = dataSourceOf(manager);
    for (SpringTransactions bean : defined()) {
      // Only the application's own bean can say which database a custom manager uses.
      if (dataSource != null
          ? bean.dataSource().equals(dataSource)
          : bean.manager().equals(manager) && !beans.containsBean("redlockTransactions")) {
        return bean;
      }
    }
    if (dataSource == null) {
      throw Fencing.impossible(
          method,
          "its transaction manager, a %s, has no DataSource in which to keep the tokens"
              .formatted(manager.getClass().getSimpleName()));
    }
    FenceGuard guard = beans.getBeanProvider(FenceGuard.class).getIfUnique(FenceGuard::new);
    return made.computeIfAbsent(
        manager,
        key -> new SpringTransactions((PlatformTransactionManager) key, dataSource, guard));
  }

  private List<SpringTransactions> defined() {
    return beans.getBeanProvider(SpringTransactions.class).orderedStream().toList();
  }

  /** Chooses as {@code @Transactional} does. */
  private TransactionManager managerOf(TransactionAttribute transaction, Class<?> beanType) {
    String qualifier = transaction.getQualifier();
    if (qualifier != null && StringUtils.hasText(qualifier)) {
      return BeanFactoryAnnotationUtils.qualifiedBeanOfType(
          beans, TransactionManager.class, qualifier);
    }
    Qualifier ofClass = AnnotationUtils.getAnnotation(beanType, Qualifier.class);
    if (SPRING_READS_CLASS_QUALIFIER && ofClass != null && StringUtils.hasText(ofClass.value())) {
      try {
        return BeanFactoryAnnotationUtils.qualifiedBeanOfType(
            beans, TransactionManager.class, ofClass.value());
      } catch (NoSuchBeanDefinitionException _) {
        // The qualifier serves another purpose, and Spring takes the default manager too.
      }
    }
    TransactionManagementConfigurer configurer =
        beans.getBeanProvider(TransactionManagementConfigurer.class).getIfUnique();
    return configurer != null
        ? configurer.annotationDrivenTransactionManager()
        : beans.getBean(TransactionManager.class);
  }

  private static @Nullable DataSource dataSourceOf(TransactionManager manager) {
    // The managers for JDBC, JPA and Hibernate all have this property, but no common interface.
    BeanWrapper properties = new BeanWrapperImpl(manager);
    return manager instanceof PlatformTransactionManager
            && properties.isReadableProperty("dataSource")
            && properties.getPropertyValue("dataSource") instanceof DataSource dataSource
        ? dataSource
        : null;
  }
}
