package dev.redlock.spring;

import dev.redlock.LockListener;
import dev.redlock.Redlock;
import dev.redlock.micrometer.RedlockMetrics;
import dev.redlock.micrometer.RedlockObservations;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.ConfigurationPropertiesBindHandlerAdvisor;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/**
 * Makes a {@link Redlock} unless the application has one. Its nodes are {@code redlock.nodes}, or
 * else the Redis that the application has named for itself. Every {@link LockListener} bean listens
 * to it.
 */
@AutoConfiguration(
    afterName = {
      "org.springframework.boot.actuate.autoconfigure.metrics.CompositeMeterRegistryAutoConfiguration",
      "org.springframework.boot.actuate.autoconfigure.observation.ObservationAutoConfiguration",
      "org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration",
      "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration",
      "org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration",
      "org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration",
      "org.springframework.boot.testcontainers.service.connection.ServiceConnectionAutoConfiguration"
    })
@ImportRuntimeHints(RedlockRuntimeHints.class)
public final class RedlockAutoConfiguration {

  RedlockAutoConfiguration() {}

  @Bean
  static CloseLast redlockCloser() {
    return new CloseLast();
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static ConfigurationPropertiesBindHandlerAdvisor redlockTimes(Environment environment) {
    return parent -> new CommandLineTimes(parent, environment);
  }

  @Configuration(proxyBeanMethods = false)
  @Conditional(OnNodesCondition.class)
  @EnableConfigurationProperties(RedlockProperties.class)
  static class ListedNodesClient {

    @Bean
    @ConditionalOnMissingBean
    Redlock redlock(
        RedlockProperties properties,
        Environment environment,
        ConfigurableListableBeanFactory beans) {
      return ClientFactory.create(properties, environment, beans);
    }
  }

  /**
   * This client is made only if something asks for it. An application that uses no lock must not
   * wait for its Redis, or fail because that Redis is not fit for locks.
   */
  @Configuration(proxyBeanMethods = false)
  @Conditional(OnApplicationRedisCondition.class)
  @ConditionalOnMissingBean(Redlock.class)
  @EnableConfigurationProperties(RedlockProperties.class)
  static class ApplicationRedisClient {

    @Bean
    @Lazy
    Redlock redlock(
        RedlockProperties properties,
        Environment environment,
        ConfigurableListableBeanFactory beans) {
      return ClientFactory.create(properties, environment, beans);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static class Metrics {

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnSingleCandidate(MeterRegistry.class)
    RedlockMetrics redlockMetrics(MeterRegistry registry) {
      return new RedlockMetrics(registry);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ObservationRegistry.class)
  static class Observations {

    @Bean
    @ConditionalOnMissingBean
    @ConditionalOnSingleCandidate(ObservationRegistry.class)
    RedlockObservations redlockObservations(ObservationRegistry registry) {
      return new RedlockObservations(registry);
    }
  }
}
