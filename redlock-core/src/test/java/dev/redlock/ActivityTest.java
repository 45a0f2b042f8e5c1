package dev.redlock;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a client tells of its own leases and waiters. */
class ActivityTest {
  @RegisterExtension static final Deployment deployment = new Deployment(1);

  @Test
  void leasesAndWaitersAreListedWithTheirThreadsUntilTheyEnd() throws Exception {
    Redlock client = deployment.client();
    String self = Thread.currentThread().getName();
    Lease lease = client.multiLock("b", "a").acquire(PATIENCE);
    CompletableFuture<Lease> reader = client.readWriteLock("a").readLock().acquireAsync(PATIENCE);
    FutureTask<Boolean> blocked = new FutureTask<>(() -> client.lock("b").acquire().release());
    new Thread(blocked, "worker").start();
    await().until(() -> client.activity().waiters().size() == 2);

    LockActivity activity = client.activity();
    assertThat(client.waiterCount()).isEqualTo(2);
    assertThat(activity.leases())
        .extracting(held -> tuple(held.names(), held.token(), held.thread()))
        .containsExactly(tuple(List.of("a", "b"), lease.token(), self));
    assertThat(activity.waiters())
        .extracting(waiter -> tuple(waiter.names(), waiter.mode(), waiter.thread()))
        .containsExactly(
            tuple(List.of("a"), LockMode.READ, self),
            tuple(List.of("b"), LockMode.EXCLUSIVE, "worker"));
    assertThat(activity.waiters().get(0).age()).isBetween(Duration.ofNanos(1), PATIENCE);

    reader.cancel(false);
    lease.close();
    assertThat(blocked.get()).isTrue();
    assertThat(client.activity()).isEqualTo(new LockActivity(List.of(), List.of()));
    assertThat(client.waiterCount()).isZero();
  }

  @Test
  void aListenerThatFallsBehindHearsTheEndOfEveryLeaseWhoseStartItHeard() throws Exception {
    CompletableFuture<Void> gate = new CompletableFuture<>();
    AtomicInteger starts = new AtomicInteger();
    AtomicInteger ends = new AtomicInteger();
    LockListener slow =
        new LockListener() {
          @Override
          public void onAcquired(Lease lease, Duration waited) {
            gate.join();
            starts.incrementAndGet();
          }

          @Override
          public void onReleased(Lease lease, Duration held) {
            ends.incrementAndGet();
          }

          @Override
          public void onLost(Lease lease, LossReason reason, Duration held) {
            ends.incrementAndGet();
          }
        };
    Redlock client = deployment.client(deployment.builder().listener(slow));
    int cycles = 52_000;
    try (Lease _ = client.lock("ends while events are dropped").acquire(PATIENCE)) {
      for (int done = 0; done < cycles; done += 500) {
        List<CompletableFuture<Boolean>> batch = new ArrayList<>();
        for (int i = 0; i < 500; i++) {
          batch.add(client.lock("n" + i).acquireAsync(PATIENCE).thenCompose(Lease::releaseAsync));
        }
        batch.forEach(CompletableFuture::join);
      }
    } finally {
      gate.complete(null);
    }
    client.close();

    await().until(() -> Deployment.clientThreads().isEmpty());
    assertThat(starts.get()).isBetween(1, cycles - 1).isEqualTo(ends.get());
  }
}
