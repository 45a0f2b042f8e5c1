package dev.redlock.overload;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Virtual threads that compute under their locks, and so keep each other off the carriers. */
record BusyVirtualThreads(int count, Duration each, Duration inAll) implements Overload {
  @Override
  public void run(Application application) throws Exception {
    ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    long lastMoment = System.nanoTime() + inAll.toNanos();
    List<Future<Long>> results = new ArrayList<>();
    for (int i = count; i > 0; i--) {
      var lock = application.client.lock("name:" + i);
      results.add(
          threads.submit(() ->
              lock.withLock(Duration.ofHours(1), lease -> compute(each.toNanos(), lastMoment))));
    }
    threads.shutdown();

    application.staysWellUntil(threads::isTerminated);
    for (Future<Long> result : results) {
      result.get(); // It throws if that thread's lease was lost.
    }
    application.finish();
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
