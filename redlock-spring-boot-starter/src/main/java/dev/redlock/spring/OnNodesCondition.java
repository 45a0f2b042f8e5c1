package dev.redlock.spring;

import dev.redlock.ConfigurationException;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Matches if {@code redlock.nodes} is set, as text or as a list. */
final class OnNodesCondition extends SpringBootCondition {

  @Override
  public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata type) {
    return isSet(context.getEnvironment())
        ? ConditionOutcome.match("redlock.nodes is set")
        : ConditionOutcome.noMatch("redlock.nodes is not set");
  }

  @SuppressWarnings("UnusedException") // Boot's report of the cause would print the URIs.
  static boolean isSet(Environment environment) {
    try {
      return Binder.get(environment).bind("redlock.nodes", Bindable.listOf(String.class)).isBound();
    } catch (BindException _) {
      throw new ConfigurationException(
          "redlock.nodes must be URIs separated by commas, or a list of URIs whose indexes start at"
              + " 0 and have no gaps");
    }
  }
}
