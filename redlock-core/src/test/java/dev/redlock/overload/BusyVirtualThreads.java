package dev.redlock.overload;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Virtual threads that compute under their locks, and so keep each other off the carriers. */
final class BusyVirtualThreads {
  private BusyVirtualThreads() {}

  public static void main(String[] args) throws Exception {
    ExecutorService threads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    try (Application application = new Application(args[0])) {
      long each = Duration.parse(args[2]).toNanos();
      long lastMoment = System.nanoTime() + Duration.parse(args[3]).toNanos();
      List<Future<Long>> results = new ArrayList<>();
      for (int i = Integer.parseInt(args[1]); i > 0; i--) {
        var lock = application.client.lock("name:" + i);
        results.add(
            threads.submit(
                () -> lock.withLock(Duration.ofHours(1), lease -> compute(each, lastMoment))));
      }
      threads.shutdown();

      application.staysWellUntil(threads::isTerminated);
      for (Future<Long> result : results) {
        result.get(); // It throws if that thread's lease was lost.
      }
      application.finish();
    }
  }

  private static long compute(long nanos, long lastMoment) {
    long began = System.nanoTime();
    long spins = 0;
    while (System.nanoTime() - began < nanos && System.nanoTime() - lastMoment < 0) {
      spins++;
    }
    return spins;
  }
}
