package dev.redlock.benchmarks;

import dev.redlock.benchmarks.subjects.Subject;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The results as tables. */
final class Markdown {
  private Markdown() {}

  static String of(String heading, Results results, List<Target> targets, List<String> faults) {
    StringBuilder out = new StringBuilder(heading).append('\n');
    table(
        out,
        "Each cell, as medians of its runs",
        List.of(
            "Workload",
            "Subject",
            "Cycles/s",
            "Lowest",
            "Highest",
            "Median wait, ms",
            "p99, ms",
            "Longest, ms",
            "Client CPU, us a cycle",
            "Compiling, % of a core"),
        results.cells().stream()
            .filter(cell -> cell.fault().isEmpty())
            .map(Markdown::details)
            .toList());
    summary(
        out,
        "Cycles a second",
        results,
        cell -> number(cell.rate()) + " ±" + Math.round(100 * cell.spread()) + "%");
    summary(
        out,
        "p99 of the wait, in ms",
        results,
        cell -> number(cell.median(Sample::p99Micros) / 1e3));
    table(
        out,
        "Targets",
        List.of("Figure", "Measured", "Target", "Verdict"),
        targets.stream().map(Target::columns).toList());
    table(
        out,
        "Failures",
        List.of("What failed"),
        faults.stream().map(fault -> List.of(fault.replace("|", "\\|"))).toList());
    return out.toString();
  }

  /** With three significant digits. */
  static String number(double value) {
    return Double.isFinite(value)
        ? new DecimalFormat("#,##0.######", DecimalFormatSymbols.getInstance(Locale.ROOT))
            .format(BigDecimal.valueOf(value).round(new MathContext(3)))
        : "failed";
  }

  private static List<String> details(Cell cell) {
    var rates = cell.samples.stream().mapToDouble(Sample::rate).summaryStatistics();
    DoubleStream figures =
        DoubleStream.of(
            cell.rate(),
            rates.getMin(),
            rates.getMax(),
            cell.median(Sample::medianMicros) / 1e3,
            cell.median(Sample::p99Micros) / 1e3,
            cell.median(Sample::longestMicros) / 1e3,
            cell.median(sample -> sample.cpuMicros() / sample.cycles()),
            cell.median(sample -> Math.rint(100 * sample.compiling())));
    return Stream.concat(
            Stream.of(cell.workload.id(), cell.subject.id()), figures.mapToObj(Markdown::number))
        .toList();
  }

  private static void summary(
      StringBuilder out, String title, Results results, Function<Cell, String> figure) {
    List<Subject> subjects =
        results.cells().stream().map(cell -> cell.subject).distinct().sorted().toList();
    List<List<String>> rows = new ArrayList<>();
    Results.rows(results.cells())
        .forEach((workload, cells) -> {
          List<String> row = new ArrayList<>(Collections.nCopies(subjects.size(), ""));
          cells.forEach(cell -> row.set(subjects.indexOf(cell.subject), figure.apply(cell)));
          row.add(0, workload.title());
          rows.add(row);
        });
    table(
        out,
        title,
        Stream.concat(Stream.of("Workload"), subjects.stream().map(Subject::title)).toList(),
        rows);
  }

  private static void table(
      StringBuilder out, String title, List<String> header, List<List<String>> rows) {
    if (rows.isEmpty()) {
      return;
    }
    List<List<String>> lines = new ArrayList<>(rows);
    lines.add(0, header);
    int[] widths =
        IntStream.range(0, header.size())
            .map(column ->
                lines.stream().mapToInt(line -> line.get(column).length()).max().orElseThrow())
            .toArray();
    lines.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
    out.append("\n### ").append(title).append("\n\n");
    for (List<String> line : lines) {
      for (int i = 0; i < widths.length; i++) {
        out.append("| ")
            .append(line.get(i))
            .append(" ".repeat(1 + widths[i] - line.get(i).length()));
      }
      out.append("|\n");
    }
  }
}
