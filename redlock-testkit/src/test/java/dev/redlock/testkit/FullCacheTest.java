package dev.redlock.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FullCacheTest {
  @RegisterExtension final RedisNodesExtension redis = new RedisNodesExtension(1);

  @ParameterizedTest
  @ValueSource(strings = {"volatile-lru", "allkeys-random"})
  void aNodeKeepsEvictingThroughARestartUntilItIsRestored(String policy, RedisNodes nodes) {
    RedisNode node = nodes.node(0);
    FullCache cache = nodes.keepEvicting(node, policy);
    long first = cache.evictions();
    assertThat(first).isPositive();
    await().until(() -> cache.evictions() > first);

    node.restart();
    await().until(() -> cache.evictions() > 0);
    assertThat(node.info("maxmemory_policy")).isEqualTo(policy);

    nodes.restore();
    assertThat(node.keys()).isEmpty();
    assertThat(node.info("maxmemory")).isEqualTo("0");
  }

  @Test
  void lruPrefersTheFirstEntriesToKeysThatWereUsedLately(RedisNodes nodes) {
    RedisNode node = nodes.node(0);
    List<String> recent = IntStream.range(0, 200).mapToObj(i -> "recent:" + i).toList();
    node.call("MSET", recent.stream().flatMap(key -> Stream.of(key, "")).toArray());

    try (FullCache cache = nodes.keepEvicting(node, "allkeys-lru")) {
      await().until(() -> cache.evictions() > 500);
    }

    assertThat(node.call("DEL", recent.toArray())).isEqualTo(200L);
  }

  @Test
  void aNodeThatMayNotEvictRefusesTheEntries(RedisNodes nodes) {
    FullCache cache = nodes.keepEvicting(nodes.node(0), "noeviction");

    assertThat(nodes.node(0).info("errorstat_OOM")).isNotEmpty();
    assertThat(cache.evictions()).isZero();
  }
}
