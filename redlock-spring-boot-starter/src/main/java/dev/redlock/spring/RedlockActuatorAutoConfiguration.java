package dev.redlock.spring;

import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import java.util.List;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** Adds a health indicator that is up while a quorum votes, and hides passwords from endpoints. */
@AutoConfiguration(after = RedlockAutoConfiguration.class)
public final class RedlockActuatorAutoConfiguration {

  RedlockActuatorAutoConfiguration() {}

  private record Votes(List<NodeStatus> nodes, int quorum) {
    long voting() {
      return nodes.stream().filter(node -> node.state() == NodeStatus.State.VOTING).count();
    }

    String status() {
      return voting() >= quorum() ? "UP" : "DOWN";
    }

    Map<String, Object> details() {
      return Map.of("voting", voting(), "quorum", quorum(), "nodes", nodes);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(SanitizingFunction.class)
  static class Passwords {

    @Bean
    SanitizingFunction redlockSanitizingFunction(Environment environment) {
      return new PasswordSanitizer(environment);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({
    org.springframework.boot.actuate.health.HealthIndicator.class,
    org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator.class
  })
  static class Boot3Health {

    @Bean
    @ConditionalOnSingleCandidate(Redlock.class)
    @ConditionalOnMissingBean(name = "redlockHealthIndicator")
    @org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator(
        "redlock")
    org.springframework.boot.actuate.health.HealthIndicator redlockHealthIndicator(
        Redlock redlock) {
      return () -> {
        Votes votes = new Votes(redlock.nodes(), redlock.quorum());
        return org.springframework.boot.actuate.health.Health.status(votes.status())
            .withDetails(votes.details())
            .build();
      };
    }
  }

  /** Boot 4 has the same types in other packages. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(org.springframework.boot.health.contributor.HealthIndicator.class)
  static class Boot4Health {

    @Bean
    @ConditionalOnSingleCandidate(Redlock.class)
    @ConditionalOnMissingBean(name = "redlockHealthIndicator")
    @org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator(
        "redlock")
    org.springframework.boot.health.contributor.HealthIndicator redlockHealthIndicator(
        Redlock redlock) {
      return () -> {
        Votes votes = new Votes(redlock.nodes(), redlock.quorum());
        return org.springframework.boot.health.contributor.Health.status(votes.status())
            .withDetails(votes.details())
            .build();
      };
    }
  }
}
