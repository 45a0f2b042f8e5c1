package dev.redlock.chaos;

import static java.util.Comparator.comparingLong;

import dev.redlock.chaos.Fault.Kind;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;

/** Draws the most eventful 20 seconds of a history, and an overview of all of it, as SVG. */
final class Timeline {
  private static final long SECOND = 1_000_000_000L;
  private static final int WINDOW_SECONDS = 20;

  private static final int LEFT = 90;
  private static final int PLOT_WIDTH = 1000;
  private static final int ROW = 24;
  private static final int WORKER_ROW = 36;
  private static final int NODES_TOP = 96;
  private static final int WORKERS_TOP = 232;
  private static final int TOKENS_TOP = 428;
  private static final int TOKENS_BOTTOM = 560;
  private static final int OVERVIEW_TOP = 622;
  private static final int OVERVIEW_BOTTOM = 672;

  private static final String LEASE = "#1f4e9c";
  private static final String ALARM = "#d01c1c";
  private static final String GRID = "#e6e6e6";

  private final History history;
  private final List<Hold> marked;
  private final long from;
  private final long to;
  private final StringBuilder svg = new StringBuilder();

  Timeline(History history) {
    this.history = history;
    this.marked = history.fenced() ? history.refused() : history.lost();
    long width = Math.min(WINDOW_SECONDS * SECOND, history.end() - history.start());
    this.from =
        LongStream.iterate(history.start(), t -> t + width <= history.end(), t -> t + SECOND)
            .boxed()
            .max(comparingLong(start -> interest(start, start + width)))
            .orElseThrow();
    this.to = from + width;
  }

  /** Many kinds of fault first, and then many refused or lost writes. */
  private long interest(long start, long end) {
    long kinds =
        history.faults().stream()
            .filter(fault -> fault.from() >= start && fault.to() <= end)
            .map(Fault::kind)
            .distinct()
            .count();
    return kinds * 1000
        + marked.stream()
            .filter(hold -> hold.acquired() >= start && hold.finished() <= end)
            .count();
  }

  String svg() {
    add("<svg xmlns='http://www.w3.org/2000/svg' width='1120' height='700' viewBox='0 0 1120 700'");
    add(" font-family='DejaVu Sans, Verdana, sans-serif' font-size='12'>");
    rect(0, 0, 1120, 700, "#ffffff");
    add(
        "<text x='12' y='26' font-size='16' font-weight='bold'>Chaos run %s the fence guard, %.0f s:"
            + " acknowledged %d, lost %d</text>",
        history.fenced() ? "with" : "without",
        history.seconds(history.end()),
        history.acknowledged().size(),
        history.lost().size());
    legend();
    grid();
    history.faults().stream().filter(f -> f.to() >= from && f.from() <= to).forEach(this::fault);
    holders(
        history.holds().stream().filter(h -> h.finished() >= from && h.acquired() <= to).toList());
    overview();
    add("</svg>");
    return svg.toString();
  }

  private void legend() {
    double x = LEFT;
    for (Kind kind : history.setup().faults()) {
      if (Setup.PAUSES.contains(kind)) {
        continue; // They have the colour of a frozen node.
      }
      rect(x, 46, 14, 12, colour(kind));
      text(x + 19, 56, "start", "#000000", kind.label);
      x += 50 + 6.5 * kind.label.length();
    }
    rect(x, 46, 14, 12, LEASE);
    text(x + 19, 56, "start", "#000000", "valid lease");
    cross(x + 125, 52);
    text(x + 137, 56, "start", "#000000", history.fenced() ? "write refused" : "update lost");
  }

  private void grid() {
    for (long time = from; time <= to; time += 2 * SECOND) {
      rect(x(time), NODES_TOP - 4, 1, TOKENS_BOTTOM - NODES_TOP + 4, GRID);
      text(x(time), NODES_TOP - 10, "middle", "#555555", Math.round(history.seconds(time)) + " s");
    }
    for (int i = 0; i < history.setup().nodes(); i++) {
      row("node " + (i + 1), NODES_TOP + (i + 1) * ROW);
    }
    for (int i = 0; i < Worker.COUNT; i++) {
      row("worker " + (i + 1), WORKERS_TOP + (i + 1) * WORKER_ROW);
    }
    row("token", TOKENS_BOTTOM);
  }

  private void row(String name, double bottom) {
    rect(LEFT, bottom, PLOT_WIDTH, 1, "#bbbbbb");
    text(12, bottom - 7, "start", "#000000", name);
  }

