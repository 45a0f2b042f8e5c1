package dev.redlock;

import static dev.redlock.Checks.assertKeptOut;
import static dev.redlock.Checks.attempt;
import static dev.redlock.Checks.awaitStates;
import static dev.redlock.Checks.refusal;
import static dev.redlock.Checks.tokenOf;
import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.Deployment.clientThreads;
import static dev.redlock.Deployment.lockKeys;
import static dev.redlock.NodeStatus.State.UNREACHABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.Link;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Connections break and come back, and cost a fixed number of threads. */
class ConnectionTest {
  @RegisterExtension static final Deployment deployment = new Deployment(3);

  @Test
  void aReconnectKeepsTheDatabase() throws Exception {
    Links links = deployment.nodes().newLinks();
    List<String> uris = links.uris().stream().map(uri -> uri + "/3").toList();
    Redlock client = deployment.client(Deployment.builder(uris));

    links.cut();
    awaitStates(client, UNREACHABLE, UNREACHABLE, UNREACHABLE);
    links.heal();

    try (Lease lease = client.lock("job").acquire(PATIENCE)) {
      assertThat(lease.isValid()).isTrue();
      await().until(() -> deployment.node(0).info("db3").startsWith("keys=2,"));
      assertThat(lockKeys(deployment.node(0))).isEmpty();
    }
  }

  @Test
  void aHoldOutlastsTheResetOfAllItsConnections() {
    Links links = deployment.nodes().newLinks();
    DistributedLock rival = deployment.client().lock("job");

    try (Lease lease = deployment.client(links).lock("job").tryAcquire().orElseThrow()) {
      links.cut();
      links.heal();

      assertKeptOut(lease, rival, LEASE.multipliedBy(2));
    }
  }

  @Test
  void reconnectsBackOffHoweverManyCallsFail() {
    Links links = deployment.nodes().newLinks();
    DistributedLock lock = deployment.client(links).lock("job");
    links.cut();

    await().during(Duration.ofSeconds(2)).until(() -> attempt(lock).isEmpty());

    assertThat(links.link(0).connectionAttempts()).isBetween(3, 40);
  }

  @Test
  void connectionsThatFallSilentAreReplacedEvenWhileTheClientIsIdle() {
    Links links = deployment.nodes().newLinks();
    Redlock client = deployment.client(links);
    // One for commands and one for wake-ups.
    await().until(() -> links.all().stream().allMatch(link -> link.connectionAttempts() >= 2));
    int before = links.link(0).connectionAttempts();

    links.all().forEach(Link::abandonConnections);

    await().until(() -> links.link(0).connectionAttempts() >= before + 2);
    await().until(() -> attempt(client.lock("job")), Optional::isPresent).orElseThrow().close();
  }

  /** Finds its node unknown, and waits for the lock all the same. */
  static final class EarlyClient {
    public static void main(String[] uris) throws InterruptedException {
      try (Redlock client = Deployment.builder(List.of(uris)).build()) {
        System.out.println(client.nodes().get(0).state());
        System.out.println(client.lock("job").acquire(PATIENCE).release());
      }
    }
  }

  @Test
  void aContainersNameIsLookedUpAgainUntilItExists(@TempDir Path folder) throws IOException {
    Path hosts = Files.writeString(folder.resolve("hosts"), "");
    ProcessBuilder jvm =
        ChildProcess.java(EarlyClient.class, "shop_redis_1:" + deployment.node(0).port());
    jvm.command()
        .addAll(1, List.of("-Djdk.net.hosts.file=" + hosts, "-Dsun.net.inetaddr.negative.ttl=0"));

    try (ChildProcess client = ChildProcess.start(jvm.redirectError(Redirect.DISCARD))) {
      BufferedReader output = client.process().inputReader(UTF_8);
      assertThat(output.readLine()).isEqualTo("UNREACHABLE");

      Files.writeString(hosts, "127.0.0.1 shop_redis_1\n");

      assertThat(output.readLine()).isEqualTo("true");
    }
  }

