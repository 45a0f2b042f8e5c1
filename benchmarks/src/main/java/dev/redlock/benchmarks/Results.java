package dev.redlock.benchmarks;

import dev.redlock.benchmarks.subjects.Subject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The cells, and the ratios between them. */
record Results(List<Cell> cells) {

  static Map<Workload, List<Cell>> rows(List<Cell> cells) {
    return cells.stream()
        .collect(
            Collectors.groupingBy(
                cell -> cell.workload,
                LinkedHashMap::new,
                Collectors.toCollection(ArrayList::new)));
  }

  double median(String workload, Subject subject, ToDoubleFunction<Sample> figure) {
    return row(workload)
        .filter(cell -> cell.subject == subject)
        .mapToDouble(cell -> cell.median(figure))
        .findAny()
        .orElse(Double.NaN);
  }

  /** Those whose cells were run. */
  List<Target> targets() {
    List<Target> targets = new ArrayList<>();
    targets.add(atLeast("own/1-node", Subject.REDISSON, 3));
    targets.add(atLeast("own/cluster", Subject.REDISSON, 3));
    targets.add(atLeast("own/5-nodes", Subject.REDISSON, 2));
    row("hot")
        .filter(cell -> cell.subject.isPeer() && !Double.isNaN(cell.rate()))
        .max(Comparator.comparingDouble(Cell::rate))
        .ifPresent(best -> targets.add(atLeast("hot", best.subject, 3)));
    targets.add(p99Under("hot", Subject.CURATOR, 0.5));
    for (String crowd : List.of("crowd/platform", "crowd/virtual")) {
      targets.add(atLeast(crowd, Subject.REDISSON, 1.5));
      targets.add(p99Under(crowd, Subject.REDISSON, 1));
    }
    Workloads.CONTENDED_KINDS.forEach(
        kind -> targets.add(atLeast("contended/" + Workloads.word(kind), Subject.REDISSON, 1.5)));
    targets.add(atLeast("single/1-node", Subject.REDISSON, 1.1));
    targets.add(atLeast("single/5-nodes", Subject.REDISSON_REDLOCK, 4));
    targets.add(Target.note("single/5-nodes: ours / raw", against("single/5-nodes", Subject.RAW)));
    targets.add(atLeast("far", Subject.REDISSON_REDLOCK, 4.5));
    targets.add(
        Target.atLeast(
            "frozen: ours / ours on healthy nodes", ours("frozen") / ours("single/5-nodes"), 0.9));
    targets.add(atLeast("far-64", Subject.AT_ONCE, 0.9));
    for (String id : cells.stream().map(cell -> cell.workload.id()).distinct().toList()) {
      if (id.startsWith("scale/") && id.endsWith("/10000")) {
        targets.add(
            Target.note(
                id + ": time for a cycle / that with 1,000",
                ours(id.replace("/10000", "/1000")) / ours(id)));
      }
    }
    targets.add(
        Target.note(
            "multi/1000: time for a name / that with 100",
            ours("multi/100") / ours("multi/1000") / 10));
    return targets.stream().filter(target -> !Double.isNaN(target.figure())).toList();
  }

  private Target atLeast(String workload, Subject other, double ratio) {
    return Target.atLeast(workload + ": ours / " + other.id(), against(workload, other), ratio);
  }

  private Target p99Under(String workload, Subject other, double ratio) {
    return Target.under(
        workload + ": p99 wait, ours / " + other.id(),
        median(workload, Subject.OURS, Sample::p99Micros)
            / median(workload, other, Sample::p99Micros),
        ratio);
  }

  private double against(String workload, Subject other) {
    return ours(workload) / median(workload, other, Sample::rate);
  }

  private double ours(String workload) {
    return median(workload, Subject.OURS, Sample::rate);
  }

  private Stream<Cell> row(String workload) {
    return cells.stream().filter(cell -> cell.workload.id().equals(workload));
  }
}
