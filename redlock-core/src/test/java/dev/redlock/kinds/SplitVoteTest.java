package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.NodeStatus.State.UNREACHABLE;
import static dev.redlock.NodeStatus.State.VOTING;
import static dev.redlock.kinds.Observe.passThrough;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Deployment;
import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.NodeStatus;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.overload.Watch;
import dev.redlock.testkit.Links;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Votes that split between callers or stray keys, and when that counts as busy. */
class SplitVoteTest extends DefaultTimes {
  @Test
  void exactlyOneOfTenDistantHostsGetsAFreeName() throws Exception {
    raceFromDistantHosts(40);
  }

  @Test
  @Tag("slow")
  void exactlyOneOfTenDistantHostsGetsEachOf1500Names() throws Exception {
    raceFromDistantHosts(1500);
  }

  @Test
  void aStrayKeyBesideDeadNodesIsNotCalledBusy() throws Exception {
    Redlock client = client();
    DistributedLock lock = client.lock("job");
    deployment.node(3).kill();
    deployment.node(4).kill();
    first.call("SET", "lock:job", "stray");

    assertThatThrownBy(lock::tryAcquire)
        .isInstanceOf(QuorumUnavailableException.class)
        .hasMessageContaining("no holder shows on a quorum");
    assertThatThrownBy(() -> lock.tryAcquire(Duration.ofMillis(700)))
        .isInstanceOf(QuorumUnavailableException.class);
    // The stray key is in the way of one name only, so its node still votes.
    await()
        .untilAsserted(
            () ->
                assertThat(client.nodes())
                    .extracting(NodeStatus::state)
                    .containsExactly(VOTING, VOTING, VOTING, UNREACHABLE, UNREACHABLE));
    passThrough(client.lock("other"), Duration.ZERO);

    first.call("DEL", "lock:job");
    passThrough(lock, Duration.ZERO);
  }

  @Test
  void aHolderOnABareQuorumIsCalledBusyThoughAFasterNodeShowsAStrayKey() throws Exception {
    Links links = deployment.nodes().newLinks();
    DistributedLock rival = deployment.client(builder(links.uris().subList(0, 3))).lock("job");
    links.delay(Duration.ofMillis(40), 2);
    first.call("SET", "lock:job", "stray");

    try (Lease lease = deployment.client(builder(uris(3))).lock("job").acquire(PATIENCE)) {
      assertThat(rival.tryAcquire()).as("beside %s", lease).isEmpty();
    }
    first.call("DEL", "lock:job");
  }

  /** Each node has two hosts beside it, and is 150 ms from the other eight. */
  private void raceFromDistantHosts(int names) throws Exception {
    List<Redlock> hosts =
        Task.atOnce(
            10,
            host -> {
              Links links = deployment.nodes().newLinks();
              int[] far = IntStream.range(0, 5).filter(node -> node != host % 5).toArray();
              links.delay(Duration.ofMillis(150), far);
              return deployment.client(builder(links.uris()).nodeTimeout(Duration.ofSeconds(2)));
            });
    try (Watch unused = Watch.quorumVotes(hosts)) {
      for (int from = 0; from < names; from += 50) {
        int offset = from;
        int count = Math.min(50, names - from);
        List<Lease> winners =
            present(
                Task.atOnce(
                    10 * count, i -> hosts.get(i % 10).lock("n" + (offset + i / 10)).tryAcquire()));

        assertThat(winners).hasSize(count).extracting(Lease::names).doesNotHaveDuplicates();
        Task.atOnce(count, i -> winners.get(i).release());
      }
    }
    hosts.forEach(Deployment::awaitAllVoting);
  }

  private static List<Lease> present(List<Optional<Lease>> results) {
    return results.stream().flatMap(Optional::stream).toList();
  }
}
