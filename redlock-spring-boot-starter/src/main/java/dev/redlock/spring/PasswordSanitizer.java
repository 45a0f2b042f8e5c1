package dev.redlock.spring;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.convert.Delimiter;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;

/**
 * Hides the nodes' passwords if the {@code env} and {@code configprops} endpoints show values. The
 * passwords also appear under other keys: the command line, a JSON variable, or the source of a
 * placeholder.
 */
final class PasswordSanitizer implements SanitizingFunction {
  private static final Pattern PASSWORD_KEY =
      Pattern.compile("(?i)(redlock|spring[._]data[._]redis([._]sentinel)?)[._]password");
  private static final Pattern URI_KEY =
      Pattern.compile("(?i)redlock[._]nodes|spring[._]data[._]redis[._]url");
  private static final Pattern SENTINEL_PASSWORD =
      Pattern.compile("(?i)sentinelPassword=([^&#,;\\s]*)");
  private static final Bindable<List<String>> UNSPLIT_LIST =
      Bindable.listOf(String.class)
          .withAnnotations(
              AnnotationUtils.synthesizeAnnotation(
                  Map.of("value", Delimiter.NONE), Delimiter.class, null));

  private final List<String> passwords;

  PasswordSanitizer(Environment environment) {
    Binder binder = Binder.get(environment);
    boolean listed = OnNodesCondition.isSet(environment);
    String uris =
        listed
            ? String.join(",", binder.bind("redlock.nodes", UNSPLIT_LIST).orElseGet(List::of))
            : text(binder, "spring.data.redis.url");
    Stream<String> properties =
        listed
            ? Stream.of("redlock.password")
            : Stream.of(
                "redlock.password",
                "spring.data.redis.password",
                "spring.data.redis.sentinel.password");
    passwords =
        Stream.of(
                Stream.of(uris.split("://")).map(PasswordSanitizer::beforeHost),
                SENTINEL_PASSWORD.matcher(uris).results().map(found -> found.group(1)),
                properties.map(name -> text(binder, name)))
            .flatMap(found -> found)
            .filter(password -> !password.isEmpty())
            .toList();
  }

  private static String text(Binder binder, String property) {
    return binder.bind(property, String.class).orElseGet(() -> "");
  }

  /** Returns the password of {@code [[user]:]password@host}. */
  private static String beforeHost(String afterScheme) {
    String credentials = afterScheme.substring(0, Math.max(0, afterScheme.lastIndexOf('@')));
    return credentials.substring(credentials.indexOf(':') + 1);
  }

  @Override
  public SanitizableData apply(SanitizableData data) {
    String value = String.valueOf(data.getValue());
    // The keys catch values that a source of higher precedence overrides.
    boolean secret =
        PASSWORD_KEY.matcher(data.getKey()).find()
            || (URI_KEY.matcher(data.getKey()).find() && value.contains("@"))
            || SENTINEL_PASSWORD.matcher(value).find()
            || passwords.stream().anyMatch(value::contains);
    return secret ? data.withSanitizedValue() : data;
  }
}
