package dev.redlock.overload;

import static dev.redlock.Deployment.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * A client on healthy nodes, with a lease that has nothing to do with the trouble around it. Its
 * {@code nodes()} and its health check are watched all the time.
 */
final class Application implements AutoCloseable {
  static final Duration LEASE = Duration.ofSeconds(4);
  static final String TOOK = "Milliseconds: ";

  final Redlock client;
  final Lease bystander;
  private final BooleanSupplier healthIsUp;
  private final Watch watch;
  private final long began;

  Application(Redlock client, BooleanSupplier healthIsUp) throws InterruptedException {
    this.client = client;
    this.healthIsUp = healthIsUp;
    Deployment.awaitAllVoting(client);
    bystander = client.lock("bystander").acquire(PATIENCE);
    watch = new Watch(this::assertShownAsWell);
    began = System.nanoTime();
  }

  /** Runs an {@link Overload} without a framework, so that {@code nodes()} is the health check. */
  public static void main(String[] args) throws Exception {
    try (Redlock client =
            Redlock.builder()
                .nodes(List.of(args[0].split(",")))
                .maxLeaseTime(LEASE)
                .leaseTime(LEASE)
                .build();
        Application application =
            new Application(client, () -> Watch.voting(client.nodes()) >= client.quorum())) {
      Overload.of(args).run(application);
    }
  }

  boolean healthIsUp() {
    return healthIsUp.getAsBoolean();
  }

  /** For trouble in which the health check is right to fail. */
  void stopWatching() {
    watch.close();
  }

  /** Waits, and checks all the while that the lease is kept and the nodes are shown as voting. */
  void staysWellUntil(BooleanSupplier done) {
    long lowest = Long.MAX_VALUE;
    do {
      LockSupport.parkNanos(20_000_000);
      lowest = Math.min(lowest, bystander.remaining().toMillis());
      assertThat(bystander.lossReason()).as("the loss of the bystander's lease").isEmpty();
      Watch.assertQuorumVotes(client);
    } while (!done.getAsBoolean());
    System.out.println("Least validity left, in milliseconds: " + lowest);
  }

  /** Checks that nothing is left over, and that nodes which are shown as voting do vote. */
  void finish() throws InterruptedException {
    System.out.println(TOOK + (System.nanoTime() - began) / 1_000_000);
    bystander.release();
    Deployment.awaitAllVoting(client);
    client.lock("afterwards").acquire(PATIENCE).close();
    assertShownAsWell();
    assertThat(client.activity().leases()).isEmpty();
    assertThat(client.activity().waiters()).isEmpty();
    assertThat(client.waiterCount()).isZero();
  }

  private void assertShownAsWell() {
    Watch.assertQuorumVotes(client);
    assertThat(healthIsUp()).as("the health check is up").isTrue();
  }

  @Override
  public void close() {
    watch.close();
  }
}
