package dev.redlock.benchmarks;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The parts of {@link Probes} that run in a worker. */
final class ProbeTasks {
  static final int HELD_NAMES = 9;
  static final int LEASES = 100_000;

  private static final Duration WAIT = Duration.ofMinutes(1);
  private static final long PAUSE_MILLIS = 5;

  private ProbeTasks() {}

  /** The wall clock against the monotonic one, which all processes of a machine share. */
  static double wallClockMillis() {
    return Sample.median(
        DoubleStream.generate(
                () -> {
                  Instant now = Instant.now();
                  return now.getEpochSecond() * 1e3 + (now.getNano() - System.nanoTime()) / 1e6;
                })
            .limit(101));
  }

  /** Takes some locks, at different times, and keeps them. */
  static double[] hold(Request request) throws InterruptedException {
    Redlock redlock = request.endpoints().builder().build();
    double[] tokens = new double[HELD_NAMES];
    for (int i = 0; i < HELD_NAMES; i++) {
      tokens[i] = (double) redlock.lock(request.prefix() + i).acquire(WAIT).token();
      Thread.sleep(37);
    }
    return tokens;
  }

  /**
   * Median microseconds from the call of one client's release to the return of another's acquire.
   */
  static double[] handOff(Request request) throws InterruptedException, ExecutionException {
    ExecutorService other = Executors.newSingleThreadExecutor();
    DoubleStream.Builder handOffs = DoubleStream.builder();
    try (Redlock first = request.endpoints().builder().build();
        Redlock second = request.endpoints().builder().build()) {
      DistributedLock held = first.lock(request.prefix());
      DistributedLock wanted = second.lock(request.prefix());
      long start = System.nanoTime();
      while (System.nanoTime() - start < request.length().toNanos()) {
        Lease lease = held.acquire(WAIT);
        Future<Long> grantedAt =
            other.submit(() -> {
              try (Lease _ = wanted.acquire(WAIT)) {
                return System.nanoTime();
              }
            });
        // Long enough for the waiter to have been refused and to have gone to sleep.
        Thread.sleep(PAUSE_MILLIS);
        long releasedAt = System.nanoTime();
        lease.close();
        long nanos = grantedAt.get() - releasedAt;
        if (nanos < 0) {
          throw new IllegalStateException("The waiter got in before the release");
        }
        handOffs.add(nanos / 1e3);
      }
    } finally {
      other.shutdown();
    }
    return new double[] {Sample.median(handOffs.build())};
  }

  /**
   * Holds many leases. Answers with the number lost, the bytes of each, and the seconds to take
   * them.
   */
  static double[] leases(Request request) throws InterruptedException {
    try (Redlock redlock = request.endpoints().builder().build()) {
      List<Lease> leases = new ArrayList<>(LEASES);
      long heapBefore = usedHeap();
      long start = System.nanoTime();
      while (leases.size() < LEASES) {
        IntStream.range(leases.size(), leases.size() + 1_000)
            .mapToObj(i -> redlock.lock(request.prefix() + i).acquireAsync(WAIT))
            .toList()
            .forEach(lease -> leases.add(lease.join()));
      }
      double seconds = (System.nanoTime() - start) / 1e9;
      Thread.sleep(request.length());
      double lost = (double) leases.stream().filter(lease -> !lease.isValid()).count();
      double bytes = (usedHeap() - heapBefore) / (double) LEASES;
      leases.stream()
          .map(Lease::releaseAsync)
          .toList()
          .forEach(release -> release.toCompletableFuture().join());
      return new double[] {lost, bytes, seconds};
    }
  }

  private static long usedHeap() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
