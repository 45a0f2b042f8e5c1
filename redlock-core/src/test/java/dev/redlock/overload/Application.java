package dev.redlock.overload;

import static dev.redlock.Deployment.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.Lease;
import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A client on healthy nodes, with a lease that has nothing to do with the trouble around it. */
final class Application implements AutoCloseable {
  static final Duration LEASE = Duration.ofSeconds(4);
  static final String TOOK = "Milliseconds: ";

  final Redlock client;
  final Lease bystander;
  private final long began;

  Application(String uris) throws InterruptedException {
    client =
        Redlock.builder()
            .nodes(List.of(uris.split(",")))
            .maxLeaseTime(LEASE)
            .leaseTime(LEASE)
            .build();
    Deployment.awaitAllVoting(client);
    bystander = client.lock("bystander").acquire(PATIENCE);
    began = System.nanoTime();
  }

  /** Waits, and checks all the while that the lease is kept and the nodes are shown as voting. */
  void staysWellUntil(BooleanSupplier done) {
    long lowest = Long.MAX_VALUE;
    do {
      LockSupport.parkNanos(20_000_000);
      lowest = Math.min(lowest, bystander.remaining().toMillis());
      assertThat(bystander.lossReason()).as("the loss of the bystander's lease").isEmpty();
      assertThat(client.nodes())
          .filteredOn(node -> node.state() == NodeStatus.State.VOTING)
          .as("%s", client.nodes())
          .hasSizeGreaterThanOrEqualTo(2);
    } while (!done.getAsBoolean());
    System.out.println("Least validity left, in milliseconds: " + lowest);
  }

  /** Checks that nothing is left over, and that nodes which are shown as voting do vote. */
  void finish() throws InterruptedException {
    System.out.println(TOOK + (System.nanoTime() - began) / 1_000_000);
    bystander.release();
    Deployment.awaitAllVoting(client);
    client.lock("afterwards").acquire(PATIENCE).close();
    assertThat(client.activity().leases()).isEmpty();
    assertThat(client.activity().waiters()).isEmpty();
    assertThat(client.waiterCount()).isZero();
  }

  @Override
  public void close() {
    client.close();
  }
}
