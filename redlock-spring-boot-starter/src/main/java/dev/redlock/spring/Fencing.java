package dev.redlock.spring;

import static dev.redlock.spring.LockedMethod.require;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NEVER;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_NOT_SUPPORTED;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_SUPPORTS;

import dev.redlock.ConfigurationException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttribute;

/**
 * Whether a method is fenced.
 *
 * @param demanded whether the annotation itself says {@code fenced = true}
 * @param transaction what the method's own {@code @Transactional} says, if it has one
 */
record Fencing(
    boolean enabled,
    boolean demanded,
    @Nullable TransactionAttribute transaction,
    Class<?> beanType) {

  static Fencing of(
      Method method,
      Class<?> beanType,
      MergedAnnotation<WithLock> annotation,
      ConfigurableBeanFactory beans,
      boolean byDefault,
      ResultKind resultKind) {
    AnnotationTransactionAttributeSource source = new AnnotationTransactionAttributeSource(false);
    source.setEmbeddedValueResolver(beans::resolveEmbeddedValue);
    TransactionAttribute transaction = source.getTransactionAttribute(method, beanType);
    if (!annotation.getBoolean("fenced")) {
      return new Fencing(false, false, transaction, beanType);
    }
    boolean cannotWrite =
        transaction != null
            && (transaction.isReadOnly()
                || transaction.getPropagationBehavior() == PROPAGATION_NEVER
                || transaction.getPropagationBehavior() == PROPAGATION_NOT_SUPPORTED);
    boolean writes =
        transaction != null
            && !cannotWrite
            && transaction.getPropagationBehavior() != PROPAGATION_SUPPORTS;
    boolean demanded = WrittenAttributes.contains(annotation, "fenced");
    boolean enabled = demanded || (byDefault && writes);
    require(
        !(enabled && cannotWrite),
        "fencing writes the token, which the method's @Transactional does not allow");
    require(
        !(enabled && resultKind.isReactive()),
        "fencing needs a JDBC transaction, which a reactive or suspending method does not have;"
            + " set fenced = false, and check the lease's token in your own statements");
    return new Fencing(enabled, demanded, transaction, beanType);
  }

  static ConfigurationException impossible(LockedMethod method, String reason) {
    return new ConfigurationException(
        ("%s is fenced, but %s. To run without protection from a paused holder, set fenced = false"
                + " on the method, or redlock.fenced=false for all methods that do not set it")
            .formatted(method, reason));
  }
}
