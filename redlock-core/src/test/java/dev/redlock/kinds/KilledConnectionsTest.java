package dev.redlock.kinds;

import static dev.redlock.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** Nodes that drop their connections while clients compete for a lock. */
class KilledConnectionsTest extends DefaultTimes {
  @Test
  void killedConnectionsLeaveAContendedLockIdleNoLongerThanAReconnect() throws Exception {
    List<Redlock> clients = Task.atOnce(6, i -> deployment.client(builder(uris(3))));
    AtomicBoolean stop = new AtomicBoolean();
    AtomicLong grants = new AtomicLong();
    AtomicLong lastGrant = new AtomicLong(System.nanoTime());
    AtomicLong longestGap = new AtomicLong();
    Task<List<Integer>> load =
        Task.start(
            () ->
                Task.atOnce(
                    clients.size(),
                    i -> {
                      while (!stop.get()) {
                        Lease lease = clients.get(i).fairLock("job").acquire(LONG_WAIT);
                        long now = System.nanoTime();
                        longestGap.accumulateAndGet(now - lastGrant.getAndSet(now), Math::max);
                        grants.incrementAndGet();
                        lease.close();
                      }
                      return i;
                    }));

    for (int kill = 0; kill < 45; kill++) {
      RedisNode node = deployment.node(kill % 3);
      long seen = grants.get();
      node.call("CLIENT", "KILL", "TYPE", "normal");
      node.call("CLIENT", "KILL", "TYPE", "pubsub");
      await().until(() -> ((List<?>) node.call("PUBSUB", "CHANNELS")).size() == clients.size());
      await().until(() -> grants.get() > seen + 20);
    }
    stop.set(true);
    load.result();

    // A queue entry that nobody removed would stand in the way for up to 3 s.
    assertThat(Duration.ofNanos(longestGap.get())).isLessThan(Observe.AT_ONCE);
  }
}
