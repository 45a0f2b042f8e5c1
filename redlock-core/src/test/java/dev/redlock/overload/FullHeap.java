package dev.redlock.overload;

import static dev.redlock.Deployment.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.DistributedLock;
import dev.redlock.LeaderElection;
import dev.redlock.LeaderListener;
import dev.redlock.Lease;
import dev.redlock.LossReason;
import dev.redlock.Redlock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/** One thread fills the heap and frees it, again and again, while others lock. */
record FullHeap(int threadCount, int leastFills) implements Overload {
  private static final Duration WAIT = Duration.ofSeconds(1);
  private static final AtomicLong cycles = new AtomicLong();
  private static final AtomicInteger outOfMemory = new AtomicInteger();
  private static volatile Object[] ballast;
  private static volatile boolean stopping;

  @Override
  public void run(Application application) throws Exception {
    application.stopWatching();
    Redlock client = application.client;
    List<DistributedLock> locks = new ArrayList<>();
    List<Thread> threads = new ArrayList<>();
    for (int i = threadCount; i > 0; i--) {
      DistributedLock lock = client.lock("name:" + i / 2);
      locks.add(lock);
      Thread thread = Thread.ofPlatform().daemon().unstarted(() -> keepLocking(lock));
      threads.add(thread);
      thread.start();
    }
    AtomicReference<Lease> lastTerm = new AtomicReference<>();
    LeaderElection election =
        client.leaderElection(
            "boss",
            new LeaderListener() {
              @Override
              public void onElected(Lease lease) {
                lastTerm.set(lease);
              }

              @Override
              public void onLost(Lease lease, LossReason reason) {}
            });
    Deployment.await().until(() -> cycles.get() > 1000);
    // A fill may hit nobody, so it goes on until a caller or the client has run out of memory.
    for (int fills = leastFills;
        fills > 0 || (outOfMemory.get() == 0 && application.bystander.isValid());
        fills--) {
      fillAndFree();
      Thread.sleep(150);
      if (application.healthIsUp()) {
        client.lock("promised").acquire(PATIENCE).close();
      }
    }
    stopping = true;
    for (Thread thread : threads) {
      thread.join(PATIENCE);
      assertThat(thread.isAlive()).as("a timed call hangs").isFalse();
    }

    System.out.println("Calls that ran out of memory: " + outOfMemory);
    for (DistributedLock lock : locks) {
      lock.acquire(PATIENCE).close();
    }
    Deployment.await().until(() -> lastTerm.get() != null && lastTerm.get().isValid());
    election.close();
    if (application.bystander.isValid()) {
      assertThat(client.inspect("bystander").holders()).hasSize(1);
    } else {
      Deployment.await().until(application.bystander.whenLost().toCompletableFuture()::isDone);
    }
    application.finish();
  }

  private static void keepLocking(DistributedLock lock) {
    while (!stopping) {
      try {
        lock.withLock(WAIT, lease -> cycles.incrementAndGet());
      } catch (OutOfMemoryError e) {
        outOfMemory.incrementAndGet();
        LockSupport.parkNanos(10_000_000);
      } catch (Throwable e) {
        LockSupport.parkNanos(10_000_000);
      }
    }
  }

  private static void fillAndFree() {
    for (int size = 1 << 20; size > 0; ) {
      try {
        Object[] more = new Object[size];
        more[0] = ballast;
        ballast = more;
      } catch (OutOfMemoryError e) {
        size /= 32;
      }
    }
    LockSupport.parkNanos(50_000_000);
    ballast = null;
  }
}
