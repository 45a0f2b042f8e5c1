package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.kinds.Observe.awaitQueued;
import static dev.redlock.kinds.Observe.throughout;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LossReason;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.kinds.Matrix.Cell;
import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The {@link Contract} on real servers, where a holder can also be cut off or killed. */
public abstract class ServerContract extends Contract {

  /**
   * Where a node keeps its keys.
   *
   * @param node its name in {@link Redlock#nodes}
   */
  public record Store(String node, RedisNode server, String prefix) {
    /** A node that is a whole server. */
    public static Store of(RedisNode server) {
      return new Store(server.address(), server, "lock:");
    }
  }

  /** Other URIs for each layout's nodes, and the action that cuts their clients off. */
  public record Outage(Function<Layout, List<String>> uris, Runnable begin) {}

  /** Returns those nodes of a layout that vote. */
  protected abstract List<Store> stores(Layout layout);

  protected abstract Outage prepareOutage();

  @TestFactory
  Stream<DynamicTest> aHolderThatIsCutOffLosesItsLeaseBeforeARivalGetsIn() throws Exception {
    Outage outage = prepareOutage();
    Map<Layout, Redlock> victims = matrix.clients(outage.uris());
    CyclicBarrier cut = new CyclicBarrier(matrix.cells().size(), outage.begin());
    return Task.sideBySide(
        matrix.cells(),
        cell -> {
          DistributedLock lock = cell.kind().of(victims.get(cell.layout()), cell.name());
          Lease lost = cell.acquire(lock);
          cut.await(PATIENCE.toSeconds(), SECONDS);

          Lease next = cell.acquire(cell.rival());

          assertThat(lost.isValid()).isFalse();
          assertThat(next.token()).isGreaterThan(lost.token());
          // A busy machine may really pause this process.
          assertThat(Task.result(lost.whenLost()))
              .isIn(LossReason.QUORUM_UNAVAILABLE, LossReason.PROCESS_PAUSED);
          assertThat(cell.style().release(lost)).isFalse();
          assertThatThrownBy(lost::close).isInstanceOf(LeaseLostException.class);
          assertThatThrownBy(() -> cell.style().acquire(lock, Duration.ofMillis(50)))
              .isInstanceOf(QuorumUnavailableException.class);
          cell.release(next);
        });
  }

  @TestFactory
  Stream<DynamicTest> aWaiterGetsInSoonAfterTheLeaseOfAKilledHolderEnds() throws Exception {
    Worker worker = Worker.start();
    for (Layout layout : matrix.layouts()) {
      Task.result(worker.connect(layout.name(), layout.uris()));
    }
    CyclicBarrier kill = new CyclicBarrier(matrix.cells().size(), worker.process()::kill);
    List<Duration> delays = new CopyOnWriteArrayList<>();
    Stream<DynamicTest> cells =
        Task.sideBySide(
            matrix.cells(),
            cell -> {
              long token =
                  Task.result(
                      worker.hold(cell.layout().name(), cell.kind(), cell.style(), cell.name()));
              CompletableFuture<Lease> waiter = cell.style().begin(cell.rival(), PATIENCE);
              CompletableFuture<Long> grantedAt = waiter.thenApply(lease -> System.nanoTime());
              awaitQueued(cell.a(), cell.name(), 1);
              throughout(Duration.ofMillis(150), () -> assertThat(waiter).isNotDone());
              kill.await(PATIENCE.toSeconds(), SECONDS);

              long end = whenAQuorumIsFree(cell);

              Duration delay = Duration.ofNanos(Task.result(grantedAt) - end);
              assertThat(delay).isGreaterThan(Duration.ofMillis(-5));
              assertThat(waiter.join().token()).isGreaterThan(token);
              delays.add(delay);
              cell.release(waiter.join());
            });
    // The median, as a busy machine delays some. A waiter that only polled would miss it.
    DynamicTest soon =
        dynamicTest(
            "within 250 ms",
            () -> {
              List<Duration> sorted = delays.stream().sorted().toList();
              System.out.println("From the lease's end to the grant: " + sorted);
              assertThat(sorted.get(sorted.size() / 2)).isLessThan(Duration.ofMillis(250));
            });
    return Stream.concat(cells, Stream.of(soon)).onClose(worker::close);
  }

  /** Only the state hash may stay. */
  @Override
  protected Map<String, String> expiriesOnceEmpty() {
    List<Store> all =
        matrix.layouts().stream().flatMap(layout -> stores(layout).stream()).distinct().toList();
    await().until(() -> all.stream().allMatch(store -> store.server().callForLong("DBSIZE") == 1));
    Map<String, String> expired = new HashMap<>();
    all.forEach(store -> expired.put(store.node(), store.server().info("expired_keys")));
    return expired;
  }

  /** Returns how long a node keeps a name taken if nobody renews it. */
  protected long millisLeft(Store store, String name) {
    return store.server().callForLong("PTTL", store.prefix() + name);
  }

  /** By {@link System#nanoTime}, and never too late. */
  private long whenAQuorumIsFree(Cell cell) {
    return stores(cell.layout()).stream()
        .mapToLong(store -> System.nanoTime() + 1_000_000 * millisLeft(store, cell.name()))
        .sorted()
        .toArray()[cell.a().nodes().size() / 2];
  }
}
