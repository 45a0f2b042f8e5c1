package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.kinds.Observe.awaitQueued;
import static dev.redlock.kinds.Observe.passThrough;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Deployment;
import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.RedlockAdmin;
import dev.redlock.RedlockBuilder;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Many callers for the same names, with the default times. */
class ContentionTest {
  @RegisterExtension static final Deployment deployment = new Deployment(5);

  private static final Duration LONG_WAIT = Duration.ofMinutes(5);

  private final RedisNode first = deployment.node(0);

  @BeforeEach
  void skipTheRestartWait() {
    try (RedlockAdmin admin = builder(deployment.nodes().uris()).buildAdmin()) {
      admin.skipRestartWait();
    }
  }

  @Test
  void exactlyOneOfTenDistantHostsGetsAFreeName() throws Exception {
    raceFromDistantHosts(40);
  }

  @Test
  @Tag("slow")
  void exactlyOneOfTenDistantHostsGetsEachOf1500Names() throws Exception {
    raceFromDistantHosts(1500);
  }

  @Test
  void aStrayKeyBesideDeadNodesIsNotCalledBusy() throws Exception {
    DistributedLock lock = client().lock("job");
    deployment.node(3).kill();
    deployment.node(4).kill();
    first.call("SET", "lock:job", "stray");

    assertThatThrownBy(lock::tryAcquire)
        .isInstanceOf(QuorumUnavailableException.class)
        .hasMessageContaining("no holder shows on a quorum");
    assertThatThrownBy(() -> lock.tryAcquire(Duration.ofMillis(700)))
        .isInstanceOf(QuorumUnavailableException.class);

    first.call("DEL", "lock:job");
    passThrough(lock, Duration.ZERO);
  }

  @Test
  void aHolderOnABareQuorumIsCalledBusyThoughAFasterNodeShowsAStrayKey() throws Exception {
    Links links = deployment.nodes().newLinks();
    DistributedLock rival = deployment.client(builder(links.uris().subList(0, 3))).lock("job");
    links.delay(Duration.ofMillis(40), 2);
    first.call("SET", "lock:job", "stray");

    try (Lease lease = deployment.client(builder(uris(3))).lock("job").acquire(PATIENCE)) {
      assertThat(rival.tryAcquire()).as("beside %s", lease).isEmpty();
    }
    first.call("DEL", "lock:job");
  }

  @Test
  void callsThatDoNotWaitFindFreePermitsAtACostThatDoesNotGrowWithTheSemaphore() throws Exception {
    double small = bytesForEachPermit(300);
    double large = bytesForEachPermit(3000);

    assertThat(large).isLessThan(2 * small);
  }

  @Test
  @Tag("slow")
  void theLargestSemaphoreCostsNoMore() throws Exception {
    assertThat(bytesForEachPermit(10_000)).isLessThan(2 * bytesForEachPermit(1000));
  }

  @Test
  void multiLocksThatShareANameCostTheSameHoweverManyWait() throws Exception {
    assertThat(commandsForEachMultiLock(10_000)).isLessThan(1.5 * commandsForEachMultiLock(1000));
  }

  @Test
  @Tag("slow")
  @Timeout(600)
  void aHundredThousandMultiLocksThatShareANameCostNoMore() throws Exception {
    assertThat(commandsForEachMultiLock(100_000)).isLessThan(1.5 * commandsForEachMultiLock(1000));
  }

  @Test
  void aNestedLockPassesTheMultiLocksThatWaitForItsHolder() throws Exception {
    Redlock a = client();
    Redlock b = client();
    Lease outer = a.lock("x").acquire(PATIENCE);
    CompletableFuture<Lease> direct = b.multiLock("x", "z").acquireAsync(LONG_WAIT);
    awaitQueued(a, "z", 1);
    CompletableFuture<Lease> behindThat = b.multiLock("y", "z").acquireAsync(LONG_WAIT);
    CompletableFuture<Boolean> served = behindThat.thenCompose(Lease::releaseAsync);
    awaitQueued(a, "y", 1);

    passThrough(a.lock("y"), PATIENCE);
    passThrough(a.multiLock("y", "z"), PATIENCE);

    assertThat(Task.result(served)).isTrue();
    assertThat(direct).isNotDone();
    outer.close();
    assertThat(direct).succeedsWithin(Observe.AT_ONCE).matches(Lease::release);
  }

