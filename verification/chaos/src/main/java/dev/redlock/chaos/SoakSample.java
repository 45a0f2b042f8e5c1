package dev.redlock.chaos;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * One look at a soak.
 *
 * @param heapKib the clients' heap after a full collection
 * @param redisKib {@code used_memory} of the fullest node that answers
 * @param leases how many were acquired and released so far
 * @param errors how many calls failed so far
 */
record SoakSample(
    long second, long heapKib, long threads, long files, long redisKib, long leases, long errors) {

  static final String HEADER = "second  heap KiB  threads  files  Redis KiB   leases  errors";

  private static final int MIN_LEASES = 1_000;

  private record Measure(String name, ToLongFunction<SoakSample> value, long allowance) {}

  private static final List<Measure> MEASURES =
      List.of(
          new Measure("heap (KiB)", SoakSample::heapKib, 512),
          new Measure("threads", SoakSample::threads, 3),
          new Measure("open files", SoakSample::files, 3),
          new Measure("Redis memory (KiB)", SoakSample::redisKib, 256));

  String toLine() {
    return "%6s %9s %8s %6s %10s %8s %7s"
        .formatted(second, heapKib, threads, files, redisKib, leases, errors);
  }

  /**
   * Empty if the soak passed. The first quarter is warm-up. The second and the last are compared by
   * their medians, so that one busy moment is not taken for growth.
   */
  static List<String> failures(List<SoakSample> samples) {
    int quarter = samples.size() / 4;
    List<SoakSample> early = samples.subList(quarter, 2 * quarter);
    List<SoakSample> late = samples.subList(samples.size() - quarter, samples.size());
    List<String> failures = new ArrayList<>();
    for (Measure measure : MEASURES) {
      long before = median(early, measure);
      long after = median(late, measure);
      if (after > before + measure.allowance()) {
        failures.add("%s grew from %s to %s".formatted(measure.name(), before, after));
      }
    }
    SoakSample last = samples.getLast();
    if (last.leases() < MIN_LEASES) {
      failures.add("too little happened: fewer than " + MIN_LEASES + " leases. Run for longer");
    }
    if (2 * leasesDuring(late) < leasesDuring(early)) {
      failures.add("the rate of leases fell to less than half");
    }
    if (last.errors() * 100 > last.leases()) {
      failures.add("more than 1 call in 100 failed, though four nodes were healthy");
    }
    return failures;
  }

  private static long leasesDuring(List<SoakSample> samples) {
    return samples.getLast().leases() - samples.getFirst().leases();
  }

  private static long median(List<SoakSample> samples, Measure measure) {
    return samples.stream().mapToLong(measure.value()).sorted().toArray()[samples.size() / 2];
  }
}
