package dev.redlock;

import static dev.redlock.Checks.awaitReleased;
import static dev.redlock.Checks.expiredKeys;
import static dev.redlock.Checks.refusal;
import static dev.redlock.Checks.takeOver;
import static dev.redlock.Checks.tokenOf;
import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The mutex on healthy nodes. */
@Tag("contract")
class MutexTest {
  @RegisterExtension static final Deployment deployment = new Deployment(5);

  @Test
  void oneClientHoldsAtATimeAndTokensRise() throws Exception {
    DistributedLock a = deployment.client().lock("job");
    DistributedLock b = deployment.client().lock("job");

    Lease first = a.tryAcquire().orElseThrow();
    assertThat(b.tryAcquire()).isEmpty();
    assertThat(a.tryAcquire()).isEmpty();
    assertThat(first.release()).isTrue();

    assertThat(first.isValid()).isFalse();
    assertThat(first.remaining()).isZero();
    assertThat(tokenOf(b)).isGreaterThan(first.token());
  }

  @Test
  void exactlyOneOfSeveralSimultaneousAttemptsWins() throws Exception {
    List<Redlock> clients = Stream.generate(deployment::client).limit(3).toList();
    for (int round = 0; round < 30; round++) {
      String name = "job" + round;
      CyclicBarrier together = new CyclicBarrier(clients.size());
      List<FutureTask<Optional<Lease>>> attempts = new ArrayList<>();
      for (Redlock client : clients) {
        attempts.add(
            new FutureTask<>(() -> {
              together.await();
              return client.lock(name).tryAcquire();
            }));
      }
      attempts.forEach(attempt -> new Thread(attempt).start());

      List<Lease> winners = new ArrayList<>();
      for (FutureTask<Optional<Lease>> attempt : attempts) {
        attempt.get().ifPresent(winners::add);
      }
      assertThat(winners).hasSize(1);
      winners.get(0).close();
    }
  }

  @Test
  void aReleaseOnAnInterruptedThreadFreesTheLockAndKeepsTheFlag() {
    Lease lease = deployment.client().lock("job").tryAcquire().orElseThrow();
    long expired = expiredKeys(deployment.nodes());

    Thread.currentThread().interrupt();
    boolean released = lease.release();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(released).isTrue();
    awaitReleased(deployment.nodes(), expired);
  }

  @Test
  void aHolderThatHangsUnderHoldAtMostIsToldAndReplaced() throws Exception {
    DistributedLock rival = deployment.client().lock("job");
    Duration limit = LEASE.plusMillis(500);
    Lease hung = deployment.client().lock("job").holdAtMost(limit).tryAcquire().orElseThrow();

    takeOver(hung, rival).close();

    assertThat(hung.whenLost().toCompletableFuture()).isCompletedWithValue(LossReason.HOLD_LIMIT);
  }

  @Test
  void flushedScriptsFailNoGrantRenewalOrRelease() {
    DistributedLock lock = deployment.client().lock("job");
    DistributedLock rival = deployment.client().lock("job");
    long expired = expiredKeys(deployment.nodes());

    flushScripts();
    Lease lease = lock.tryAcquire().orElseThrow();
    flushScripts();
    // Nobody else calls meanwhile, or the rival would load the script for the holder.
    await().during(LEASE).until(lease::isValid);
    assertThat(rival.tryAcquire()).isEmpty();
    flushScripts();

    assertThat(lease.release()).isTrue();
    awaitReleased(deployment.nodes(), expired);
  }

  @Test
  void aPlainSetNxClientAndOursExcludeEachOther() throws Exception {
    DistributedLock lock = deployment.client().lock("job");
    List<RedisNode> majority = deployment.nodes().all().subList(0, 3);

    majority.forEach(node -> assertThat(setNx(node)).isTrue());
    assertThat(lock.tryAcquire()).isEmpty();
    majority.forEach(node -> assertThat(node.call("GET", "lock:job")).isEqualTo("theirs"));
    majority.forEach(node -> node.call("DEL", "lock:job"));

    try (Lease lease = lock.acquire(PATIENCE)) {
      assertThat(deployment.nodes().all().stream().filter(MutexTest::setNx).count()).isLessThan(3);
      assertThat(lease.isValid()).isTrue();
    }
    deployment.nodes().forEach(node -> node.call("DEL", "lock:job"));
  }

