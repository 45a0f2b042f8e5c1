package dev.redlock.cli;

import dev.redlock.internal.Durations;
import java.time.Duration;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Durations as people type and read them. */
public final class Times {

  private Times() {}

  /** Needs a unit: nodes would remember a {@code 2000} that was meant as milliseconds. */
  public static final class WithUnit implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return parse(text, false);
    }
  }

  /** Takes a bare number as seconds, as flock, sleep and timeout do. */
  static final class Seconds implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return parse(text, true);
    }
  }

  private static Duration parse(String text, boolean bareIsSeconds) {
    try {
      return Durations.parse(text, bareIsSeconds);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }

  /** Such as {@code 850ms}, {@code 9.4s} or {@code 1h30m5s}. */
  public static String format(Duration time) {
    if (time.toMillis() < 1000) {
      return time.toMillis() + "ms";
    }
    long step = time.toMinutes() == 0 ? 100 : 1000;
    String iso = Duration.ofMillis(time.toMillis() / step * step).toString();
    return iso.substring("PT".length()).toLowerCase(Locale.ROOT);
  }
}
