package dev.redlock.internal;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads times as people type them, for the command line and for the Spring Boot starter. */
public final class Durations {
  private static final Pattern PART = Pattern.compile("\\s*(\\d+\\.?\\d*|\\.\\d+)\\s*([a-z]*)");
  private static final Duration LONGEST = Duration.ofDays(36_500);

  private Durations() {}

  /**
   * Reads a time such as {@code 500ms}, {@code 2.5 s}, {@code 1h30m} or {@code PT10S}.
   *
   * @param bareIsSeconds whether a number without a unit means seconds; if not, it is refused
   * @throws IllegalArgumentException if the text is not a time
   */
  public static Duration parse(String text, boolean bareIsSeconds) {
    String clean = text.strip().toLowerCase(Locale.ROOT);
    try {
      Duration time = clean.startsWith("p") ? Duration.parse(clean) : sum(clean, bareIsSeconds);
      if (time.isNegative()) {
        throw notATime(text);
      } else if (time.compareTo(LONGEST) > 0) {
        throw new ArithmeticException();
      }
      return time;
    } catch (DateTimeParseException e) {
      throw notATime(text);
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException("'" + text + "' is longer than 100 years", e);
    }
  }

  private static Duration sum(String text, boolean bareIsSeconds) {
    Duration sum = Duration.ZERO;
    Matcher part = PART.matcher(text);
    int position = 0;
    do {
      if (!part.region(position, text.length()).lookingAt()) {
        throw notATime(text);
      }
      String unit = part.group(2);
      if (unit.isEmpty() && part.group().equals(text)) {
        if (!bareIsSeconds) {
          throw new IllegalArgumentException(
              "'" + text + "' needs a unit: " + text + "ms or " + text + "s");
        }
        unit = "s";
      }
      BigDecimal nanos = BigDecimal.valueOf(unit(unit, text).toNanos());
      sum =
          sum.plusNanos(
              nanos.multiply(new BigDecimal(part.group(1))).toBigInteger().longValueExact());
      position = part.end();
    } while (position < text.length());
    return sum;
  }

  private static Duration unit(String unit, String text) {
    return switch (unit) {
      case "ms", "msec", "millis", "millisecond", "milliseconds" -> Duration.ofMillis(1);
      case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
      case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
      case "h", "hr", "hrs", "hour", "hours" -> Duration.ofHours(1);
      case "d", "day", "days" -> Duration.ofDays(1);
      default -> throw notATime(text);
    };
  }

  private static IllegalArgumentException notATime(String text) {
    return new IllegalArgumentException(
        "'" + text + "' is not a time; write it like 500ms, 2.5s, 10m or 1h30m");
  }
}
