package dev.redlock.kinds;

import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.kinds.Observe.helperKey;
import static dev.redlock.kinds.Observe.passThrough;
import static dev.redlock.kinds.Observe.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Deployment;
import dev.redlock.Lease;
import dev.redlock.LockListener;
import dev.redlock.LockStatus;
import dev.redlock.LossReason;
import dev.redlock.NodeStatus;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.testkit.FullCache;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One Redis that is also a cache, and so loses keys or has no memory left. */
class EvictionTest {
  @RegisterExtension static final Deployment deployment = new Deployment(1);

  private static final Duration HOUR = Duration.ofHours(1);

  private final RedisNode node = deployment.node(0);
  private final Redlock a = deployment.client();
  private final Redlock b = deployment.client();

  @TestFactory
  @Tag("contract")
  Stream<DynamicTest> losingAnyOfALocksKeysFreesNothingAndARenewalRestoresThem() {
    return Task.forEachKind(kind -> {
      String name = kind.name();
      try (Lease lease = kind.of(a, name).acquire(PATIENCE)) {
        for (int subset = 1; subset < 8; subset++) {
          delete(name, subset);
          assertThat(kind.rival(b, name).tryAcquire()).as("without %s", subset).isEmpty();
          delete(name, subset);
          assertThat(b.inspect(name).holders())
              .extracting(holder -> holder.details().orElseThrow().token())
              .containsExactly(lease.token());
        }
        assertThat(b.inspectAll()).extracting(LockStatus::name).contains(name);
        await().until(() -> node.keys().contains("lock:" + name));
        delete(name, 7);
      }
      passThrough(kind.rival(b, name), Duration.ZERO);
    });
  }

  @Test
  @Tag("contract")
  void eachOfManySeatsStaysTakenUntilItsOwnRelease() throws Exception {
    List<Lease> leases = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      leases.add(a.semaphore("pool", 300).acquire(PATIENCE));
    }
    for (int subset = 1; subset < 8; subset++) {
      delete("pool", subset);
      assertThat(b.semaphore("pool", 300).tryAcquire()).isEmpty();
      Lease released = leases.removeFirst();
      delete("pool", subset);
      released.close();
      delete("pool", subset);
      leases.add(b.semaphore("pool", 300).tryAcquire().orElseThrow());
      assertThat(leases.get(299).slot()).isEqualTo(released.slot());
    }
    leases.forEach(Lease::close);
    assertThat(records()).isEmpty();
  }

  @TestFactory
  Stream<DynamicTest> aRevocationOutlivesItsKeyAndShortensTheRecord() {
    return Task.forEachKind(kind -> {
      String name = kind.name();
      Lease lease = kind.of(a, name).holdFor(HOUR).acquire(PATIENCE);
      delete(name, 7);

      assertThat(b.revoke(name)).hasSize(1);
      node.call("DEL", (Object) helperKey("", "revoked"));

      assertThat(Task.result(lease.whenLost())).isEqualTo(LossReason.REVOKED);
      passThrough(b.lock(name), PATIENCE);
      lease.release();
    });
  }

  @ParameterizedTest
  @ValueSource(strings = {"volatile-lru", "allkeys-lru", "volatile-ttl"})
  void locksWorkOnAFullCache(String policy) throws Exception {
    FullCache cache = deployment.nodes().keepEvicting(node, policy);
    try (Lease held = a.lock("held").acquire(PATIENCE)) {
      long evictions = cache.evictions();
      throughout(
          LEASE,
          () -> {
            assertThat(b.lock("held").tryAcquire()).isEmpty();
            b.lock("free").tryAcquire().orElseThrow().close();
          });
      assertThat(cache.evictions()).isGreaterThan(evictions);
      assertThat(held.isValid()).isTrue();
    }
  }

  @Test
  void theRecordsOfHoldersThatCrashedAreSwept() throws Exception {
    Links links = deployment.nodes().newLinks();
    Redlock crashing = deployment.client(links);
    for (int i = 0; i < 600; i++) {
      Kind.cycling(i).of(crashing, "job" + i).acquire(PATIENCE);
    }
    try (Lease live = a.readWriteLock("live").readLock().acquire(PATIENCE)) {
      links.cut();

      await().until(() -> records().stream().allMatch(field -> field.contains("lock:live")));

      assertThat(records()).as("of %s", live).hasSize(2);
    }
  }

  @TestFactory
  Stream<DynamicTest> aLockThatIsOnlyKeptIsShownSo() {
    return Task.forEachKind(kind -> {
      String name = kind.name();
      String handle;
      try (Lease lease = kind.of(a, name).holdFor(HOUR).acquire(PATIENCE)) {
        throughout(LEASE.plusMillis(300), () -> assertThat(isKept(name)).isFalse());
        handle = lease.detach();
      }
      await().until(() -> isKept(name));
      b.release(handle);

      kind.of(a, name).holdAtLeast(LEASE.multipliedBy(2)).acquire(PATIENCE).close();
      assertThat(isKept(name)).isTrue();
    });
  }

  @Test
  @Tag("contract")
  void aServerWithoutMemoryShowsAsFailingAndStillRenewsAndReleases() throws Exception {
    List<NodeStatus.State> events = new CopyOnWriteArrayList<>();
    LockListener listener =
        new LockListener() {
          @Override
          public void onNodeChanged(NodeStatus status) {
            events.add(status.state());
          }
        };
    Redlock idle = deployment.client(deployment.builder().listener(listener));
    List<Lease> leases = Task.atOnce(6, i -> Kind.cycling(i).of(a, "job" + i).acquire(PATIENCE));

    node.call("CONFIG", "SET", "maxmemory", 1);
    try {
      await().until(() -> events.contains(NodeStatus.State.FAILING));
      assertThatThrownBy(() -> b.lock("new").tryAcquire())
          .isInstanceOf(QuorumUnavailableException.class)
          .hasMessageContaining("out of memory");
      throughout(
          LEASE.plusMillis(300),
          () -> assertThat(idle.nodes().get(0).state()).isEqualTo(NodeStatus.State.FAILING));
      assertThat(leases).allMatch(Lease::release);
      assertThat(Deployment.lockKeys(node)).isEmpty();
      assertThat(records()).isEmpty();
    } finally {
      node.call("CONFIG", "SET", "maxmemory", 0);
    }
    Deployment.awaitAllVoting(idle);
  }

  private boolean isKept(String name) {
    return b.inspect(name).holders().get(0).kept();
  }

  /** The records of holds. Those of revoked owners name no lock. */
  private List<String> records() {
    return ((List<?>) node.call("HKEYS", (Object) helperKey("", "state")))
        .stream().map(String::valueOf).filter(field -> field.contains("lock:")).toList();
  }

  /** Deletes the plain key, the seats and the expiries, as the three bits of {@code subset} say. */
  private void delete(String name, int subset) {
    List<Object> keys =
        List.of("lock:" + name, helperKey(name, "seats"), helperKey(name, "expiries"));
    List<Object> chosen = new ArrayList<>();
    for (int bit = 0; bit < keys.size(); bit++) {
      if ((subset & 1 << bit) != 0) {
        chosen.add(keys.get(bit));
      }
    }
    node.call("DEL", chosen.toArray());
  }
}
