package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.kinds.Observe.awaitQueued;
import static dev.redlock.kinds.Observe.passThrough;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.redlock.Deployment;
import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who gets the lock next. Tokens rise with each grant, so they show the order. */
class FairnessTest {

  @RegisterExtension static final Deployment deployment = new Deployment(3);

  private record Contest(Kind waiter, Kind crowd) {}

  private Redlock a;
  private Redlock b;
  private Redlock c;

  @BeforeEach
  void connect() {
    a = deployment.client();
    b = deployment.client();
    c = deployment.client();
  }

  @Test
  void aFairLockGrantsInArrivalOrderAcrossProcessesWhoseClocksDiffer() throws Exception {
    try (Worker ahead = Worker.withClockShiftedBy(Duration.ofMinutes(1));
        Worker behind = Worker.withClockShiftedBy(Duration.ofMinutes(-1))) {
      for (Worker worker : List.of(ahead, behind)) {
        Task.result(worker.connect("client", deployment.nodes().uris()));
      }
      assertThat(ahead.clock() - System.currentTimeMillis()).isCloseTo(60_000, within(5000L));
      assertThat(behind.clock() - System.currentTimeMillis()).isCloseTo(-60_000, within(5000L));
      Lease holder = a.fairLock("turn").acquire(PATIENCE);

      List<CompletableFuture<Long>> arrivals = new ArrayList<>();
      for (char who : "+-0+--0++0-+".toCharArray()) {
        Style style = arrivals.size() % 2 == 0 ? Style.BLOCKING : Style.ASYNC;
        Worker worker = who == '+' ? ahead : behind;
        arrivals.add(
            arrive(() ->
                who == '0'
                    ? pass(a.fairLock("turn"))
                    : worker.pass("client", Kind.FAIR, style, "turn")));
      }
      holder.close();

      assertThat(tokens(arrivals)).isSorted().doesNotHaveDuplicates();
    }
  }

  @Test
  @Tag("contract")
  void fairWaitersKeepTheirOrderWhenSomeGiveUp() throws Exception {
    Lease holder = a.fairLock("turn").acquire(PATIENCE);
    List<CompletableFuture<Lease>> leaving = new ArrayList<>();
    List<CompletableFuture<Long>> staying = new ArrayList<>();
    for (Redlock client : List.of(b, c, a, b, b, c)) {
      leaving.add(arrive(() -> client.fairLock("turn").acquireAsync(PATIENCE)));
      staying.add(arrive(() -> pass(client.fairLock("turn"))));
    }

    leaving.forEach(waiter -> waiter.cancel(false));
    holder.close();

    assertThat(tokens(staying)).isSorted();
  }

  @Test
  void waitersKeepTheirOrderForLongerThanAnEntryLives() throws Exception {
    Lease holder = a.lock("turn").acquire(PATIENCE);
    List<CompletableFuture<Long>> arrivals = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      arrivals.add(arrive(() -> pass(kind.of(kind == Kind.WRITE ? b : c, "turn"))));
    }

    Observe.throughout(
        Duration.ofSeconds(4), () -> assertThat(arrivals).noneMatch(CompletableFuture::isDone));
    holder.close();

