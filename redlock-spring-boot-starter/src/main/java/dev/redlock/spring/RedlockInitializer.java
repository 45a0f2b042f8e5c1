package dev.redlock.spring;

import dev.redlock.ConfigurationException;
import dev.redlock.spring.NewContainers.ApplicationStart;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Does what cannot wait for auto-configuration. A test slice leaves that out, an old Boot fails in
 * it on our class files, and Docker Compose runs before it.
 */
final class RedlockInitializer
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  private final ApplicationStart start = new ApplicationStart(System.nanoTime());

  @Override
  public void initialize(ConfigurableApplicationContext context) {
    requireSupported(SpringBootVersion.getVersion());
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    // Spring Cloud applies the initializers to a context a second time.
    if (!beans.containsSingleton(ApplicationStart.class.getName())) {
      beans.registerSingleton(ApplicationStart.class.getName(), start);
      beans.addBeanPostProcessor(new MissingAdviceWarning(beans));
    }
  }

  static void requireSupported(@Nullable String bootVersion) {
    if (bootVersion != null && bootVersion.matches("([12]|3\\.[0-4])\\..*")) {
      throw new ConfigurationException(
          "The starter needs Spring Boot 3.5 or later, and this is Spring Boot "
              + bootVersion
              + ". Upgrade Boot, or use redlock-core with Jedis 6 or later in place of the"
              + " starter.");
    }
  }
}
