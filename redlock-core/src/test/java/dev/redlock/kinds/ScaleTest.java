package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.DistributedLock;
import dev.redlock.JavaLock;
import dev.redlock.Jvms;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.ChildProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Many names and many threads, each in a JVM of its own. */
class ScaleTest {

  @RegisterExtension static final Deployment deployment = new Deployment(1);

  @TempDir Path folder;

  @Test
  @Timeout(600)
  void theHeapStaysFlatOverAMillionReentriesAndAMillionNames() throws Exception {
    ProcessBuilder child = ChildProcess.java(Millions.class, deployment.node(0).uri());
    // Without these, dead objects and the threads' buffers would count as used.
    child
        .command()
        .addAll(
            1, List.of("-XX:MarkSweepAlwaysCompactCount=1", "-XX:TLABSize=16k", "-XX:-ResizeTLAB"));
    // The only test that runs long enough to repay the optimizing compiler.
    child.command().remove("-XX:TieredStopAtLevel=1");

    assertThat(Jvms.run(child, folder)).contains("after a million names");
  }

  @Test
  void aThousandVirtualThreadsWaitOnTwoCarriers() throws Exception {
    ProcessBuilder child = ChildProcess.java(VirtualThreads.class, deployment.node(0).uri());
    child
        .command()
        .addAll(
            1,
            List.of(
                "-Djdk.virtualThreadScheduler.parallelism=2",
                "-Djdk.virtualThreadScheduler.maxPoolSize=2",
                // The strictest mode, in which blocking in a monitor pins a thread too.
                "-XX:+IgnoreUnrecognizedVMOptions",
                "-XX:LockingMode=1"));

    assertThat(Jvms.run(child, folder)).contains("1000 finished");
  }

  static final class Millions {
    private static final int MILLION = 1_000_000;
    private static final int AT_ONCE = 1000;

    /** Less than a byte for each name, or 50 for each of those that a thread owned. */
    private static final long ALLOWED_GROWTH = 500_000;

    public static void main(String[] arguments) throws Exception {
      try (Redlock client = Deployment.builder(List.of(arguments[0])).build()) {
        lockNames(client, "warm-up", 10 * AT_ONCE);
        assertThat(heap()).as("measured once, so that AssertJ is loaded").isPositive();
        long before = heap();

        JavaLock lock = client.lock("nested").asJavaLock();
        IntStream.range(0, MILLION).forEach(i -> client.lock("nested").asJavaLock().lock());
        assertFlat(before, "inside a million entries");
        IntStream.range(0, MILLION).forEach(i -> lock.unlock());
        assertThat(lock.currentLease()).isEmpty();

        // This thread keeps one lock, and with it its record of what it owns.
        lock.lock();
        try {
          lockNames(client, "name", MILLION);
          assertFlat(before, "after a million names");
        } finally {
          lock.unlock();
        }
      }
    }

    /** Most are mutexes, and one in a hundred is owned by this thread. */
    private static void lockNames(Redlock client, String prefix, int count) throws Exception {
      for (int from = 0; from < count; from += AT_ONCE) {
        List<CompletableFuture<Boolean>> released = new ArrayList<>();
        for (int i = 0; i < AT_ONCE; i++) {
          Kind kind = i % 50 < 6 ? Kind.cycling(i % 50) : Kind.MUTEX;
          DistributedLock lock = kind.of(client, prefix + (from + i));
          if (i < AT_ONCE / 100) {
            lock.withLock(PATIENCE, Lease::token);
          } else {
            released.add(lock.acquireAsync(PATIENCE).thenCompose(Lease::releaseAsync));
          }
        }
        released.forEach(CompletableFuture::join);
      }
    }

    private static void assertFlat(long before, String when) {
      long growth = heap() - before;
      System.out.println("The heap has grown by " + growth + " bytes " + when);
      assertThat(growth).isLessThan(ALLOWED_GROWTH);
    }

    private static long heap() {
      System.gc();
      return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
  }

  static final class VirtualThreads {
    private static final int THREADS = 1000;

    public static void main(String[] arguments) throws Exception {
      ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
      try (Redlock client = Deployment.builder(List.of(arguments[0])).build()) {
        Lease gate = client.lock("busy").acquire(PATIENCE);
        CountDownLatch started = new CountDownLatch(THREADS);
        List<Future<Long>> waiters = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
          DistributedLock lock = Kind.cycling(i).of(client, "busy");
          int form = i / 6 % 3;
          waiters.add(
              threads.submit(() -> {
                started.countDown();
                return enter(lock, form);
              }));
        }
        // Two waiters that were pinned to their carriers would keep the others from starting.
        assertThat(started.await(PATIENCE.toSeconds(), SECONDS)).as("all threads started").isTrue();
        gate.close();
        for (Future<Long> waiter : waiters) {
          assertThat(waiter.get()).isGreaterThan(gate.token());
        }
        System.out.println(THREADS + " finished");
      }
    }

    private static long enter(DistributedLock lock, int form) throws InterruptedException {
      Duration wait = Duration.ofMinutes(2);
      if (form == 0) {
        return Observe.passThrough(lock, wait);
      }
      if (form == 1) {
        return lock.withLock(wait, Lease::token);
      }
      JavaLock owned = lock.asJavaLock();
      owned.lock();
      try {
        Thread.sleep(1);
        return owned.currentLease().orElseThrow().token();
      } finally {
        owned.unlock();
      }
    }
  }
}