  @Test
  void onlyAMajorityOfTakenNodesMakesTheLockBusy() {
    Redlock client = deployment.client();
    for (int taken = 0; taken < 32; taken++) {
      String name = "subset" + taken;
      for (int i = 0; i < 5; i++) {
        if ((taken >> i & 1) == 1) {
          deployment.node(i).call("SET", "lock:" + name, "theirs", "PX", 60_000);
        }
      }

      Optional<Lease> lease = client.lock(name).tryAcquire();

      assertThat(lease.isPresent()).as(name).isEqualTo(Integer.bitCount(taken) < 3);
      lease.ifPresent(Lease::close);
      deployment.nodes().forEach(node -> node.call("DEL", "lock:" + name));
    }
  }

  @Test
  void aKeyOfAnotherTypeMeansBusyAndIsLeftAlone() throws Exception {
    Redlock client = deployment.client();
    deployment.nodes().forEach(node -> node.call("RPUSH", "lock:job", "data"));

    assertThat(client.lock("job").tryAcquire()).isEmpty();
    assertThat(client.lock("job").tryAcquire(Duration.ofMillis(100))).isEmpty();
    assertThat(tokenOf(client.lock("other"))).isPositive();

    for (RedisNode node : deployment.nodes()) {
      assertThat(node.callForLong("PTTL", "lock:job")).isEqualTo(-1);
      assertThat(node.call("LPOP", "lock:job")).isEqualTo("data");
    }
  }

  @Test
  void aReleaseWorksOnNodesThatAreOutOfMemory() {
    Redlock client = deployment.client();
    Lease lease = client.lock("job").tryAcquire().orElseThrow();
    long expired = expiredKeys(deployment.nodes());
    deployment.nodes().forEach(node -> node.call("CONFIG", "SET", "maxmemory", 1));
    try {
      assertThat(lease.release()).isTrue();
      awaitReleased(deployment.nodes(), expired);

      assertThat(refusal(client.lock("job"))).hasMessageContaining("memory");
    } finally {
      deployment.nodes().forEach(node -> node.call("CONFIG", "SET", "maxmemory", 0));
    }
  }

  @Test
  void anyNameIsJustText() {
    Redlock a = deployment.client();
    Redlock b = deployment.client();
    List<String> names =
        List.of(
            "订单:1001",
            "订单：1001",
            "🔒",
            "state",
            "ÿstate",
            "job",
            "JOB",
            " job",
            "job ",
            "a\r\nb",
            "a\0b",
            "*",
            "{tag}",
            "%s %d",
            "']] .. error('x') --",
            "\u00e9",
            "e\u0301",
            "007",
            "7",
            "x".repeat(1024),
            "锁".repeat(341));

    // All are held at once, so no two of them are taken for the same.
    List<Lease> leases = names.stream().map(n -> a.lock(n).tryAcquire().orElseThrow()).toList();

    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      assertThat(leases.get(i).names()).containsExactly(name);
      assertThat(b.lock(name).tryAcquire()).as(name).isEmpty();
      await().until(() -> deployment.node(0).callForLong("EXISTS", "lock:" + name) == 1);
    }
    leases.forEach(Lease::close);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "锁/[a]*"})
  void prefixesKeepLocksApart(String prefix) {
    Redlock other = deployment.client(deployment.builder().keyPrefix(prefix));

    try (Lease ours = deployment.client().lock("job").tryAcquire().orElseThrow();
        Lease theirs = other.lock("job").tryAcquire().orElseThrow()) {
      await()
          .untilAsserted(
              () -> assertThat(deployment.node(0).keys()).contains("lock:job", prefix + "job"));
      assertThat(ours.isValid() && theirs.isValid()).isTrue();
    }
  }

  private static void flushScripts() {
    deployment.nodes().forEach(node -> node.call("SCRIPT", "FLUSH"));
  }

  private static boolean setNx(RedisNode node) {
    return node.call("SET", "lock:job", "theirs", "NX", "PX", 60_000) != null;
  }
}
