package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.kinds.Observe.helperKey;
import static dev.redlock.kinds.Observe.passThrough;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.LockStatus;
import dev.redlock.LossReason;
import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The rarer paths of the nodes' script, for every kind of lock. */
@Tag("contract")
class UnevenNodesTest extends TwoClients {

  @TestFactory
  Stream<DynamicTest> aTokenIsConfirmedWhereTheCountersDiffer() {
    return Task.forEachKind(kind -> {
      CRC32 bucket = new CRC32();
      bucket.update(kind.name().getBytes(UTF_8));
      long ahead = (System.currentTimeMillis() + 3_600_000) * 1000;
      for (int node = 0; node < 3; node++) {
        deployment
            .node(node)
            .call("HSET", helperKey("", "state"), bucket.getValue() % 16_384, ahead + 99L * node);
      }

      Lease lease = kind.of(a, kind.name()).acquire(PATIENCE);

      assertThat(lease.token()).isGreaterThan(ahead + 99);
      await().until(() -> shownTokens(kind.name()).equals(List.of(lease.token())));
      lease.close();
      assertThat(passThrough(kind.rival(b, kind.name()), PATIENCE)).isGreaterThan(lease.token());
    });
  }

  @TestFactory
  Stream<DynamicTest> aRenewalRestoresWhatANodeLacks() {
    return Task.forEachKind(kind -> {
      String name = kind.name();
      try (Lease lease = kind.of(a, name).acquire(PATIENCE)) {
        for (RedisNode node : deployment.nodes()) {
          awaitHeldEverywhere(name);
          delete(node, name);
        }
        awaitHeldEverywhere(name);
        assertThat(kind.rival(b, name).tryAcquire()).as("beside %s", lease).isEmpty();
      }
    });
  }

  @TestFactory
  Stream<DynamicTest> aHolderWhoseKeysAreTakenIsToldAndLeavesThemAlone() {
    return Task.forEachKind(kind -> {
      String name = kind.name();
      Lease lease = kind.of(a, name).acquire(PATIENCE);
      deployment.nodes().forEach(node -> node.call("SET", "lock:" + name, "intruder"));

      assertThat(Task.result(lease.whenLost())).isEqualTo(LossReason.TAKEN_OVER);

      assertThat(lease.release()).isFalse();
      for (RedisNode node : deployment.nodes()) {
        assertThat(node.call("GET", "lock:" + name)).isEqualTo("intruder");
        delete(node, name);
      }
    });
  }

  @TestFactory
  Stream<DynamicTest> aRevokedHolderIsToldAndItsReleaseFreesTheLock() {
    return Task.forEachKind(kind -> {
      Lease lease = kind.of(a, kind.name()).acquire(PATIENCE);

      assertThat(b.revoke(kind.name()))
          .extracting(LockStatus.Holder::mode)
          .containsExactly(lease.mode());

      assertThat(Task.result(lease.whenLost())).isEqualTo(LossReason.REVOKED);
      assertThat(lease.release()).isFalse();
      passThrough(kind.rival(b, kind.name()), Duration.ZERO);
    });
  }

  @TestFactory
  Stream<DynamicTest> aKeyOfAnotherTypeMeansBusy() {
    return Task.forEachKind(kind -> {
      String name = kind.name();
      deployment.nodes().forEach(node -> node.call("HSET", "lock:" + name, "thread", 1));

      assertThat(kind.of(a, name).tryAcquire(Duration.ofMillis(100))).isEmpty();

      deployment.nodes().forEach(node -> delete(node, name));
      passThrough(kind.of(a, name), PATIENCE);
    });
  }

  private List<Long> shownTokens(String name) {
    return b.inspect(name).holders().stream().map(h -> h.details().orElseThrow().token()).toList();
  }

  private void awaitHeldEverywhere(String name) {
    await().until(() -> b.inspect(name).nodes().stream().allMatch(v -> v.holders().size() == 1));
  }

  private static void delete(RedisNode node, String name) {
    node.call("DEL", "lock:" + name, helperKey(name, "seats"), helperKey(name, "expiries"));
  }
}
