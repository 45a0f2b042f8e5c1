package dev.redlock.spring;

import dev.redlock.ConfigurationException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Reports a configuration that cannot work as a short message, in place of a stack trace. */
final class RedlockFailureAnalyzer extends AbstractFailureAnalyzer<ConfigurationException> {

  @Override
  protected FailureAnalysis analyze(Throwable rootFailure, ConfigurationException cause) {
    return new FailureAnalysis(
        "Redlock cannot start: " + cause.getMessage(),
        "Correct the property, node or method that is named above.",
        cause);
  }
}