  private void fault(Fault fault) {
    double left = x(fault.from());
    double width = Math.max(5, x(fault.to()) - left);
    for (int target : fault.targets()) {
      if (fault.kind().strikesNodes) {
        rect(left, NODES_TOP + target * ROW + 4, width, ROW - 6, colour(fault.kind()));
      } else if (fault.kind() == Kind.CUT) {
        rect(left, WORKERS_TOP + (target + 1) * WORKER_ROW - 6, width, 6, colour(fault.kind()));
      } else {
        rect(left, WORKERS_TOP + target * WORKER_ROW + 3, width, 27, colour(fault.kind()));
      }
    }
  }

  private void holders(List<Hold> holds) {
    LongSummaryStatistics tokens = holds.stream().mapToLong(Hold::token).summaryStatistics();
    double scale =
        (TOKENS_BOTTOM - TOKENS_TOP - 12.0) / Math.max(1, tokens.getMax() - tokens.getMin());
    for (Hold hold : holds) {
      double left = x(hold.acquired());
      double top = WORKERS_TOP + hold.worker() * WORKER_ROW + 10;
      double tokenY = TOKENS_BOTTOM - 6 - (hold.token() - tokens.getMin()) * scale;
      rect(left, top, Math.max(1, x(hold.validUntil()) - left), 14, LEASE);
      rect(left, tokenY - 1, 2, 2, LEASE);
      if (hold.finished() <= to && marked.contains(hold)) {
        cross(x(hold.finished()), top + 7);
        if (history.fenced()) {
          rect(left, tokenY, x(hold.finished()) - left, 1, ALARM);
          cross(x(hold.finished()), tokenY);
        }
      }
    }
    if (!holds.isEmpty()) {
      text(LEFT + 4, TOKENS_TOP + 10, "start", "#555555", "highest " + tokens.getMax());
      text(LEFT + 4, TOKENS_BOTTOM + 16, "start", "#555555", "lowest " + tokens.getMin());
    }
  }

  private void overview() {
    double length = history.seconds(history.end());
    int[] updates = new int[(int) Math.ceil(length)];
    int most = 1;
    for (Hold hold : history.acknowledged()) {
      int second = (int) history.seconds(hold.finished());
      if (second < updates.length) {
        most = Math.max(most, ++updates[second]);
      }
    }
    double step = PLOT_WIDTH / (double) updates.length;
    int height = OVERVIEW_BOTTOM - OVERVIEW_TOP;
    rect(
        LEFT + history.seconds(from) * step,
        OVERVIEW_TOP - 2,
        (to - from) * step / SECOND,
        height + 2,
        "#ffe9a8");
    for (int second = 0; second < updates.length; second++) {
      double bar = updates[second] * height / (double) most;
      rect(LEFT + second * step, OVERVIEW_BOTTOM - bar, step, bar, "#7f9bc9");
    }
    row("whole run", OVERVIEW_BOTTOM);
    text(
        LEFT,
        OVERVIEW_TOP - 10,
        "start",
        "#555555",
        "Acknowledged updates a second, at most " + most + ". The yellow part is shown above.");
    text(LEFT, OVERVIEW_BOTTOM + 16, "start", "#555555", "0 s");
    text(LEFT + PLOT_WIDTH, OVERVIEW_BOTTOM + 16, "end", "#555555", Math.round(length) + " s");
  }

  private static String colour(Kind kind) {
    return switch (kind) {
      case KILL -> "#444444";
      case WIPE -> "#b0359b";
      case CLOCK, EVICT, FAILOVER -> "#f0a030";
      case CUT, MOVE -> "#3aa17e";
      case FREEZE, PAUSE_BEFORE_CLAIM, PAUSE_AFTER_READ, PAUSE_ANYWHERE -> "#a9dcf5";
    };
  }

  private double x(long time) {
    return LEFT + (Math.clamp(time, from, to) - from) * (double) PLOT_WIDTH / (to - from);
  }

  private void rect(double x, double y, double width, double height, String fill) {
    add(
        "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>",
        x, y, width, height, fill);
  }

  private void text(double x, double y, String anchor, String fill, String text) {
    add("<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>%s</text>", x, y, anchor, fill, text);
  }

  private void cross(double x, double y) {
    add(
        "<path d='M%.1f %.1fl10 10m0 -10l-10 10' stroke='%s' stroke-width='2.5'/>",
        x - 5, y - 5, ALARM);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be this module's only use of it.
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
