package dev.redlock;

import static dev.redlock.Checks.awaitReleased;
import static dev.redlock.Checks.expiredKeys;
import static dev.redlock.Checks.lossOf;
import static dev.redlock.Checks.timed;
import static dev.redlock.Checks.tokenOf;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClosingTest {
  @RegisterExtension
  static final Deployment deployment = new Deployment(RedisNodes.builder(3), Duration.ofSeconds(3));

  /** A program that ends with a holder and a waiter, and closes its client or forgets to. */
  static final class Program {
    public static void main(String[] args) throws InterruptedException {
      Redlock client = Deployment.builder(List.of(args[1])).build();
      client.lock("job").acquire(PATIENCE);
      var _ = client.lock("job").acquireAsync(Duration.ofHours(1));
      if (Boolean.parseBoolean(args[0])) {
        client.close();
      }
    }
  }

  @Test
  void closingTellsHoldersFailsWaitersAndFreesNoLockUnderRunningWork() throws Exception {
    Redlock client = deployment.client();
    Redlock rival = deployment.client();
    Lease theirs = rival.lock("theirs").tryAcquire().orElseThrow();
    CompletableFuture<Lease> waiter = client.lock("theirs").acquireAsync(Duration.ofHours(1));
    FutureTask<Lease> blocked = new FutureTask<>(client.lock("theirs")::acquire);
    Thread thread = new Thread(blocked);
    thread.start();
    await().until(() -> thread.getState() != Thread.State.RUNNABLE);
    deployment.node(0).freeze();
    Lease working = client.lock("job").tryAcquire().orElseThrow();

    assertThat(timed(client::close)).isLessThan(Duration.ofMillis(2500));

    assertThat(deployment.node(1).keys()).contains("lock:job");
    assertThat(deployment.node(2).keys()).contains("lock:job");
    assertThat(lossOf(working)).isEqualTo(LossReason.CLOSED);
    assertThat(working.isValid()).isFalse();
    assertThatThrownBy(() -> waiter.get(5, SECONDS))
        .hasCauseInstanceOf(RedlockException.class)
        .hasMessageContaining("closed");
    assertThatThrownBy(() -> blocked.get(5, SECONDS))
        .hasCauseInstanceOf(RedlockException.class)
        .hasMessageContaining("closed");
    assertThat(tokenOf(rival.lock("job"))).isGreaterThan(working.token());
    theirs.close();
  }

  @Test
  void aHolderThatStopsWhenToldFreesItsLockAtOnce() {
    Redlock client = deployment.client();
    long expired = expiredKeys(deployment.nodes());
    Lease lease = client.lock("job").tryAcquire().orElseThrow();
    lease.whenLost().thenRun(lease::release);

    client.close();

    awaitReleased(deployment.nodes(), expired);
  }

  @Test
  void aClosedClientRefusesWorkAndClosesAgain() {
    Redlock client = deployment.client();
    DistributedLock lock = client.lock("job");

    client.close();
    client.close();

    assertThatThrownBy(lock::tryAcquire)
        .isInstanceOf(RedlockException.class)
        .hasMessageContaining("closed");
  }

  @ParameterizedTest(name = "closed: {0}")
  @ValueSource(booleans = {true, false})
  void theJvmExitsWithAHolderAWaiterAndAFrozenNode(boolean closes) throws Exception {
    deployment.client();
    deployment.node(0).freeze();
    ProcessBuilder program =
        ChildProcess.java(Program.class, "" + closes, String.join(",", deployment.nodes().uris()));

    try (ChildProcess jvm = ChildProcess.start(program.redirectErrorStream(true))) {
      assertThat(jvm.process().waitFor(60, SECONDS)).isTrue();
      String output = new String(jvm.process().getInputStream().readAllBytes(), UTF_8);
      assertThat(jvm.process().exitValue()).as(output).isZero();
    }
  }
}
