package dev.redlock.kinds;

import static dev.redlock.Deployment.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LockStatus;
import dev.redlock.Redlock;
import java.time.Duration;
import java.util.List;

/** What the tests of all kinds of lock look for. */
final class Observe {

  /** Shorter than a forgotten queue entry would stand in the way. */
  static final Duration AT_ONCE = Duration.ofMillis(1500);

  private Observe() {}

  /** Waits until each node that answers shows this many entries in a name's queue. */
  static void awaitQueued(Redlock client, String name, int entries) {
    // Not untilAsserted: many cells that each make an error at every poll starve their clients.
    await()
        .pollInterval(Duration.ofMillis(40))
        .until(
            () ->
                client.inspect(name).nodes().stream()
                    .filter(LockStatus.NodeView::answered)
                    .map(LockStatus.NodeView::waiters)
                    .distinct()
                    .toList(),
            List.of(entries)::equals);
  }

  /** Checks again and again for a time, and fails at the first failure. */
  static void throughout(Duration time, Runnable check) throws InterruptedException {
    long began = System.nanoTime();
    while (since(began).compareTo(time) < 0) {
      check.run();
      Thread.sleep(150);
    }
    check.run();
  }

  static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }

  /** Acquires, releases, and returns the token. */
  static long passThrough(DistributedLock lock, Duration wait) throws InterruptedException {
    try (Lease lease = lock.acquire(wait)) {
      return lease.token();
    }
  }

  /** The field of the state hash that records the hold of an ASCII name. */
  static byte[] recordField(String name) {
    return ((char) 0xFF + "lock:" + name).getBytes(ISO_8859_1);
  }

  /** A helper key of an ASCII name, or with the empty name one of the node's own. */
  static byte[] helperKey(String name, String role) {
    return ("lock:" + name + (char) 0xFF + role).getBytes(ISO_8859_1);
  }
}
