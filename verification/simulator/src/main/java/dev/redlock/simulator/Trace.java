package dev.redlock.simulator;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/**
 * What happened in a run, in sentences. Details that depend on chance or on the encoding stand in
 * brackets at the end of a sentence. Recording changes nothing in the run.
 */
final class Trace {

  enum Level {
    NOTHING,
    STORY,
    MESSAGES
  }

  private record Line(Level level, long time, String text) {
    @Override
    public String toString() {
      String indent = level == Level.MESSAGES ? "    " : "";
      return String.format(Locale.ROOT, "%10.3f ms  %s%s", time / 1e6, indent, text);
    }
  }

  private final Level level;
  private final List<Line> lines = new ArrayList<>();

  Trace(Level level) {
    this.level = level;
  }

  boolean records(Level needed) {
    return level.compareTo(needed) >= 0;
  }

  void add(Level needed, long time, Supplier<String> text) {
    if (records(needed)) {
      lines.add(new Line(needed, time, text.get()));
    }
  }

  int size() {
    return lines.size();
  }

  /** The sentences from line {@code first} on, without their details. */
  List<String> sentencesFrom(int first) {
    return lines.stream().skip(first).map(line -> line.text().split(" \\(", 2)[0]).toList();
  }

  List<String> last(int count) {
    return lines.stream().skip(Math.max(0, lines.size() - count)).map(Line::toString).toList();
  }
}
