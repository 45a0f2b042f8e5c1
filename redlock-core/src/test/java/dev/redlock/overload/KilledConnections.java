package dev.redlock.overload;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.redlock.Deployment;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** Clients compete for one fair lock, while one node after another drops all its connections. */
public final class KilledConnections {
  private final AtomicLong grants = new AtomicLong();
  private final AtomicLong lastGrant = new AtomicLong(System.nanoTime());
  private final AtomicLong longestGap = new AtomicLong();
  private volatile boolean stopping;

  private KilledConnections() {}

  /** Returns the longest time between two grants. The nodes must have no other clients. */
  public static Duration longestGap(List<Redlock> clients, List<RedisNode> nodes, int kills)
      throws Exception {
    return new KilledConnections().run(clients, nodes, kills);
  }

  private Duration run(List<Redlock> clients, List<RedisNode> nodes, int kills) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<Redlock>> load =
        clients.stream().map(client -> threads.submit(() -> keepLocking(client))).toList();
    try (Watch _ = Watch.quorumVotes(clients)) {
      for (int kill = 0; kill < kills; kill++) {
        RedisNode node = nodes.get(kill % nodes.size());
        long seen = grants.get();
        node.call("CLIENT", "KILL", "TYPE", "normal");
        node.call("CLIENT", "KILL", "TYPE", "pubsub");
        await().until(() -> ((List<?>) node.call("PUBSUB", "CHANNELS")).size() == clients.size());
        await().until(() -> grants.get() > seen + 20);
      }
    } finally {
      stopping = true;
      threads.shutdown();
    }
    for (Future<Redlock> client : load) {
      Deployment.awaitAllVoting(client.get(PATIENCE.toSeconds(), SECONDS));
    }
    return Duration.ofNanos(longestGap.get());
  }

  private Redlock keepLocking(Redlock client) throws InterruptedException {
    while (!stopping) {
      Lease lease = client.fairLock("job").acquire(Duration.ofMinutes(5));
      long now = System.nanoTime();
      longestGap.accumulateAndGet(now - lastGrant.getAndSet(now), Math::max);
      grants.incrementAndGet();
      lease.close();
    }
    return client;
  }
}
