package dev.redlock.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Repeats a check on a thread of its own. Closing it throws the first failure. */
public final class Watch implements AutoCloseable {
  private final CompletableFuture<Void> checks;
  private volatile boolean closed;

  Watch(Runnable check) {
    checks =
        CompletableFuture.runAsync(
            () -> {
              do {
                check.run();
                LockSupport.parkNanos(20_000_000);
              } while (!closed);
            },
            task -> new Thread(task, "watch").start());
  }

  /** Checks that {@code nodes()} of each client shows a quorum that votes. */
  public static Watch quorumVotes(List<Redlock> clients) {
    return new Watch(() -> clients.forEach(Watch::assertQuorumVotes));
  }

  static void assertQuorumVotes(Redlock client) {
    List<NodeStatus> nodes = client.nodes();
    assertThat(voting(nodes)).as("%s", nodes).isGreaterThanOrEqualTo(client.quorum());
  }

  static long voting(List<NodeStatus> nodes) {
    return nodes.stream().filter(node -> node.state() == NodeStatus.State.VOTING).count();
  }

  @Override
  public void close() {
    closed = true;
    checks.join();
  }
}
