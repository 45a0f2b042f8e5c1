package dev.redlock.benchmarks;

import dev.redlock.benchmarks.Workload.Crowd;
import dev.redlock.benchmarks.subjects.Client;
import dev.redlock.benchmarks.subjects.Cycle;
import dev.redlock.benchmarks.subjects.Section;
import dev.redlock.benchmarks.subjects.Usage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.HdrHistogram.AtomicHistogram;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One run: threads start together and repeat their cycle until the time is up. The clock stops when
 * the last has finished, so a slow cycle counts in full and a starved waiter shows its wait.
 */
final class Load {
  private static final long STACK_BYTES = 512 << 10;

  private final Histogram waits = new AtomicHistogram(TimeUnit.HOURS.toNanos(1), 3);
  private final LongAdder violations = new LongAdder();
  private final List<Cycle> cycles = new ArrayList<>();
  private final List<Thread> threads = new ArrayList<>();
  private final CompletableFuture<Long> deadline = new CompletableFuture<>();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final AtomicLong end = new AtomicLong(Long.MIN_VALUE);
  private final CountDownLatch measured = new CountDownLatch(1);
  private final CountDownLatch finished;

  /** Prepares a run on names that start with {@code prefix}. */
  Load(List<Client> clients, Crowd crowd, Usage usage, String prefix) throws Exception {
    finished = new CountDownLatch(clients.size() * crowd.threads());
    ThreadFactory factory =
        crowd.virtual()
            ? Thread.ofVirtual().factory()
            : Thread.ofPlatform().name("load").stackSize(STACK_BYTES).factory();
    Map<String, Exclusion> checks = new HashMap<>();
    for (Client client : clients) {
      for (int i = 0; i < crowd.threads(); i++) {
        String name = crowd.oneName() ? prefix : prefix + "-" + cycles.size();
        Cycle cycle =
            client.prepare(
                usage, IntStream.range(0, usage.names()).mapToObj(n -> name + "-" + n).toList());
        Exclusion check =
            checks.computeIfAbsent(
                name, _ -> new Exclusion(usage.kind().capacity(), crowd.oneName(), violations));
        cycles.add(cycle);
        threads.add(factory.newThread(new Caller(cycle, check)));
      }
    }
  }

  Sample run(Duration length) throws Exception {
    threads.forEach(Thread::start);
    ProcessorTime before = ProcessorTime.now();
    long start = System.nanoTime();
    deadline.complete(start + length.toNanos());
    finished.await();
    ProcessorTime after = ProcessorTime.now();
    measured.countDown();
    Sample sample =
        new Sample(
            (double) waits.getTotalCount(),
            (end.get() - start) / 1e9,
            waits.getValueAtPercentile(50) / 1e3,
            waits.getValueAtPercentile(99) / 1e3,
            waits.getMaxValue() / 1e3,
            (after.all() - before.all()) / 1e3,
            (after.compilers() - before.compilers()) / 1e6,
            violations.doubleValue());
    for (Thread thread : threads) {
      thread.join();
    }
    if (failure.get() != null) {
      throw new ExecutionException(failure.get());
    }
    for (Cycle cycle : cycles) {
      cycle.finish();
    }
    return sample;
  }

  private final class Caller implements Runnable, Section {
    private final Cycle cycle;
    private final Exclusion check;
    private long calledAt;

    Caller(Cycle cycle, Exclusion check) {
      this.cycle = cycle;
      this.check = check;
    }

    @Override
    public void run() {
      try {
        long until = deadline.join();
        calledAt = System.nanoTime();
        do {
          cycle.run(this);
          calledAt = System.nanoTime();
        } while (calledAt - until < 0);
        end.accumulateAndGet(calledAt, Math::max);
      } catch (Throwable e) {
        failure.compareAndSet(null, e);
      }
      finished.countDown();
      try {
        // Thousands of threads that end would take the processors from those still at work.
        measured.await();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    @Override
    public void run(long token) {
      long now = System.nanoTime();
      waits.recordValue(now - calledAt);
      check.visit(token, now);
    }
  }
}
