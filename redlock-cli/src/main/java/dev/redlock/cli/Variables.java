package dev.redlock.cli;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import picocli.CommandLine.TypeConversionException;

/**
 * Reads the {@code REDLOCK_*} variables, also in the spellings that Spring Boot gives the starter's
 * properties. A cron job and an application with the same environment must take the same locks.
 */
public final class Variables {
  private static final String START = "REDLOCK_";

  private Variables() {}

  /** The key prefix. An empty prefix is a prefix, so here an empty variable counts as set. */
  public static Optional<String> prefix() {
    List<String> names = List.of("REDLOCK_PREFIX", "REDLOCK_KEY_PREFIX", "REDLOCK_KEYPREFIX");
    return agreed(names, (name, text) -> Optional.of(text));
  }

  /** {@code REDLOCK_NODES}, or the list {@code REDLOCK_NODES_0}, {@code REDLOCK_NODES_1}... */
  static Optional<String> nodes() {
    List<String> indexed = new ArrayList<>();
    for (Optional<String> next = text("REDLOCK_NODES_0");
        next.isPresent();
        next = text("REDLOCK_NODES_" + indexed.size())) {
      indexed.add(next.get());
    }
    Optional<String> whole = text("REDLOCK_NODES");
    if (indexed.isEmpty()) {
      return whole;
    } else if (whole.isPresent()) {
      throw new IllegalArgumentException(
          "REDLOCK_NODES and REDLOCK_NODES_0 are both set. Unset one");
    }
    return Optional.of(String.join(",", indexed));
  }

  static Optional<String> text(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(text -> !text.isEmpty());
  }

  static Optional<Duration> time(String name) {
    String joined = START + name.substring(START.length()).replace("_", "");
    return agreed(
        List.of(name, joined),
        (spelling, text) -> text.isEmpty() ? Optional.empty() : Optional.of(time(spelling, text)));
  }

  /** Parses a time, and names its source in the error. */
  static Duration time(String source, String text) {
    try {
      return new Times.WithUnit().convert(text);
    } catch (TypeConversionException e) {
      throw new IllegalArgumentException(source + ": " + e.getMessage(), e);
    }
  }

  private static <T> Optional<T> agreed(
      List<String> names, BiFunction<String, String, Optional<T>> parser) {
    Optional<T> found = Optional.empty();
    String foundIn = "";
    for (String name : names) {
      String text = System.getenv(name);
      Optional<T> value = text == null ? Optional.empty() : parser.apply(name, text);
      if (found.isEmpty()) {
        found = value;
        foundIn = name;
      } else if (value.isPresent() && !value.equals(found)) {
        throw new IllegalArgumentException(
            foundIn + " and " + name + " are the same setting, but differ. Unset one");
      }
    }
    return found;
  }
}
