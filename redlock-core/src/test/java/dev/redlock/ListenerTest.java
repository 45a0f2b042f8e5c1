package dev.redlock;

import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.Links;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the listeners and the log hear. */
class ListenerTest {
  @RegisterExtension static final Deployment deployment = new Deployment(3);

  private final ByteArrayOutputStream log = new ByteArrayOutputStream();
  private final PrintStream realErr = System.err;
  private final Recorder recorder = new Recorder();

  @BeforeEach
  void captureTheLogOnceTheNodesVote() {
    deployment.client().close();
    await().until(() -> Deployment.clientThreads().isEmpty());
    System.setErr(new PrintStream(log, true, UTF_8));
  }

  @AfterEach
  void restoreTheLog() {
    System.setErr(realErr);
  }

  @Test
  void healthyUseTellsWaitAndHoldTimesAndLogsNothing() throws Exception {
    Redlock client = deployment.client(deployment.builder().listener(recorder));
    Redlock other = deployment.client();
    Duration wait = Duration.ofMillis(200);
    CompletableFuture<Lease> waiter;
    try (Lease _ = other.lock("job").acquire(PATIENCE)) {
      waiter = client.fairLock("job").acquireAsync(PATIENCE);
      assertThat(client.lock("job").tryAcquire(wait)).isEmpty();
    }
    try (Lease lease = waiter.get()) {
      Checks.assertKeptOut(lease, other.lock("job"), LEASE);
    }

    await().until(() -> recorder.events.contains("released"));
    client.close();
    other.close();
    await().until(() -> Deployment.clientThreads().isEmpty());
    assertThat(recorder.events).containsExactly("busy", "acquired", "released");
    assertThat(recorder.times.get("busy")).isBetween(wait, PATIENCE);
    assertThat(recorder.times.get("acquired")).isBetween(wait, PATIENCE);
    assertThat(recorder.times.get("released")).isBetween(LEASE, PATIENCE);
    assertThat(log.toString(UTF_8)).isEmpty();
  }

  @Test
  void reEntryMakesNoEvent() throws Exception {
    DistributedLock lock = deployment.client(deployment.builder().listener(recorder)).lock("job");
    lock.withLock(PATIENCE, outer -> lock.withLock(PATIENCE, Lease::token));

    await().until(() -> recorder.events.contains("released"));
    assertThat(recorder.events).containsExactly("acquired", "released");
  }

  @Test
  void anOutageIsToldAsNodeTroubleWithEachLineLoggedOnce() throws Exception {
    Links links = deployment.nodes().newLinks();
    Redlock client = deployment.client(Deployment.builder(links.uris()).listener(recorder));
    String node = "127.0.0.1:" + links.link(0).port();
    Lease lease = client.lock("job\nforged").acquire(PATIENCE);
    links.cut(0, 1);
    assertThat(Checks.lossOf(lease)).isEqualTo(LossReason.QUORUM_UNAVAILABLE);
    lease.release();
    Checks.refusal(client.lock("other"));
    links.heal();

    await().until(() -> log.toString(UTF_8).contains(node + " votes again"));
    assertThat(recorder.events)
        .containsSubsequence("acquired", "renewal failed", "lost QUORUM_UNAVAILABLE", "unavailable")
        .containsOnlyOnce("lost QUORUM_UNAVAILABLE")
        .doesNotContain("released", "busy");
    assertThat(recorder.nodes.stream().filter(status -> status.node().equals(node)))
        .extracting(NodeStatus::state)
        .containsExactly(
            NodeStatus.State.VOTING, NodeStatus.State.UNREACHABLE, NodeStatus.State.VOTING);
    assertThat(log.toString(UTF_8))
        .containsOnlyOnce(node + " does not vote")
        .containsOnlyOnce("(a quorum is 2 of 3)")
        .containsOnlyOnce("no quorum renewed it in time")
        .doesNotContain("paused", "\nforged");
  }

  @Test
  void aPauseIsToldAsAPauseAndBlamesNoNode() throws Exception {
    String uris = String.join(",", deployment.nodes().uris());
    try (ChildProcess holder =
        ChildProcess.start(ChildProcess.java(Holder.class, uris).redirectErrorStream(true))) {
      BufferedReader output = holder.process().inputReader(UTF_8);
      assertThat(output.lines().anyMatch("held"::equals)).isTrue();
      holder.freeze();
      deployment.client().lock("job").acquire(PATIENCE).close();
      holder.thaw();

      assertThat(String.join("\n", output.lines().toList()))
          .contains("lost PROCESS_PAUSED", "this process was paused")
          .doesNotContain("does not vote", "quorum");
    }
  }

  @Test
  void aListenerThatBlocksOrThrowsHarmsNeitherTheLeaseNorOtherListeners() throws Exception {
    CompletableFuture<Void> gate = new CompletableFuture<>();
    LockListener faulty =
        new LockListener() {
          @Override
          public void onAcquired(Lease lease, Duration waited) {
            gate.join();
            throw new IllegalStateException("the listener's own bug");
          }
        };
    Redlock client = deployment.client(deployment.builder().listener(faulty).listener(recorder));
    try (Lease lease = client.lock("job").acquire(PATIENCE)) {
      Checks.assertKeptOut(lease, deployment.client().lock("job"), LEASE);
    } finally {
      gate.complete(null);
    }

    await().until(() -> recorder.events.equals(List.of("acquired", "released")));
    assertThat(log.toString(UTF_8)).contains("the listener's own bug");
  }

  /** Holds the lock in a process of its own until it is lost. */
  static final class Holder {
    public static void main(String[] uris) throws Exception {
      Recorder recorder = new Recorder();
      try (Redlock client = Deployment.builder(List.of(uris)).listener(recorder).build()) {
        Lease lease = client.lock("job").acquire(PATIENCE);
        System.out.println("held");
        Checks.lossOf(lease);
        // Events and log lines share a thread, so once this one is heard, the lines are out.
        client.lock("afterwards").acquire(PATIENCE).close();
        await().until(() -> recorder.events.contains("released"));
        System.out.println(recorder.events);
      }
    }
  }

  private static final class Recorder implements LockListener {
    final List<String> events = new CopyOnWriteArrayList<>();
    final Map<String, Duration> times = new ConcurrentHashMap<>();
    final List<NodeStatus> nodes = new CopyOnWriteArrayList<>();

    @Override
    public void onAcquired(Lease lease, Duration waited) {
      note("acquired", waited);
    }

    @Override
    public void onBusy(List<String> names, LockMode mode, Duration waited) {
      note("busy", waited);
    }

    @Override
    public void onUnavailable(
        List<String> names, LockMode mode, Duration waited, QuorumUnavailableException cause) {
      note("unavailable", waited);
    }

    @Override
    public void onReleased(Lease lease, Duration held) {
      note("released", held);
    }

    @Override
    public void onRenewalFailed(Lease lease, QuorumUnavailableException cause) {
      events.add("renewal failed");
    }

    @Override
    public void onLost(Lease lease, LossReason reason, Duration held) {
      note("lost " + reason, held);
    }

    @Override
    public void onNodeChanged(NodeStatus node) {
      nodes.add(node);
    }

    private void note(String event, Duration time) {
      times.put(event, time);
      events.add(event);
    }
  }
}
