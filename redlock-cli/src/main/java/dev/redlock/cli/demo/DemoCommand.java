package dev.redlock.cli.demo;

import dev.redlock.Redlock;
import dev.redlock.RedlockException;
import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.RedisNodes;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/** {@code redlock demo}. */
@Command(
    description = "Start real Redis servers and show the lock, and the famous failures, live.",
    footer = {
      "  redlock demo",
      "",
      "It needs redis-server or valkey-server on PATH, or REDIS_SERVER.",
      "Exit codes: 0 every check held; 1 otherwise."
    })
public final class DemoCommand implements Callable<Integer> {
  static final Duration LEASE_TIME = Duration.ofSeconds(3);
  private static final int WORKERS = 4;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Narrator narrator = new Narrator();
    // A cluster takes some seconds to form, so it does that during the first scenes.
    CompletableFuture<RedisCluster> cluster = new CompletableFuture<>();
    try (RedisNodes nodes = LocalNodes.start(() -> RedisNodes.start(5))) {
      cluster.completeAsync(ClusterScene::startCluster);
      narrator.scene("Five independent servers, of which any three are a quorum");
      narrator.say(
          "Started nodes 1 to 5 on ports %s.", nodes.all().stream().map(n -> n.port()).toList());
      narrator.say(
          "Leases last %d s here, and a node that restarts waits that long before it votes.",
          LEASE_TIME.toSeconds());
      List<Worker> workers =
          Stream.generate(() -> new Worker(nodes.uris())).limit(WORKERS).toList();
      try (Redlock a = LocalNodes.client(nodes.uris(), LEASE_TIME).build();
          Redlock b = LocalNodes.client(nodes.uris(), LEASE_TIME).build()) {
        Scenes scenes = new Scenes(narrator, nodes, workers, a, b);
        scenes.withoutLock();
        scenes.twoNodesDie();
        scenes.majorityRestarts();
        scenes.holderIsPaused();
        try (RedisCluster started = cluster.get()) {
          new ClusterScene(narrator, started).shardDies();
        }
      } catch (ExecutionException | TimeoutException | RedlockException | IllegalStateException e) {
        narrator.check(false, "The demo could not go on: %s", String.valueOf(e.getMessage()));
      } finally {
        workers.forEach(Worker::close);
      }
    }
    return narrator.conclude() ? 0 : 1;
  }
}
