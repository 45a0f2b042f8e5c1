package dev.redlock.benchmarks;

import java.util.stream.DoubleStream;

/**
 * One timed run. Waits are from the call to the start of the section.
 *
 * @param cpuMicros what the subject's JVM used, its compiler and collector included
 */
record Sample(
    double cycles,
    double seconds,
    double medianMicros,
    double p99Micros,
    double longestMicros,
    double cpuMicros,
    double compilerMillis,
    double violations) {

  static Sample of(double[] n) {
    return new Sample(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7]);
  }

  double[] numbers() {
    return new double[] {
      cycles, seconds, medianMicros, p99Micros, longestMicros, cpuMicros, compilerMillis, violations
    };
  }

  double rate() {
    return cycles / seconds;
  }

  /** The share of one core that the compiler took. */
  double compiling() {
    return compilerMillis / 1000 / seconds;
  }

  /** This run, if each cycle took {@code locks} locks. */
  Sample times(int locks) {
    double[] numbers = numbers();
    numbers[0] *= locks;
    return of(numbers);
  }

  static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return sorted.length == 0
        ? Double.NaN
        : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