    assertThat(tokens(arrivals)).isSorted();
  }

  @ParameterizedTest
  @CsvSource({"MUTEX, 32", "READ, 32", "PERMIT, 32", "MULTI, 32", "FAIR, 0"})
  @Tag("contract")
  void handOffsPassAWaiterABoundedNumberOfTimes(Kind kind, int bound) throws Exception {
    Lease holder = c.lock("turn").acquire(PATIENCE);
    List<CompletableFuture<Long>> crowd = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      crowd.add(pass(a.lock("turn")));
    }
    awaitQueued(c, "turn", 1);
    CompletableFuture<Long> waiter = pass(kind.of(b, "turn"));
    awaitQueued(c, "turn", 2);

    holder.close();

    long token = Task.result(waiter);
    // The crowd's first was ahead of the waiter anyway.
    assertThat(tokens(crowd)).filteredOn(other -> other < token).hasSizeBetween(1, 1 + bound);
  }

  @Test
  void aCallThatDoesNotWaitDoesNotPassAWaiter() throws Exception {
    Lease reader = Kind.READ.of(a, "turn").acquire(PATIENCE);
    CompletableFuture<Long> writer = pass(b.lock("turn"));
    awaitQueued(c, "turn", 1);

    assertThat(Kind.READ.of(a, "turn").tryAcquire()).isEmpty();

    reader.close();
    assertThat(Task.result(writer)).isGreaterThan(reader.token());
  }

  @TestFactory
  Stream<DynamicTest> noWaiterStarvesBehindOtherClients() {
    return contests(c);
  }

  @TestFactory
  Stream<DynamicTest> noWaiterStarvesBehindItsOwnClient() {
    return contests(a);
  }

  private Stream<DynamicTest> contests(Redlock waiting) {
    List<Kind> kinds = List.of(Kind.MUTEX, Kind.FAIR, Kind.READ, Kind.PERMIT, Kind.MULTI);
    List<Contest> contests =
        kinds.stream()
            .flatMap(waiter -> kinds.stream().map(crowd -> new Contest(waiter, crowd)))
            .filter(contest -> contest.waiter() != Kind.READ || contest.crowd() != Kind.READ)
            .toList();
    return Task.sideBySide(
        contests,
        contest -> {
          String name = contest.toString();
          AtomicBoolean over = new AtomicBoolean();
          AtomicInteger turns = new AtomicInteger();
          List<DistributedLock> locks =
              switch (contest.crowd()) {
                case PERMIT -> List.of(a.semaphore(name, 2), b.semaphore(name, 2));
                default -> List.of(contest.crowd().of(a, name), contest.crowd().of(b, name));
              };
          Task<List<Object>> crowd =
              Task.start(() -> Task.atOnce(4, i -> contend(locks.get(i % 2), turns, over)));
          DistributedLock lock =
              contest.waiter() == Kind.PERMIT
                  ? waiting.semaphore(name, 2)
                  : contest.waiter().of(waiting, name);
          try {
            for (int i = 0; i < 3; i++) {
              int seen = turns.get();
              await().until(() -> turns.get() > seen + 4);
              passThrough(lock, PATIENCE);
            }
          } finally {
            over.set(true);
          }
          crowd.result();
        });
  }

  private static Object contend(DistributedLock lock, AtomicInteger turns, AtomicBoolean over)
      throws InterruptedException {
    while (!over.get()) {
      lock.withLock(
          PATIENCE,
          lease -> {
            Thread.sleep(1 + turns.incrementAndGet() % 7 * 2L);
          });
    }
    return over;
  }

  /** Starts a waiter, and returns once every node has its ticket. */
  private static <T> T arrive(Supplier<T> waiter) {
    long before = highestTicket(deployment.node(0));
    T started = waiter.get();
    for (RedisNode node : deployment.nodes()) {
      await().until(() -> highestTicket(node) > before);
    }
    return started;
  }

  private static long highestTicket(RedisNode node) {
    List<?> last =
        (List<?>) node.call("ZRANGE", Observe.helperKey("turn", "queue"), -1, -1, "WITHSCORES");
    return last.isEmpty() ? 0 : Long.parseLong(last.get(1).toString());
  }

  private static CompletableFuture<Long> pass(DistributedLock lock) {
    return lock.acquireAsync(PATIENCE.multipliedBy(2))
        .thenCompose(lease -> lease.releaseAsync().thenApply(valid -> lease.token()));
  }

  private static List<Long> tokens(List<CompletableFuture<Long>> waiters) {
    return waiters.stream().map(CompletableFuture::join).toList();
  }
}
