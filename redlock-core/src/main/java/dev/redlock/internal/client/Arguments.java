package dev.redlock.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.internal.Text;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.Times;
import java.time.Duration;
import java.util.Objects;

/** Refuses bad input, naming the cause. */
public final class Arguments {

  /** Below this, the allowance for clock drift leaves no useful validity. */
  public static final Duration SHORTEST_LEASE = Duration.ofMillis(10);

  public static final Duration LONGEST_HOLD = Duration.ofDays(36_525);
  public static final int MAX_NAME_BYTES = 1024;

  private Arguments() {}

  public static void check(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }

  public static String name(String name) {
    check(!text("The lock name", name).isBlank(), "The lock name is blank");
    return name;
  }

  public static String text(String what, String text) {
    Objects.requireNonNull(text, what);
    byte[] bytes = text.length() > MAX_NAME_BYTES ? null : text.getBytes(UTF_8);
    if (bytes == null || bytes.length > MAX_NAME_BYTES) {
      throw new IllegalArgumentException(what + " is too long; the limit is 1024 bytes in UTF-8");
    }
    // UTF-8 has no form for half a surrogate pair, so two different names would share a key.
    if (!new String(bytes, UTF_8).equals(text)) {
      throw new IllegalArgumentException(what + " is not valid text: it has an unpaired surrogate");
    }
    return text;
  }

  public static Duration within(String what, Duration value, Duration least, Duration most) {
    Objects.requireNonNull(value, what);
    if (value.compareTo(least) < 0 || value.compareTo(most) > 0) {
      throw new IllegalArgumentException(
          what
              + " must be from "
              + Text.of(least)
              + " to "
              + Text.of(most)
              + ", but is "
              + Text.of(value));
    }
    return value;
  }

  /** Nanoseconds. A wait of over a century has no limit. */
  public static long wait(Duration wait) {
    if (Objects.requireNonNull(wait, "wait").isNegative()) {
      throw new IllegalArgumentException("The wait must not be negative, but is " + Text.of(wait));
    }
    return wait.compareTo(LONGEST_HOLD) > 0 ? Times.FOREVER : wait.toNanos();
  }

  public static long atMost(Duration limit) {
    return within("holdAtMost", limit, SHORTEST_LEASE, LONGEST_HOLD).toNanos();
  }

  public static long term(Duration term) {
    return within("holdFor", term, SHORTEST_LEASE, LONGEST_HOLD).toNanos();
  }

  public static long atLeast(Duration time, Duration least) {
    return within("holdAtLeast", time, least, LONGEST_HOLD).toNanos();
  }

  public static Limits limits(long atLeast, long atMost, boolean fixedTerm) {
    if (atLeast > atMost) {
      throw new IllegalArgumentException(
          "holdAtLeast ("
              + Text.of(Duration.ofNanos(atLeast))
              + (fixedTerm ? ") is above holdFor (" : ") is above holdAtMost (")
              + Text.of(Duration.ofNanos(atMost))
              + ")");
    }
    return new Limits(atLeast, atMost, fixedTerm);
  }
}
