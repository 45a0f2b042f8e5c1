package dev.redlock.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.overload.Watch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Many calls for the permits of a large semaphore. */
class SemaphoreCostTest extends DefaultTimes {
  @Test
  void callsThatDoNotWaitFindFreePermitsAtACostThatDoesNotGrowWithTheSemaphore() throws Exception {
    double small = bytesForEachPermit(300);
    double large = bytesForEachPermit(3000);

    assertThat(large).isLessThan(2 * small);
  }

  @Test
  @Tag("slow")
  void theLargestSemaphoreCostsNoMore() throws Exception {
    assertThat(bytesForEachPermit(10_000)).isLessThan(2 * bytesForEachPermit(1000));
  }

  /** A holds half of the permits, and B tries for two fifths at once. */
  private double bytesForEachPermit(int permits) throws Exception {
    String name = "pool" + permits;
    List<Redlock> clients = Task.atOnce(2, i -> deployment.client(builder(uris(3))));
    DistributedLock a = clients.get(0).semaphore(name, permits);
    DistributedLock b = clients.get(1).semaphore(name, permits);
    List<Lease> leases = new ArrayList<>(acquireAtOnce(a, permits / 2));
    long before = replyBytes();

    try (Watch unused = Watch.quorumVotes(clients)) {
      leases.addAll(acquireAtOnce(b, permits * 2 / 5));
    }

    double bytes = replyBytes() - before;
    assertThat(leases).extracting(Lease::slot).doesNotHaveDuplicates();
    leases.stream()
        .map(lease -> lease.releaseAsync().toCompletableFuture())
        .toList()
        .forEach(released -> assertThat(released.join()).isTrue());
    clients.forEach(Deployment::awaitAllVoting);
    return bytes / (permits * 0.4);
  }

  private static List<Lease> acquireAtOnce(DistributedLock lock, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> lock.acquireAsync(Duration.ZERO))
        .toList()
        .stream()
        .map(CompletableFuture::join)
        .toList();
  }

  /** These grow with the number of retries, and with how much each refusal lists. */
  private long replyBytes() {
    return Long.parseLong(first.info("total_net_output_bytes"));
  }
}
