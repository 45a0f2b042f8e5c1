package dev.redlock.internal;

import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Owners;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** How things are written in messages and logs. */
public final class Text {

  private static final int NAMES_SHOWN = 5;

  private Text() {}

  public static String of(Duration duration) {
    if (duration.toDays() != 0) {
      return duration.toDays() + " days";
    }
    long millis = duration.toMillis();
    return millis != 0 && millis % 1000 == 0 ? millis / 1000 + " s" : millis + " ms";
  }

  public static String of(LockSpec spec) {
    List<String> names = spec.names();
    StringBuilder text =
        new StringBuilder(
            switch (spec.mode()) {
              case EXCLUSIVE -> names.size() == 1 ? "lock " : "locks ";
              case READ -> "read lock ";
              case PERMIT -> "semaphore ";
            });
    for (int i = 0; i < Math.min(names.size(), NAMES_SHOWN); i++) {
      text.append(i == 0 ? "" : ", ").append(quoted(names.get(i)));
    }
    if (names.size() > NAMES_SHOWN) {
      text.append(" and ").append(names.size() - NAMES_SHOWN).append(" more");
    }
    return text.toString();
  }

  /** What keeps a lock busy. Another client's value is its secret, and is not shown. */
  public static String holder(String holder) {
    Owners.Origin origin = Owners.originOf(holder);
    if (origin != null) {
      return "it is held by host "
          + quoted(origin.host())
          + ", pid "
          + origin.pid()
          + ", since "
          + Instant.ofEpochMilli(origin.sinceMillis());
    }
    if (holder.isEmpty()) {
      return "others are ahead in its queue";
    }
    if (holder.startsWith("redlock:")) {
      return holder.endsWith("readers") ? "it is held by readers" : "its permits are held";
    }
    return "it is held by another kind of client";
  }

  /** The text in quotation marks, and {@link #printable}. */
  public static String quoted(String text) {
    return '"' + printable(text.replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
  }

  /** Escapes what could forge a log line, reorder a line or drive a terminal. */
  public static String printable(String text) {
    StringBuilder escaped = new StringBuilder();
    for (int point : text.codePoints().toArray()) {
      switch (Character.getType(point)) {
        case Character.CONTROL,
            Character.FORMAT,
            Character.SURROGATE,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR -> {
          for (char unit : Character.toChars(point)) {
            escaped.append(String.format("\\u%04x", (int) unit));
          }
        }
        default -> escaped.appendCodePoint(point);
      }
    }
    return escaped.toString();
  }
}
