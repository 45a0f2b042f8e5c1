package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.redlock.Deployment;
import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LockListener;
import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Every kind of lock, in each style, on each layout. */
final class Matrix implements AutoCloseable {

  /** More would take a busy machine's processor from the threads that renew. */
  private static final int CELLS_AT_ONCE = 12;

  /** {@code a} and {@code b} are separate clients, which the cells of a layout share. */
  record Cell(Layout layout, Kind kind, Style style, Redlock a, Redlock b) {
    String name() {
      return layout.name() + "." + kind + "." + style;
    }

    DistributedLock lock() {
      return kind.of(a, name());
    }

    DistributedLock rival() {
      return kind.rival(b, name());
    }

    Lease acquire(DistributedLock lock) throws Exception {
      return style.acquire(lock, PATIENCE);
    }

    void release(Lease lease) throws Exception {
      assertThat(style.release(lease)).as("valid until its release").isTrue();
    }

    @Override
    public String toString() {
      return name();
    }
  }

  private final List<Layout> layouts;
  private final Supplier<Map<String, String>> expiriesOnceEmpty;
  private final List<Redlock> opened = new CopyOnWriteArrayList<>();
  private final List<Cell> cells = new ArrayList<>();

  /** Nodes that missed the node timeout, and so may have missed a waiter's leaving. */
  private final Set<String> stalled = ConcurrentHashMap.newKeySet();

  private final LockListener watch =
      new LockListener() {
        @Override
        public void onNodeChanged(NodeStatus node) {
          if (node.state() == NodeStatus.State.UNREACHABLE) {
            stalled.add(node.node());
          }
        }
      };

  Matrix(List<Layout> layouts, Supplier<Map<String, String>> expiriesOnceEmpty) {
    this.layouts = layouts;
    this.expiriesOnceEmpty = expiriesOnceEmpty;
  }

  void connect() throws Exception {
    Map<Layout, Redlock> as = clients(Layout::uris);
    Map<Layout, Redlock> bs = clients(Layout::uris);
    for (Layout layout : layouts) {
      for (Kind kind : Kind.values()) {
        for (Style style : Style.values()) {
          cells.add(new Cell(layout, kind, style, as.get(layout), bs.get(layout)));
        }
      }
    }
  }

  List<Layout> layouts() {
    return layouts;
  }

  List<Cell> cells() {
    return cells;
  }

  List<Cell> cells(Style style) {
    return cells.stream().filter(cell -> cell.style() == style).toList();
  }

  /** A client for each layout. */
  Map<Layout, Redlock> clients(Function<Layout, List<String>> uris) throws Exception {
    Map<Layout, Redlock> clients = new ConcurrentHashMap<>();
    Task.atOnce(
        layouts.size(),
        index -> {
          Layout layout = layouts.get(index);
          Redlock client = Deployment.builder(uris.apply(layout)).listener(watch).build();
          opened.add(client);
          await()
              .untilAsserted(() ->
                  assertThat(client.nodes())
                      .filteredOn(node -> node.state() == NodeStatus.State.VOTING)
                      .hasSize(layout.voters()));
          return clients.put(layout, client);
        });
    return clients;
  }

  /** Runs the cells, and then checks that their clients removed every key before it expired. */
  Stream<DynamicTest> leavingNothing(List<Cell> chosen, Task.Scenario<Cell> scenario) {
    Map<String, String> before = expiriesOnceEmpty.get();
    stalled.clear();
    Semaphore running = new Semaphore(CELLS_AT_ONCE);
    return Stream.concat(
        Task.sideBySide(
            chosen,
            cell -> {
              running.acquire();
              try {
                scenario.run(cell);
              } finally {
                running.release();
              }
            }),
        Stream.of(
            dynamicTest(
                "nothing is left behind",
                () -> {
                  Map<String, String> after = expiriesOnceEmpty.get();
                  after.keySet().removeAll(stalled);
                  before.keySet().retainAll(after.keySet());
                  assertThat(after).as("keys that expired, by node").isEqualTo(before);
                })));
  }

  @Override
  public void close() {
    opened.forEach(Redlock::close);
  }
}
