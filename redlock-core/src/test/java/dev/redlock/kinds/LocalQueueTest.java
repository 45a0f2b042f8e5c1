package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.Links;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Many callers of one client that wait for the same lock. */
class LocalQueueTest extends DefaultTimes {
  @ParameterizedTest
  @CsvSource({
    "MUTEX, false",
    "FAIR, false",
    "PERMIT, false",
    "READ, false",
    "MULTI, true",
    "MUTEX, true"
  })
  void aSteadyStreamOfCallersWhoGiveUpGetsALockThatHasComeFree(Kind kind, boolean cancels)
      throws Exception {
    Links links = deployment.nodes().newLinks();
    DistributedLock lock = kind.of(deployment.client(builder(links.uris().subList(0, 1))), "job");
    links.delay(Duration.ofMillis(40));
    Lease holder = deployment.client(builder(uris(1))).lock("job").acquire(PATIENCE);
    Duration wait = Duration.ofMillis(300);
    List<CompletableFuture<Lease>> calls = new ArrayList<>();
    AtomicBoolean served = new AtomicBoolean();

    await()
        .pollInterval(Duration.ofMillis(2))
        .until(() -> {
          CompletableFuture<Lease> call =
              cancels
                  ? lock.acquireAsync(LONG_WAIT).orTimeout(wait.toMillis(), TimeUnit.MILLISECONDS)
                  : lock.acquireAsync(wait);
          calls.add(
              call.whenComplete((lease, failure) -> {
                if (lease != null) {
                  served.set(true);
                  lease.release();
                }
              }));
          // From now on, the first waiter is always about to give up.
          if (calls.get(0).isDone()) {
            holder.release();
          }
          return served.get();
        });

    await().until(() -> calls.stream().allMatch(CompletableFuture::isDone));
  }

  @Test
  void aCallBehindABurstOfReadersEndsInItsTime() {
    Links links = deployment.nodes().newLinks();
    Redlock client = deployment.client(builder(links.uris().subList(0, 1)));
    DistributedLock lock = client.readWriteLock("page").readLock();
    links.delay(Duration.ofMillis(150));
    List<CompletableFuture<Boolean>> burst =
        IntStream.range(0, 20_000)
            .mapToObj(i -> lock.acquireAsync(LONG_WAIT).thenCompose(Lease::releaseAsync))
            .toList();

    CompletableFuture<?> hurried =
        lock.acquireAsync(Duration.ofMillis(600))
            .thenCompose(Lease::releaseAsync)
            .handle((valid, failure) -> burst.get(19_999).isDone());

    assertThat(hurried.join()).as("the burst was over first").isEqualTo(false);
    assertThat(burst).allMatch(CompletableFuture::join);
  }

  @Test
  void aHotLockPassesBetweenLocalCallersWithoutAMessageAndItsTokensRise() throws Exception {
    List<Redlock> clients = List.of(client(), client());
    AtomicLong lastToken = new AtomicLong();
    AtomicInteger inside = new AtomicInteger();
    long before = calls("set");

    Task.atOnce(
        16,
        thread -> {
          for (int i = 0; i < 200; i++) {
            try (Lease lease = clients.get(thread % 2).lock("hot").acquire(LONG_WAIT)) {
              assertThat(inside.incrementAndGet()).isOne();
              assertThat(lastToken.getAndSet(lease.token())).isLessThan(lease.token());
              inside.decrementAndGet();
            }
          }
          return thread;
        });

    assertThat(calls("set") - before).as("grants on one node").isLessThan(16 * 200);
  }

  private long calls(String command) {
    String stats = first.info("cmdstat_" + command);
    return stats.isEmpty() ? 0 : Long.parseLong(stats.replaceAll("calls=(\\d+).*", "$1"));
  }
}