  /** Stays connected until its input ends. */
  static final class IdleClient {
    public static void main(String[] uris) throws IOException {
      try (Redlock client = Deployment.builder(List.of(uris)).build()) {
        System.out.println(client.nodes().get(0).state());
        System.in.readAllBytes();
      }
    }
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "needs a second loopback address")
  void aClientMovesWhenTheNameLeadsElsewhere(@TempDir Path folder) throws IOException {
    Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.2 primary\n");
    try (RedisNodes nodes =
        RedisNodes.builder(1).config("bind", "127.0.0.1", "127.0.0.2").start()) {
      RedisNode node = nodes.node(0);
      ProcessBuilder jvm = ChildProcess.java(IdleClient.class, "primary:" + node.port());
      jvm.command().addAll(1, List.of("-Djdk.net.hosts.file=" + hosts, "-Dsun.net.inetaddr.ttl=0"));
      try (ChildProcess client = ChildProcess.start(jvm.redirectError(Redirect.DISCARD))) {
        assertThat(client.process().inputReader(UTF_8).readLine()).isEqualTo("VOTING");
        assertThat(node.call("CLIENT", "LIST")).asString().contains("laddr=127.0.0.2");

        Files.writeString(hosts, "127.0.0.1 primary\n");

        await()
            .untilAsserted(() ->
                assertThat(node.call("CLIENT", "LIST"))
                    .asString()
                    .doesNotContain("laddr=127.0.0.2")
                    .contains("sub=1"));
      }
    }
  }

  @Test
  void killedConnectionsLeaveAContendedLockIdleOnlyForAReconnect() throws Exception {
    AtomicBoolean done = new AtomicBoolean();
    AtomicLong lastGrant = new AtomicLong();
    AtomicLong longestGap = new AtomicLong();
    List<DistributedLock> locks = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      Redlock client = deployment.client();
      locks.add(i == 0 ? client.lock("job") : client.fairLock("job"));
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<?>> contenders = new ArrayList<>();
    for (DistributedLock lock : locks) {
      contenders.add(
          threads.submit(() -> {
            while (!done.get()) {
              try (Lease lease = lock.acquire(PATIENCE)) {
                long now = System.nanoTime();
                long before = lastGrant.getAndSet(now);
                longestGap.accumulateAndGet(before == 0 ? 0 : now - before, Math::max);
                Thread.sleep(1);
                assertThat(lease.isValid()).isTrue();
              }
            }
            return null;
          }));
    }
    for (int i = 0; i < 30; i++) {
      Thread.sleep(150);
      deployment.node(i % 3).call("CLIENT", "KILL", "TYPE", "pubsub");
      if (i % 2 == 0) {
        deployment.node(i % 3).call("CLIENT", "KILL", "TYPE", "normal");
      }
    }
    done.set(true);
    threads.shutdown();
    for (Future<?> contender : contenders) {
      contender.get();
    }

    System.out.println("The longest idle time: " + Duration.ofNanos(longestGap.get()));
    assertThat(Duration.ofNanos(longestGap.get())).isLessThan(Duration.ofMillis(900));
  }

  @Test
  void aThousandHoldersAndWaitersNeedNoMoreThreadsThanAHundred() {
    Redlock client = deployment.client();
    List<CompletableFuture<Lease>> waiters = new ArrayList<>();
    List<Lease> holders = new ArrayList<>();
    int threadsForAHundred = 0;

    for (int i = 1; i <= 1000; i++) {
      holders.add(client.lock("job" + i).acquireAsync(PATIENCE).join());
      waiters.add(client.lock("job" + i).acquireAsync(PATIENCE.multipliedBy(4)));
      if (i == 100) {
        threadsForAHundred = clientThreads().size();
      }
    }

    assertThat(clientThreads())
        .isNotEmpty()
        .hasSizeLessThanOrEqualTo(threadsForAHundred)
        .allMatch(Thread::isDaemon);
    holders.forEach(Lease::close);
    waiters.forEach(waiter -> waiter.join().close());
  }

  @ParameterizedTest
  @ValueSource(strings = {"  REDIS://%s ", "valkey://%s/0", "%s", "Redis://%s/"})
  void aUriWorksAsPeopleTypeIt(String form) throws Exception {
    List<String> uris =
        deployment.nodes().all().stream().map(node -> form.replace("%s", node.address())).toList();

    assertThat(tokenOf(deployment.client(Deployment.builder(uris)).lock("job"))).isPositive();
  }

  @Test
  void nineNodesTolerateFourFailures() throws Exception {
    try (RedisNodes nine = RedisNodes.start(9)) {
      DistributedLock lock = deployment.client(Deployment.builder(nine.uris())).lock("job");

      nine.all().subList(0, 4).forEach(RedisNode::kill);
      assertThat(tokenOf(lock)).isPositive();

      nine.node(4).kill();
      refusal(lock);
    }
  }
}
