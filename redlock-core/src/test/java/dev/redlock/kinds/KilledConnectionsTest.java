package dev.redlock.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Jvms;
import dev.redlock.Redlock;
import dev.redlock.overload.KilledConnections;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Nodes that drop their connections while clients compete for a lock. */
class KilledConnectionsTest extends DefaultTimes {

  private record Cost(Duration time, long bytesForEachClient) {}

  @Test
  void killedConnectionsLeaveAContendedLockIdleNoLongerThanAReconnect() throws Exception {
    compete(6, 45);
  }

  @Test
  @Tag("slow")
  @Timeout(600)
  void tenTimesTheClientsOrTheKillsCostTimeAndMemoryInStep() throws Exception {
    Cost small = compete(6, 45);
    Cost moreKills = compete(6, 450);
    Cost moreClients = compete(60, 45);

    assertThat(List.of(moreKills.time, moreClients.time))
        .allMatch(time -> time.compareTo(small.time.multipliedBy(20)) < 0);
    // One budget for every size. A ratio would be noise, since six clients take only about 2 MB.
    assertThat(List.of(small, moreKills, moreClients))
        .allMatch(cost -> cost.bytesForEachClient < 800_000);
  }

  private static Cost compete(int count, int kills) throws Exception {
    long heapBefore = Jvms.usedHeap();
    List<Redlock> clients = Task.atOnce(count, i -> deployment.client(builder(uris(3))));
    long began = System.nanoTime();

    Duration gap =
        KilledConnections.longestGap(clients, deployment.nodes().all().subList(0, 3), kills);

    Cost cost = new Cost(Observe.since(began), (Jvms.usedHeap() - heapBefore) / count);
    System.out.printf("%d clients, %d kills: %s, longest gap %s%n", count, kills, cost, gap);
    // A queue entry that nobody removed would stand in the way for up to 3 s.
    assertThat(gap).isLessThan(Observe.AT_ONCE);
    clients.forEach(Redlock::close);
    return cost;
  }
}
