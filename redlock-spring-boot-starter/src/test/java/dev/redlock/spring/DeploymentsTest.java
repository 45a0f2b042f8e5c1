package dev.redlock.spring;

import static dev.redlock.spring.ClientRunner.DETAILS;
import static dev.redlock.spring.ClientRunner.PATIENCE;
import static dev.redlock.spring.ClientRunner.assertLocksOn;
import static dev.redlock.spring.ClientRunner.health;
import static dev.redlock.spring.ClientRunner.serviceConnection;
import static dev.redlock.spring.ClientRunner.skipRestartWait;
import static dev.redlock.spring.ClientRunner.withRedis;
import static dev.redlock.spring.Fixture.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import dev.redlock.testkit.Sentinels;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.BeanUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** Locks work on each kind of Redis that an application may name, and health follows them. */
class DeploymentsTest {

  @Test
  void onSentinel() {
    String sentinelPassword = "hunter2&=#+ ,";
    try (RedisNodes nodes = RedisNodes.builder(1).password("hunter2").start()) {
      RedisNode primary = nodes.node(0);
      Sentinels sentinels = nodes.startSentinels("main", primary, 3, sentinelPassword);
      skipRestartWait(Redlock.builder().nodes(sentinels.uri().replace("?", "/2?")));
      withRedis(
              "sentinel.master=main",
              "sentinel.nodes=" + addresses(sentinels),
              "sentinel.password=" + sentinelPassword,
              "password=hunter2",
              "database=2")
          .run(context -> {
            assertLocksOn(context, primary, 2);
            awaitHealth(context, "UP", "voting=1");
          });

      withRedis()
          .withInitializer(
              serviceConnection(
                  Map.of(
                      "getSentinel",
                      "part",
                      "getMaster",
                      "main",
                      "getNodes",
                      bootNodes(sentinels),
                      "getDatabase",
                      2,
                      "getPassword",
                      "hunter2",
                      "Sentinel.getPassword",
                      sentinelPassword)))
          .run(context -> {
            assertLocksOn(context, primary, 2);

            // The primary still answers, but nobody can confirm that it is the primary.
            sentinels.getFirst().kill();
            sentinels.get(1).kill();
            assertDownAndNoLock(context, "voting=0");
          });
    }
  }

  @Test
  void onACluster() {
    try (RedisCluster cluster =
        RedisNodes.builder(3)
            .password("hunter2")
            .config("cluster-require-full-coverage", "no")
            .startCluster(0)) {
      List<RedisNode> members = cluster.members();

      withRedis("cluster.nodes=" + addresses(members), "password=hunter2", "database=4")
          .run(context -> {
            Redlock redlock = Fixture.awaitVoting(context.getBean(Redlock.class));
            try (Lease lease = redlock.lock("spread").acquire(PATIENCE)) {
              await()
                  .until(() -> members.stream().allMatch(m -> hasKey(m, lease.names().getFirst())));
            }
          });

      withRedis()
          .withInitializer(
              serviceConnection(
                  Map.of(
                      "getCluster", "part",
                      "getNodes", bootNodes(members),
                      "getPassword", "hunter2")))
          .run(context -> {
            Redlock redlock = context.getBean(Redlock.class);
            awaitHealth(context, "UP", "voting=3", "quorum=2");
            members.getFirst().kill();
            awaitHealth(context, "UP", "voting=2");
            assertThat(redlock.lock("two").acquire(PATIENCE).release()).isTrue();
            members.get(1).kill();
            assertDownAndNoLock(context);
          });
    }
  }

  @Test
  void onOneServerThatFillsUpAndThenDies() {
    try (RedisNodes nodes = RedisNodes.start(1)) {
      RedisNode server = nodes.node(0);

      withRedis("url=" + server.uri())
          .run(context -> {
            assertLocksOn(context, server, 0);
            server.call("CONFIG", "SET", "maxmemory", "1");
            assertDownAndNoLock(context, "memory");

            server.call("CONFIG", "SET", "maxmemory", "0");
            awaitHealth(context, "UP");
            assertLocksOn(context, server, 0);

            server.kill();
            assertDownAndNoLock(context, "voting=0");
          });
    }
  }

  private static void awaitHealth(ApplicationContext context, String status, String... details) {
    await()
        .untilAsserted(() -> {
          String health = health(context);
          assertThat(health).startsWith(status).doesNotContain("hunter2");
          assertThat(details).allMatch(health::contains, "are in " + health);
        });
  }

  /** Health must change by itself, before any call has failed. */
  private static void assertDownAndNoLock(ApplicationContext context, String... details) {
    awaitHealth(context, "DOWN", details);
    assertThatThrownBy(context.getBean(Redlock.class).lock("down")::tryAcquire)
        .isInstanceOf(QuorumUnavailableException.class);
  }

  private static boolean hasKey(RedisNode server, String name) {
    return server.keys().stream().anyMatch(key -> key.endsWith(name));
  }

  private static String addresses(List<RedisNode> servers) {
    return servers.stream().map(RedisNode::address).collect(joining(", "));
  }

  private static List<?> bootNodes(List<RedisNode> servers) {
    Class<?> node = ClassUtils.resolveClassName(DETAILS.getName() + "$Node", null);
    return servers.stream()
        .map(s -> BeanUtils.instantiateClass(node.getConstructors()[0], "127.0.0.1", s.port()))
        .toList();
  }
}