  @ParameterizedTest
  @CsvSource({
    "MUTEX, false",
    "FAIR, false",
    "PERMIT, false",
    "READ, false",
    "MULTI, true",
    "MUTEX, true"
  })
  void aSteadyStreamOfCallersWhoGiveUpGetsALockThatHasComeFree(Kind kind, boolean cancels)
      throws Exception {
    Links links = deployment.nodes().newLinks();
    DistributedLock lock = kind.of(deployment.client(builder(links.uris().subList(0, 1))), "job");
    links.delay(Duration.ofMillis(40));
    Lease holder = deployment.client(builder(uris(1))).lock("job").acquire(PATIENCE);
    Duration wait = Duration.ofMillis(300);
    List<CompletableFuture<Lease>> calls = new ArrayList<>();
    AtomicBoolean served = new AtomicBoolean();

    await()
        .pollInterval(Duration.ofMillis(2))
        .until(
            () -> {
              CompletableFuture<Lease> call =
                  cancels
                      ? lock.acquireAsync(LONG_WAIT)
                          .orTimeout(wait.toMillis(), TimeUnit.MILLISECONDS)
                      : lock.acquireAsync(wait);
              calls.add(
                  call.whenComplete(
                      (lease, failure) -> {
                        if (lease != null) {
                          served.set(true);
                          lease.release();
                        }
                      }));
              // From now on, the first waiter is always about to give up.
              if (calls.get(0).isDone()) {
                holder.release();
              }
              return served.get();
            });

    await().until(() -> calls.stream().allMatch(CompletableFuture::isDone));
  }

  @Test
  void aCallBehindABurstOfReadersEndsInItsTime() {
    Links links = deployment.nodes().newLinks();
    Redlock client = deployment.client(builder(links.uris().subList(0, 1)));
    DistributedLock lock = client.readWriteLock("page").readLock();
    links.delay(Duration.ofMillis(150));
    List<CompletableFuture<Boolean>> burst =
        IntStream.range(0, 20_000)
            .mapToObj(i -> lock.acquireAsync(LONG_WAIT).thenCompose(Lease::releaseAsync))
            .toList();

    CompletableFuture<?> hurried =
        lock.acquireAsync(Duration.ofMillis(600))
            .thenCompose(Lease::releaseAsync)
            .handle((valid, failure) -> burst.get(19_999).isDone());

    assertThat(hurried.join()).as("the burst was over first").isEqualTo(false);
    assertThat(burst).allMatch(CompletableFuture::join);
  }

  @Test
  void aHotLockPassesBetweenLocalCallersWithoutAMessageAndItsTokensRise() throws Exception {
    List<Redlock> clients = List.of(client(), client());
    AtomicLong lastToken = new AtomicLong();
    AtomicInteger inside = new AtomicInteger();
    long before = calls("set");

    Task.atOnce(
        16,
        thread -> {
          for (int i = 0; i < 200; i++) {
            try (Lease lease = clients.get(thread % 2).lock("hot").acquire(LONG_WAIT)) {
              assertThat(inside.incrementAndGet()).isOne();
              assertThat(lastToken.getAndSet(lease.token())).isLessThan(lease.token());
              inside.decrementAndGet();
            }
          }
          return thread;
        });

    assertThat(calls("set") - before).as("grants on one node").isLessThan(16 * 200);
  }

  @Test
  void killedConnectionsLeaveAContendedLockIdleNoLongerThanAReconnect() throws Exception {
    List<Redlock> clients = Task.atOnce(6, i -> deployment.client(builder(uris(3))));
    AtomicBoolean stop = new AtomicBoolean();
    AtomicLong grants = new AtomicLong();
    AtomicLong lastGrant = new AtomicLong(System.nanoTime());
    AtomicLong longestGap = new AtomicLong();
    Task<List<Integer>> load =
        Task.start(
            () ->
                Task.atOnce(
                    clients.size(),
                    i -> {
                      while (!stop.get()) {
                        Lease lease = clients.get(i).fairLock("job").acquire(LONG_WAIT);
                        long now = System.nanoTime();
                        longestGap.accumulateAndGet(now - lastGrant.getAndSet(now), Math::max);
                        grants.incrementAndGet();
                        lease.close();
                      }
                      return i;
                    }));

    for (int kill = 0; kill < 45; kill++) {
      RedisNode node = deployment.node(kill % 3);
      long seen = grants.get();
      node.call("CLIENT", "KILL", "TYPE", "normal");
      node.call("CLIENT", "KILL", "TYPE", "pubsub");
      await().until(() -> ((List<?>) node.call("PUBSUB", "CHANNELS")).size() == clients.size());
      await().until(() -> grants.get() > seen + 20);
    }
    stop.set(true);
    load.result();

    // A queue entry that nobody removed would stand in the way for up to 3 s.
    assertThat(Duration.ofNanos(longestGap.get())).isLessThan(Observe.AT_ONCE);
  }

