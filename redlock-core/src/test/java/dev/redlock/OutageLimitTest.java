package dev.redlock;

import static dev.redlock.Checks.timed;
import static dev.redlock.Deployment.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.NodeStatus.State;
import dev.redlock.testkit.Links;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@link DistributedLock#failAfterOutage}. */
class OutageLimitTest {
  @RegisterExtension static final Deployment deployment = new Deployment(3);

  private static final Duration HOUR = Duration.ofHours(1);

  @Test
  void aLongOutageFailsWaitersAndThenNewCallsAtOnceWhilePlainCallsRideItOut() throws Exception {
    Duration limit = Duration.ofSeconds(1);
    Links links = deployment.nodes().newLinks();
    Redlock client = deployment.client(links);
    DistributedLock impatient = client.lock("job").failAfterOutage(limit).holdAtMost(HOUR);
    Lease held = deployment.client().lock("job").acquire(PATIENCE);
    CompletableFuture<Lease> early = impatient.acquireAsync(HOUR);
    CompletableFuture<Lease> plain = client.lock("job").acquireAsync(HOUR);

    Duration untilFailure =
        timed(() -> {
          links.cut(0, 1);
          assertThatThrownBy(() -> early.get(15, SECONDS))
              .hasCauseInstanceOf(QuorumUnavailableException.class)
              .hasMessageContaining("no quorum has been reachable for 1 s");
        });
    assertThat(untilFailure).isGreaterThanOrEqualTo(limit);
    assertThat(
            timed(() ->
                assertThatThrownBy(impatient::acquire)
                    .isInstanceOf(QuorumUnavailableException.class)))
        .isLessThan(limit);

    links.heal();
    held.close();
    plain.get(15, SECONDS).close();
    Deployment.awaitAllVoting(client);
    impatient.acquire(PATIENCE).close();
  }

  @Test
  void aRestartWaitIsNoOutage() throws Exception {
    Redlock client = deployment.client();
    deployment.nodes().forEach(node -> node.flush());
    Checks.awaitStates(client, State.RESTART_WAIT, State.RESTART_WAIT, State.RESTART_WAIT);

    try (Lease lease = client.lock("job").failAfterOutage(Duration.ZERO).acquire(PATIENCE)) {
      assertThat(lease.isValid()).isTrue();
    }
  }
}
