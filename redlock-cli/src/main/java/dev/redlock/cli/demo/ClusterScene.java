package dev.redlock.cli.demo;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** The demo's last scene, on an ordinary Redis Cluster. */
final class ClusterScene {
  private final Narrator narrator;
  private final RedisCluster cluster;

  ClusterScene(Narrator narrator, RedisCluster cluster) {
    this.narrator = narrator;
    this.cluster = cluster;
  }

  /** Without full coverage, the other shards keep serving while one has no primary. */
  static RedisCluster startCluster() {
    return RedisNodes.builder(3).config("cluster-require-full-coverage", "no").startCluster(1);
  }

  void shardDies() throws InterruptedException, ExecutionException, TimeoutException {
    narrator.scene("5. On a Redis Cluster, a shard is killed under a holder");
    narrator.say("The cluster has three shards with a replica each. Each shard has one vote.");
    List<String> uri = List.of(cluster.uri());
    try (Redlock a = LocalNodes.client(uri, DemoCommand.LEASE_TIME).build();
        Redlock b = LocalNodes.client(uri, DemoCommand.LEASE_TIME).build()) {
      Narrator.await("all shards to vote", () -> LocalNodes.allVote(a) && LocalNodes.allVote(b));
      cluster.stallReplication();
      Lease lease = a.lock("balance").acquire(Narrator.PATIENCE);
      narrator.say("Client A acquires, with token %d. No replica has that yet.", lease.token());

      RedisNode primary = cluster.primaryOf(0);
      primary.kill();
      narrator.say("kill -9 the first shard's primary, on port %d.", primary.port());
      CompletableFuture<Void> failover =
          CompletableFuture.supplyAsync(() -> cluster.awaitSuccessor(0, primary))
              .thenAccept(successor ->
                  narrator.say(
                      "Its replica on port %d takes over, without A's lock.", successor.port()));

      long start = System.nanoTime();
      b.lock("another name").acquire(Narrator.PATIENCE).release();
      narrator.say(
          "Meanwhile, locking another name takes %d ms.",
          Duration.ofNanos(System.nanoTime() - start).toMillis());

      Contender contender = new Contender(narrator, b, lease);
      contender.keepTryingFor(DemoCommand.LEASE_TIME.plusMillis(200));
      failover.get();
      contender.tryOnce();
      contender.checkThatTheHolderKeptTheLock();
      contender.acquireAfterRelease("a shard lost its latest data");
    }
  }
}
