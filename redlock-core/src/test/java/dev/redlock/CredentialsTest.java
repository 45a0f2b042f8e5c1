package dev.redlock;

import static dev.redlock.Checks.assertKeptOut;
import static dev.redlock.Checks.tokenOf;
import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Credentials that come from a supplier, and change. */
class CredentialsTest {
  @RegisterExtension
  static final Deployment deployment = new Deployment(RedisNodes.builder(1).password("admin"));

  private final RedisNode node = deployment.node(0);
  private final AtomicReference<Credentials> current =
      new AtomicReference<>(Credentials.of("app", "first"));

  @BeforeEach
  void addTheUser() {
    setUser(node, "app", "first");
  }

  @Test
  void aLeaseOutlastsARotationAndTheReconnectAfterIt() {
    DistributedLock rival = deployment.client().lock("job");
    Redlock client = deployment.client(supplied(current::get));

    try (Lease lease = client.lock("job").tryAcquire().orElseThrow()) {
      current.set(Credentials.of("app", "second"));
      setUser(node, "app", "second");
      node.call("CLIENT", "KILL", "USER", "app");

      assertKeptOut(lease, rival, LEASE);
    }
  }

  @Test
  void everyLiveConnectionSignsInAgainAndStaysOpen() throws Exception {
    try (RedisCluster cluster = RedisNodes.builder(1).password("admin").startCluster(0)) {
      RedisNode member = cluster.primaryOf(0);
      setUser(member, "app", "first");
      setUser(member, "next", "second");
      List<String> uri = List.of("redis-cluster://" + member.address());
      Redlock client = deployment.client(Deployment.builder(uri).credentials(current::get));
      // Each of the three nodes has two, and one asks for the slots.
      List<String> before = await().until(() -> connectionsOf(member, "app"), c -> c.size() == 7);

      current.set(Credentials.of("next", "second"));

      await()
          .atMost(Duration.ofSeconds(30))
          .untilAsserted(() -> assertThat(connectionsOf(member, "next")).isEqualTo(before));
      assertThat((List<?>) member.call("PUBSUB", "CHANNELS")).hasSize(3);
      assertThat(tokenOf(client.lock("job"))).isPositive();
    }
  }

  @Test
  void aSupplierThatFailsLaterLeavesItsLastAnswerInUse() throws Exception {
    Redlock client = deployment.client(supplied(current::get));

    current.set(null);
    node.call("CLIENT", "KILL", "USER", "app");

    assertThat(tokenOf(client.lock("job"))).isPositive();
  }

  @Test
  void aSupplierThatNeverAnswersFailsTheStartWithoutItsMessage() {
    Supplier<Credentials> broken =
        () -> {
          throw new IllegalStateException("cannot parse s3cr3t");
        };

    assertThatThrownBy(() -> deployment.build(supplied(broken)))
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContainingAll("supplier", "IllegalStateException")
        .hasMessageNotContaining("s3cr3t");
  }

  @Test
  void theThreadsThatConnectSurviveAnOutOfMemoryError() throws Exception {
    AtomicInteger failures = new AtomicInteger();
    Redlock client =
        deployment.client(
            supplied(() -> {
              if (failures.getAndDecrement() > 0) {
                throw new OutOfMemoryError("thrown by the test");
              }
              return current.get();
            }));
    await().until(() -> connectionsOf(node, "app").size() == 2);

    failures.set(3);
    node.call("CLIENT", "KILL", "TYPE", "pubsub");
    await().until(() -> failures.get() < 0 && connectionsOf(node, "app").size() == 2);
    failures.set(3);
    node.call("CLIENT", "KILL", "USER", "app");

    assertThat(tokenOf(client.lock("job"))).isPositive();
    assertThat(failures.get()).isNegative();
  }

  @Test
  void theUriHasTheLastWordAndTheBuilderMayNameTheUser() throws Exception {
    Redlock byUri = deployment.client(deployment.builder().credentials(() -> Credentials.of("no")));
    Redlock byName = deployment.client(supplied(() -> Credentials.of("first")).username("app"));

    assertThat(tokenOf(byUri.lock("job"))).isLessThan(tokenOf(byName.lock("job")));
    assertThat(current.get().toString()).doesNotContain("first");
    assertThatIllegalArgumentException()
        .isThrownBy(supplied(current::get).password("first")::build)
        .withMessageContaining("not both");
  }

  private RedlockBuilder supplied(Supplier<Credentials> supplier) {
    return Deployment.builder(List.of(node.address())).credentials(supplier);
  }

  private static void setUser(RedisNode server, String user, String password) {
    server.call(
        "ACL", "SETUSER", user, "reset", "on", ">" + password, "~*", "allchannels", "+@all");
  }

  private static List<String> connectionsOf(RedisNode server, String user) {
    return String.valueOf(server.call("CLIENT", "LIST"))
        .lines()
        .filter(line -> line.contains(" user=" + user + " "))
        .map(line -> line.substring(0, line.indexOf(' ')))
        .sorted()
        .toList();
  }
}
