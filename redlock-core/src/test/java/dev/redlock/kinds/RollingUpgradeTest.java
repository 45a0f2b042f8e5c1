package dev.redlock.kinds;

import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.kinds.Observe.AT_ONCE;
import static dev.redlock.kinds.Observe.awaitQueued;
import static dev.redlock.kinds.Observe.helperKey;
import static dev.redlock.kinds.Observe.passThrough;
import static dev.redlock.kinds.Observe.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Clients of release 0.1.0 beside today's, on nodes that 0.1.0 has set up. */
class RollingUpgradeTest {
  @RegisterExtension static final Deployment deployment = new Deployment(3);

  private record Pair(Kind held, Kind wanted, boolean oldHolds) {}

  private static Release010 release;

  private Redlock old;
  private Redlock current;

  @BeforeAll
  static void buildTheRelease(@TempDir Path folder) throws Exception {
    release = new Release010(folder);
    // Then 0.1.0 stores an identity that does not end in 0.
    for (RedisNode node : deployment.nodes()) {
      node.call("SET", "cached", "page", "EX", 60);
      node.call("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
      node.call("CONFIG", "SET", "maxmemory", 1);
      await().until(() -> node.info("evicted_keys").equals("1"));
      node.call("CONFIG", "SET", "maxmemory", 0);
      node.call("CONFIG", "SET", "maxmemory-policy", "noeviction");
    }
  }

  @BeforeEach
  void connect() throws Exception {
    old = release.connect(deployment.nodes().uris(), LEASE);
    await().until(() -> old.nodes().toString().split(": votes", -1).length == 4);
    List<Object> waits = waits();
    current = deployment.client();
    assertThat(waits()).as("the new client starts no restart wait").isEqualTo(waits);
  }

  @AfterEach
  void closeTheOldClient() {
    old.close();
  }

  @TestFactory
  Stream<DynamicTest> eachKindKeepsOutEachKindOfTheOtherVersionAndWakesIt() {
    List<Pair> pairs = new ArrayList<>();
    for (Kind held : Kind.values()) {
      for (Kind wanted : Kind.values()) {
        if (held != Kind.READ || wanted != Kind.READ) {
          pairs.addAll(List.of(new Pair(held, wanted, true), new Pair(held, wanted, false)));
        }
      }
    }
    return Task.sideBySide(
        pairs,
        pair -> {
          String name = pair.toString();
          Lease lease = pair.held().of(pair.oldHolds() ? old : current, name).acquire(PATIENCE);
          DistributedLock rival = pair.wanted().of(pair.oldHolds() ? current : old, name);
          Task<Long> waiter = Task.start(() -> passThrough(rival, PATIENCE));
          awaitQueued(current, name, 1);
          throughout(LEASE, () -> assertThat(waiter.future()).isNotDone());

          assertThat(lease.release()).isTrue();
          assertThat(waiter.future()).succeedsWithin(AT_ONCE).matches(next -> next > lease.token());
        });
  }

  @Test
  void readersAndPermitsOfBothVersionsShareALockUntilTheLastHasGone() throws Exception {
    List<Function<Redlock, DistributedLock>> kinds =
        List.of(
            client -> client.readWriteLock("job").readLock(), client -> client.semaphore("job", 2));
    for (Function<Redlock, DistributedLock> kind : kinds) {
      for (List<Redlock> order : List.of(List.of(old, current), List.of(current, old))) {
        Lease first = kind.apply(order.get(0)).acquire(PATIENCE);
        Lease last = kind.apply(order.get(1)).tryAcquire().orElseThrow();
        assertThat(current.inspect("job").holders()).hasSize(2);
        first.close();
        assertThat(order).allMatch(client -> client.lock("job").tryAcquire().isEmpty());
        last.close();
        for (Redlock client : order) {
          passThrough(client.lock("job"), Duration.ofMillis(500));
        }
      }
    }
  }

  @Test
  void underLoadTokensRiseAndNeitherVersionStops() throws Exception {
    List<Object> waits = waits();
    AtomicLong lastToken = new AtomicLong();
    AtomicInteger inside = new AtomicInteger();

    Task.atOnce(
        12,
        thread -> {
          Kind kind =
              List.of(Kind.MUTEX, Kind.MUTEX, Kind.MUTEX, Kind.FAIR, Kind.PERMIT, Kind.MULTI)
                  .get(thread / 2);
          DistributedLock lock = kind.of(thread % 2 == 0 ? old : current, "hot");
          for (int i = 0; i < 60; i++) {
            try (Lease lease = lock.acquire(PATIENCE)) {
              assertThat(inside.incrementAndGet()).isOne();
              assertThat(lastToken.getAndSet(lease.token())).isLessThan(lease.token());
              inside.decrementAndGet();
            }
          }
          return thread;
        });

    assertThat(waits()).isEqualTo(waits);
  }

  @Test
  void afterARestartBothVersionsAgreeOnOneWait() throws Exception {
    long before = passThrough(old.lock("job"), PATIENCE);
    deployment.nodes().forEach(RedisNode::restart);

    long after = passThrough(current.lock("job"), PATIENCE);

    assertThat(after).isGreaterThan(before);
    assertThat(passThrough(old.lock("job"), AT_ONCE)).isGreaterThan(after);
  }

  @Test
  void eachVersionRevokesTheOthersLease() throws Exception {
    for (List<Redlock> order : List.of(List.of(old, current), List.of(current, old))) {
      Lease lease = order.get(0).lock("job").acquire(PATIENCE);

      assertThat(order.get(1).revoke("job")).hasSize(1);

      passThrough(order.get(1).lock("job"), PATIENCE);
      assertThat(lease.isValid()).isFalse();
    }
  }

  private static List<Object> waits() {
    return deployment.nodes().all().stream()
        .map(node -> node.call("HGET", helperKey("", "state"), "voteAt"))
        .toList();
  }
}
