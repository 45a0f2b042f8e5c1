package dev.redlock.benchmarks.subjects;

import java.util.List;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** Redisson's Redlock, on one Redisson client for each node. */
final class RedissonRedLockClient implements Client {
  private final List<RedissonClient> nodes;

  RedissonRedLockClient(Endpoints endpoints) {
    nodes = endpoints.uris().stream().map(RedissonOneNodeClient::connect).toList();
  }

  @Override
  @SuppressWarnings("deprecation") // Redisson has no other lock on a majority.
  public Cycle prepare(Usage usage, List<String> names) {
    return Cycle.of(
        new org.redisson.RedissonRedLock(
            nodes.stream().map(node -> node.getLock(names.getFirst())).toArray(RLock[]::new)));
  }
}
