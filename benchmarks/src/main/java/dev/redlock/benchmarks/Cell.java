package dev.redlock.benchmarks;

import dev.redlock.benchmarks.subjects.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** One subject's runs of one workload. */
final class Cell {
  final Workload workload;
  final Subject subject;
  final List<Sample> samples = new ArrayList<>();

  /** Those of the warm-up too. */
  long violations;

  @Nullable String failure;

  Cell(Workload workload, Subject subject) {
    this.workload = workload;
    this.subject = subject;
  }

  /** NaN if the cell has failed. */
  double median(ToDoubleFunction<Sample> figure) {
    return failure == null && violations == 0
        ? Sample.median(samples.stream().mapToDouble(figure))
        : Double.NaN;
  }

  double rate() {
    return median(Sample::rate);
  }

  /** Half the distance from the slowest run to the fastest, as a share of the median. */
  double spread() {
    var rates = samples.stream().mapToDouble(Sample::rate).summaryStatistics();
    return (rates.getMax() - rates.getMin()) / 2 / rate();
  }

  /** What makes the figures void, if anything. */
  Optional<String> fault() {
    return violations > 0
        ? Optional.of("BROKE EXCLUSION " + violations + " times")
        : Optional.ofNullable(failure);
  }

  String name() {
    return workload.id() + ", " + subject.id();
  }
}
