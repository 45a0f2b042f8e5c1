package dev.redlock.spring;

import dev.redlock.internal.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.AbstractBindHandler;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;

/**
 * Lets the {@code redlock.*} times take the forms that the command line accepts and Boot does not,
 * such as {@code 2.5s}, since one variable may serve both.
 */
final class CommandLineTimes extends AbstractBindHandler {
  private static final ConfigurationPropertyName REDLOCK = ConfigurationPropertyName.of("redlock");

  private final Environment environment;

  CommandLineTimes(BindHandler parent, Environment environment) {
    super(parent);
    this.environment = environment;
  }

  @Override
  public @Nullable Object onFailure(
      ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error)
      throws Exception {
    ConfigurationProperty property = context.getConfigurationProperty();
    if (property != null
        && REDLOCK.isParentOf(name)
        && target.getType().resolve() == Duration.class) {
      return Durations.parse(
          environment.resolvePlaceholders(property.getValue().toString()), false);
    }
    return super.onFailure(name, target, context, error);
  }
}
