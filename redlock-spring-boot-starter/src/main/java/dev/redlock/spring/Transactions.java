package dev.redlock.spring;

import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.internal.client.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Ties leases to Spring's transactions: none ends before the transaction around it, and no
 * transaction commits under one that is known to be lost.
 */
final class Transactions implements BeanPostProcessor, TransactionExecutionListener {

  private static final ThreadLocal<@Nullable Consumer<TransactionExecution>> AFTER_BEGIN =
      new ThreadLocal<>();

  static boolean isOpen() {
    return TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.isSynchronizationActive();
  }

  /**
   * If the caller has a transaction, enters the lock once more and leaves when that has ended.
   * Otherwise the next holder would read what this one has yet to commit.
   */
  static void holdToTheEnd(Lease lease) {
    if (!isOpen()) {
      return;
    }
    Runnable leave = Scope.keepOnThread(lease);
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            CurrentLease.requireValid(lease);
          }

          @Override
          public void afterCompletion(int status) {
            try {
              leave.run();
            } catch (LeaseLostException e) {
              // Spring logs what is thrown here, and after a rollback there is nothing to report.
              if (status != STATUS_ROLLED_BACK) {
                throw e;
              }
            }
          }
        });
  }

  /** Runs {@code action} when the current transaction has committed or rolled back. */
  static void afterCompletion(Runnable action) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCompletion(int status) {
            action.run();
          }
        });
  }

  /** Shows {@code action} each transaction that the thread begins, until the result is run. */
  static Runnable afterEachBegin(Consumer<TransactionExecution> action) {
    Consumer<TransactionExecution> outer = AFTER_BEGIN.get();
    AFTER_BEGIN.set(outer == null ? action : outer.andThen(action));
    return () -> AFTER_BEGIN.set(outer);
  }

  /** Listens to every manager, to see the transactions that start anywhere below the lock. */
  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof PlatformTransactionManager
        && bean instanceof ConfigurableTransactionManager manager) {
      List<TransactionExecutionListener> listeners =
          new ArrayList<>(manager.getTransactionExecutionListeners());
      if (!listeners.contains(this)) {
        listeners.add(this);
        manager.setTransactionExecutionListeners(listeners);
      }
    }
    return bean;
  }

  @Override
  public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
    Consumer<TransactionExecution> action = AFTER_BEGIN.get();
    if (action != null && failure == null) {
      action.accept(transaction);
    }
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    CurrentLease.requireNoneLost();
  }
}
