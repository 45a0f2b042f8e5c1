package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.NodeStatus.State.UNREACHABLE;
import static dev.redlock.NodeStatus.State.VOTING;
import static dev.redlock.kinds.Observe.passThrough;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.NodeStatus;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.overload.SplitVote;
import dev.redlock.testkit.Links;
import java.time.Duration;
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
        .untilAsserted(() ->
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

  private static void raceFromDistantHosts(int names) throws Exception {
    SplitVote.race(Task.atOnce(SplitVote.HOSTS, host -> SplitVote.host(deployment, host)), names);
  }
}
