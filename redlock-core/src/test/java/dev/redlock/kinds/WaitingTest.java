package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.kinds.Observe.AT_ONCE;
import static dev.redlock.kinds.Observe.awaitQueued;
import static dev.redlock.kinds.Observe.passThrough;
import static dev.redlock.kinds.Observe.since;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

class WaitingTest {

  @RegisterExtension static final Deployment deployment = new Deployment(3);

  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration ENTRY_LIFETIME = Duration.ofSeconds(3);

  private Redlock a;
  private Redlock b;

  @BeforeEach
  void connect() {
    a = deployment.client();
    b = deployment.client();
  }

  @TestFactory
  @Tag("contract")
  Stream<DynamicTest> aReleaseWakesTheWaiterAheadOfItsPoll() {
    return Task.forEachKind(kind -> {
      List<Duration> delays = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        delays.add(handOver(kind, () -> {}));
      }
      // The first poll is 500 ms or more away. The median, as a busy machine delays some.
      assertThat(delays.stream().sorted().toList().get(2)).isLessThan(Duration.ofMillis(300));
    });
  }

  @Test
  void aWaiterWhoseSubscriptionDropsAtTheReleaseStillGetsIn() throws Exception {
    awaitSubscribers(2);

    Duration delay = handOver(Kind.MUTEX, () -> onEachNode("CLIENT", "KILL", "TYPE", "pubsub"));

    assertThat(delay).isLessThan(POLL.plus(AT_ONCE));
  }

  @Test
  void aWaiterThatCannotSubscribePolls() throws Exception {
    onEachNode("ACL", "SETUSER", "default", "-subscribe");
    try {
      onEachNode("CLIENT", "KILL", "TYPE", "pubsub");
      awaitSubscribers(0);
      // A holder that leaves a long key, so that no retry at its expiry stands in for the poll.
      Lease holder = a.lock("job").holdAtLeast(PATIENCE).acquire(PATIENCE);
      holder.changeHoldLimits(Duration.ZERO, PATIENCE);
      CompletableFuture<Lease> waiter = b.lock("job").acquireAsync(PATIENCE);
      awaitQueued(a, "job", 1);

      holder.close();

      long released = System.nanoTime();
      Task.result(waiter).close();
      assertThat(since(released)).isLessThan(POLL.plus(AT_ONCE));
    } finally {
      onEachNode("ACL", "SETUSER", "default", "+subscribe");
    }
  }

  @Test
  void tenSecondsOfWaitingCostFewCommandsAndLittleProcessorTime() throws Exception {
    a.close();
    onEachNode("SET", "lock:job", "another client", "PX", 60_000);
    long callsBefore = scriptCalls(deployment.node(0));
    Duration timeBefore = processorTime();

    try {
      assertThat(Task.atOnce(50, i -> b.lock("job").tryAcquire(Duration.ofSeconds(10))))
          .allMatch(lease -> lease.isEmpty());
    } finally {
      onEachNode("DEL", "lock:job");
    }

    long calls = scriptCalls(deployment.node(0)) - callsBefore;
    Duration time = processorTime().minus(timeBefore);
    System.out.println("Waiting took " + calls + " script calls on a node, and " + time);
    assertThat(calls).isBetween(3L, 35L);
    assertThat(time).isLessThan(Duration.ofSeconds(1));
  }

  @Test
  @Tag("contract")
  void twentyKilledWaitersDelayALiveOneByOneEntryLifetime() throws Exception {
    Lease holder = a.lock("job").acquire(PATIENCE);
    try (Worker worker = Worker.start()) {
      Task.atOnce(20, i -> Task.result(worker.connect("c" + i, deployment.nodes().uris())));
      List<CompletableFuture<Long>> doomed =
          IntStream.range(0, 20)
              .mapToObj(i -> worker.hold("c" + i, Kind.cycling(i), Style.ASYNC, "job"))
              .toList();
      awaitQueued(a, "job", 20);
      CompletableFuture<Lease> live = b.lock("job").acquireAsync(PATIENCE);
      awaitQueued(a, "job", 21);
      assertThat(doomed).noneMatch(CompletableFuture::isDone);

      worker.process().kill();
      holder.close();

      long released = System.nanoTime();
      Task.result(live).close();
      assertThat(since(released)).isLessThan(ENTRY_LIFETIME.plus(AT_ONCE));
    }
  }

  @Test
  void aWaiterThatIsPausedPastItsGrantDoesNotReportSuccess() throws Exception {
    Links links = deployment.nodes().newLinks();
    try (Worker worker = Worker.start()) {
      Task.result(worker.connect("paused", links.uris()));
      Task.result(worker.pass("paused", Kind.MUTEX, Style.BLOCKING, "warm-up"));
      links.all().forEach(link -> link.silenceReplies());
      CompletableFuture<Long> paused = worker.pass("paused", Kind.MUTEX, Style.BLOCKING, "job");
      await().until(() -> !a.inspect("job").holders().isEmpty());
      worker.process().freeze();
      links.heal();

      Lease other = b.lock("job").acquire(PATIENCE);
      worker.process().thaw();

      awaitQueued(a, "job", 1);
      assertThat(paused).isNotDone();
      other.close();
      assertThat(Task.result(paused)).isGreaterThan(other.token());
    }
  }

  @TestFactory
  Stream<DynamicTest> aWaiterRidesOutAnOutage() {
    return Task.forEachKind(kind -> {
      Links links = deployment.nodes().newLinks();
      Lease holder = kind.rival(a, kind.name()).acquire(PATIENCE);
      var waiter = kind.of(deployment.client(links), kind.name()).acquireAsync(PATIENCE);
      awaitQueued(a, kind.name(), 1);

      links.cut();
      holder.close();
      Observe.throughout(POLL, () -> assertThat(waiter).isNotDone());
      links.heal();

      Task.result(waiter).close();
    });
  }

  @Test
  void aWaiterThatReachesAMinorityDoesNotHoldUpOthers() throws Exception {
    Links links = deployment.nodes().newLinks();
    Links others = deployment.nodes().newLinks();
    Redlock behind = deployment.client(others);
    Lease holder = a.lock("job").acquire(PATIENCE);
    var stranded = deployment.client(links).fairLock("job").acquireAsync(Duration.ofMinutes(1));
    awaitQueued(a, "job", 1);

    links.cut(1, 2);
    others.cut(2);
    holder.close();

    passThrough(behind.lock("job"), PATIENCE);
    assertThat(stranded.cancel(false)).isTrue();
  }

  @Test
  void aContinuationThatBlocksHoldsUpNeitherRenewalNorOtherCallers() throws Exception {
    Lease gate = b.lock("first").acquire(PATIENCE);
    CompletableFuture<String> thread =
        a.lock("first")
            .acquireAsync(PATIENCE)
            .thenApply(lease -> {
              try (lease) {
                a.lock("second").acquireAsync(PATIENCE).join().close();
                assertThat(b.lock("first").acquireAsync(Deployment.LEASE)).failsWithin(PATIENCE);
                return Thread.currentThread().getName();
              }
            });

    gate.close();

    assertThat(Task.result(thread)).contains("callback");
  }

  /** The time from a release to the waiter's grant. */
  private Duration handOver(Kind kind, Runnable beforeRelease) throws Exception {
    Lease holder = kind.rival(a, kind.name()).acquire(PATIENCE);
    CompletableFuture<Lease> waiter = kind.of(b, kind.name()).acquireAsync(PATIENCE);
    awaitQueued(a, kind.name(), 1);
    beforeRelease.run();
    long released = System.nanoTime();
    holder.close();
    Lease lease = Task.result(waiter);
    Duration delay = since(released);
    lease.close();
    return delay;
  }

  private static void onEachNode(String command, Object... arguments) {
    deployment.nodes().forEach(node -> node.call(command, arguments));
  }

  private static void awaitSubscribers(int count) {
    for (RedisNode node : deployment.nodes()) {
      await().until(() -> ((List<?>) node.call("PUBSUB", "CHANNELS")).size() == count);
    }
  }

  private static long scriptCalls(RedisNode node) {
    return Stream.of("cmdstat_eval", "cmdstat_evalsha")
        .mapToLong(field -> Long.parseLong("0" + node.info(field).replaceAll("^calls=|,.*", "")))
        .sum();
  }

  private static Duration processorTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }
}
