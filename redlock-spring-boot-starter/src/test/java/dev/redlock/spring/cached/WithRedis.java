package dev.redlock.spring.cached;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import dev.redlock.RedlockBuilder;
import dev.redlock.spring.AutoConfigureRedlock;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.WithLock;
import dev.redlock.testkit.RedisNodesExtension;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/** A base class as docs/spring-setup.md shows it. Its subclasses share one cached context. */
@SpringBootTest(classes = WithRedis.Orders.class)
@AutoConfigureRedlock
abstract class WithRedis {
  @RegisterExtension static final RedisNodesExtension redis = new RedisNodesExtension(3);

  private static final Set<Redlock> CLIENTS = ConcurrentHashMap.newKeySet();

  @Autowired private Redlock redlock;
  @Autowired private Orders orders;

  @DynamicPropertySource
  static void nodes(DynamicPropertyRegistry registry) {
    registry.add("redlock.nodes", () -> String.join(",", redis.nodes().uris()));
  }

  static class Orders {
    @WithLock(name = "orders", waitTime = "0s")
    public List<String> place() {
      return CurrentLease.get().names();
    }
  }

  @RepeatedTest(2)
  void startsWithNodesThatVoteWhateverTheLastTestDid() {
    CLIENTS.add(redlock);
    assertThat(CLIENTS).hasSize(1);
    assertThat(orders.place()).containsExactly("orders");
    // The lock needed only two of the answers. A restart wait would outlast this patience.
    Awaitility.await()
        .pollDelay(Duration.ZERO)
        .atMost(RedlockBuilder.DEFAULT_LEASE_TIME.dividedBy(2))
        .untilAsserted(() ->
            assertThat(redlock.nodes())
                .extracting(NodeStatus::state)
                .containsOnly(NodeStatus.State.VOTING));

    redis.nodes().node(0).kill();
    redis.nodes().node(1).flush();
  }
}
