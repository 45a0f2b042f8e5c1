package dev.redlock.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** In each of some semaphores, A holds half of the permits, and B tries for two fifths at once. */
public record LargeSemaphore(int semaphores, int permits) {

  /**
   * Checks that each call gets a permit, and returns how many bytes the node sent for one of B's.
   */
  public double bytesForEachPermit(Redlock a, Redlock b, RedisNode node) {
    List<Lease> leases = new ArrayList<>(acquireAtOnce(a, permits / 2));
    long before = replyBytes(node);

    try (Watch _ = Watch.quorumVotes(List.of(a, b))) {
      leases.addAll(acquireAtOnce(b, permits * 2 / 5));
    }

    double bytes = replyBytes(node) - before;
    assertThat(leases).map(lease -> lease.names() + " " + lease.slot()).doesNotHaveDuplicates();
    leases.stream()
        .map(lease -> lease.releaseAsync().toCompletableFuture())
        .toList()
        .forEach(released -> assertThat(released.join()).isTrue());
    Deployment.awaitAllVoting(a);
    Deployment.awaitAllVoting(b);
    return bytes / (semaphores * permits * 0.4);
  }

  private List<Lease> acquireAtOnce(Redlock client, int ofEach) {
    return IntStream.range(0, semaphores * ofEach)
        .mapToObj(i -> client.semaphore("pool" + permits + ":" + i % semaphores, permits))
        .map(semaphore -> semaphore.acquireAsync(Duration.ZERO))
        .toList()
        .stream()
        .map(CompletableFuture::join)
        .toList();
  }

  /** These grow with the number of retries, and with how much each refusal lists. */
  private static long replyBytes(RedisNode node) {
    return Long.parseLong(node.info("total_net_output_bytes"));
  }
}