  /** Each node has two hosts beside it, and is 150 ms from the other eight. */
  private void raceFromDistantHosts(int names) throws Exception {
    List<Redlock> hosts =
        Task.atOnce(
            10,
            host -> {
              Links links = deployment.nodes().newLinks();
              int[] far = IntStream.range(0, 5).filter(node -> node != host % 5).toArray();
              links.delay(Duration.ofMillis(150), far);
              return deployment.client(builder(links.uris()).nodeTimeout(Duration.ofSeconds(2)));
            });
    for (int from = 0; from < names; from += 50) {
      int offset = from;
      int count = Math.min(50, names - from);
      List<Lease> winners =
          present(
              Task.atOnce(
                  10 * count, i -> hosts.get(i % 10).lock("n" + (offset + i / 10)).tryAcquire()));

      assertThat(winners).hasSize(count).extracting(Lease::names).doesNotHaveDuplicates();
      Task.atOnce(count, i -> winners.get(i).release());
    }
  }

  /** A holds half of the permits, and B tries for two fifths at once. */
  private double bytesForEachPermit(int permits) throws Exception {
    String name = "pool" + permits;
    DistributedLock a = deployment.client(builder(uris(3))).semaphore(name, permits);
    DistributedLock b = deployment.client(builder(uris(3))).semaphore(name, permits);
    List<Lease> leases = new ArrayList<>(acquireAtOnce(a, permits / 2));
    long before = replyBytes();

    leases.addAll(acquireAtOnce(b, permits * 2 / 5));

    double bytes = replyBytes() - before;
    assertThat(leases).extracting(Lease::slot).doesNotHaveDuplicates();
    leases.stream()
        .map(lease -> lease.releaseAsync().toCompletableFuture())
        .toList()
        .forEach(released -> assertThat(released.join()).isTrue());
    return bytes / (permits * 0.4);
  }

  private static List<Lease> acquireAtOnce(DistributedLock lock, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> lock.acquireAsync(Duration.ZERO))
        .toList()
        .stream()
        .map(CompletableFuture::join)
        .toList();
  }

  private double commandsForEachMultiLock(int count) {
    Redlock client = deployment.client(builder(uris(1)));
    long before = commands();

    IntStream.range(0, count)
        .mapToObj(
            i ->
                client
                    .multiLock("shared", "own" + i)
                    .acquireAsync(LONG_WAIT)
                    .thenCompose(Lease::releaseAsync))
        .toList()
        .forEach(released -> assertThat(released.join()).isTrue());

    return (commands() - before) / (double) count;
  }

  private static List<Lease> present(List<Optional<Lease>> results) {
    return results.stream().flatMap(Optional::stream).toList();
  }

  private long commands() {
    return Long.parseLong(first.info("total_commands_processed"));
  }

  /** These grow with the number of retries, and with how much each refusal lists. */
  private long replyBytes() {
    return Long.parseLong(first.info("total_net_output_bytes"));
  }

  private long calls(String command) {
    String stats = first.info("cmdstat_" + command);
    return stats.isEmpty() ? 0 : Long.parseLong(stats.replaceAll("calls=(\\d+).*", "$1"));
  }

  private static Redlock client() {
    return deployment.client(builder(deployment.nodes().uris()));
  }

  private static List<String> uris(int count) {
    return deployment.nodes().uris().subList(0, count);
  }

  private static RedlockBuilder builder(List<String> uris) {
    return Redlock.builder().nodes(uris);
  }
}
