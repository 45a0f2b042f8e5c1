package dev.redlock.chaos;

import static dev.redlock.chaos.Chance.between;
import static dev.redlock.chaos.Chance.oneIn;
import static dev.redlock.chaos.Chance.sleep;

import dev.redlock.chaos.Fault.Kind;
import dev.redlock.testkit.FullCache;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Servers that know nothing of each other: five of them, or one that is also a full cache. */
final class IndependentServers implements Servers {
  /** It is above the lease time, so it frees locks, and below the restart wait, as tokens need. */
  private static final Duration CLOCK_SHIFT = Duration.ofMillis(1500);

  private static final Duration EVICTION_BURST = Duration.ofSeconds(1);

  private final Setup setup;
  private final RedisNodes nodes;
  private final @Nullable FullCache cache;
  private final List<Fault> forwardJumps = new ArrayList<>();
  private long evictionsBeforeRestarts;
  private long lockKeysDeleted;

  private IndependentServers(Setup setup, RedisNodes nodes, @Nullable FullCache cache) {
    this.setup = setup;
    this.nodes = nodes;
    this.cache = cache;
  }

  static Servers five() {
    RedisNodes nodes = RedisNodes.builder(5).shiftableClocks().start();
    return new IndependentServers(Setup.FIVE_NODES, nodes, null);
  }

  static Servers oneFullCache(String policy) {
    RedisNodes nodes = RedisNodes.start(1);
    return new IndependentServers(
        Setup.FULL_CACHE, nodes, nodes.keepEvicting(nodes.node(0), policy));
  }

  @Override
  public Setup setup() {
    return setup;
  }

  @Override
  public List<String> uris() {
    return nodes.uris();
  }

  @Override
  public Optional<Links> newLinks() {
    return Optional.of(nodes.newLinks());
  }

  @Override
  public Fault strike(Kind kind, int round) throws InterruptedException {
    // A majority stops all work for a restart wait, which the shortest runs cannot afford at first.
    int count = round == 0 ? 1 : oneIn(4) ? between(3, 6) : between(1, 3);
    List<Integer> indexes = Chance.choose(count, setup.nodes());
    List<RedisNode> targets = indexes.stream().map(nodes::node).toList();
    if (kind == Kind.KILL) {
      // They may come back with old keys and old token counters.
      targets.forEach(RedisNode::snapshot);
      sleep(100, 300);
      evictionsBeforeRestarts += cache == null ? 0 : cache.evictions();
    }
    long from = System.nanoTime();
    switch (kind) {
      case KILL -> {
        targets.forEach(RedisNode::kill);
        sleep(0, 800);
        targets.forEach(oneIn(2) ? RedisNode::restart : RedisNode::restartFromSnapshot);
      }
      case WIPE -> targets.forEach(RedisNode::flush);
      case FREEZE -> {
        targets.forEach(RedisNode::freeze);
        sleep(300, 1500);
        targets.forEach(RedisNode::thaw);
      }
      case CLOCK -> {
        Duration shift = oneIn(2) ? CLOCK_SHIFT : CLOCK_SHIFT.negated();
        shiftClocks(indexes, shift);
        sleep(500, 1500);
        shiftClocks(indexes, shift.negated());
      }
      case EVICT -> deleteLockKeys(targets.getFirst());
      default -> throw new IllegalArgumentException(kind + " does not strike these servers");
    }
    return new Fault(kind, indexes, from, System.nanoTime());
  }

  /** The server's own eviction seldom picks a key that lives for a few milliseconds. */
  private void deleteLockKeys(RedisNode node) throws InterruptedException {
    long start = System.nanoTime();
    while (System.nanoTime() - start < EVICTION_BURST.toNanos()) {
      lockKeysDeleted += node.callForLong("DEL", Worker.PREFIX + Worker.LOCK_NAME);
      Thread.sleep(2);
    }
  }

  private void shiftClocks(List<Integer> indexes, Duration shift) {
    long from = System.nanoTime();
    indexes.forEach(index -> nodes.node(index).shiftClock(shift));
    if (!shift.isNegative()) {
      forwardJumps.add(new Fault(Kind.CLOCK, indexes, from, System.nanoTime()));
    }
  }

  @Override
  public List<Fault> forwardJumps() {
    return List.copyOf(forwardJumps);
  }

  @Override
  public List<String> figures() {
    return cache == null
        ? List.of()
        : List.of(
            "keys that the server evicted: " + (evictionsBeforeRestarts + cache.evictions()),
            "lock keys deleted under a holder: " + lockKeysDeleted);
  }

  @Override
  public void close() {
    nodes.close();
  }
}
