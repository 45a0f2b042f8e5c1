package dev.redlock.cli.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * The guard is a process of its own. It stops the command at a deadline, which {@code redlock}
 * keeps moving. So the command stops in time even if {@code redlock} is killed, stopped or hung.
 */
final class GuardMain extends Thread {
  /** To {@code redlock}: the guard is reading its orders. */
  static final int READY = 'r';

  /** To {@code redlock}, ahead of TERM, so that it knows why the command ended. */
  static final int STOPPING = 's';

  /** From {@code redlock}: there is nothing left to guard. */
  static final String DISMISSED = "dismissed";

  static final String MARKER_VARIABLE = "GUARD_MARKER";

  private static final String HUNG_UP = "hung up";
  private static final long LONGEST_SLEEP = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long URGENT_SLEEP = TimeUnit.MILLISECONDS.toNanos(25);
  private static final long SEARCH_INTERVAL = TimeUnit.SECONDS.toNanos(1);

  /** The others are glances, which cost far less on a host with many processes. */
  private static final int COMPLETE_ONE_IN = 10;

  private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();

  public static void main(String[] args) throws InterruptedException {
    GuardMain guard = new GuardMain();
    guard.setDaemon(true);
    guard.start();
    tell(READY);
    guard.watch(new ProcessTree(Objects.requireNonNull(System.getenv(MARKER_VARIABLE))));
  }

  @Override
  public void run() {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, US_ASCII));
    try {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        lines.add(line);
      }
    } catch (IOException broken) {
      // The same as its end.
    }
    lines.add(HUNG_UP);
  }

  private void watch(ProcessTree tree) throws InterruptedException {
    Orders orders = new Orders(0, 0, System.nanoTime(), 0);
    boolean orphaned = false;
    boolean wasUrgent = false;
    long searches = 0;
    long searchAt = 0; // It is read only after the orders have named a process, which sets it.
    String line = lines.take();
    while (line != null || orders.termAt() - System.nanoTime() > 0) {
      if (DISMISSED.equals(line)) {
        return;
      } else if (HUNG_UP.equals(line)) {
        orphaned = true;
        orders = orders.stopSoon();
      } else if (line != null) {
        Orders next = Orders.parse(line);
        tree.skipOlderThan(next.since());
        if (next.pid() != orders.pid()) {
          ProcessHandle.of(next.pid()).ifPresent(tree::addRoot);
          searchAt = System.nanoTime() + SEARCH_INTERVAL / 4;
        }
        orders = next;
      }
      // Searches find descendants before they are orphaned, and leave little for an emergency.
      long now = System.nanoTime();
      boolean urgent = orders.termAt() - now < orders.grace() / 2;
      if (urgent || (orders.pid() != 0 && now - searchAt > 0)) {
        if (urgent ? !wasUrgent : ++searches % COMPLETE_ONE_IN == 0) {
          tree.requestSearch();
        } else {
          tree.requestGlance();
        }
        // On a host with very many processes, searching must not take a whole processor.
        searchAt = now + Math.max(SEARCH_INTERVAL, Math.min(5 * tree.searchTime(), orders.grace()));
      }
      wasUrgent = urgent;
      long sleep = Math.min(urgent ? URGENT_SLEEP : LONGEST_SLEEP, orders.termAt() - now);
      line = lines.poll(sleep, TimeUnit.NANOSECONDS);
    }
    stop(tree, orders, orphaned);
  }

  private static void stop(ProcessTree tree, Orders orders, boolean orphaned) {
    tell(STOPPING);
    boolean wasRunning = tree.terminateBy(orders.killAt());
    List<ProcessHandle> survivors = tree.kill();
    // Messages come last, because a write to a full pipe or a stopped terminal blocks.
    if (orphaned && !survivors.isEmpty()) {
      System.err.println("redlock: redlock was killed, and its guard cannot stop " + survivors);
    } else if (orphaned && wasRunning) {
      System.err.println("redlock: redlock was killed, so its guard stopped the command");
    }
  }

  private static void tell(int news) {
    System.out.write(news);
    System.out.flush();
  }
}
