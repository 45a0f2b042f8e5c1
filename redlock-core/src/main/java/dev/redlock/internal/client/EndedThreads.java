package dev.redlock.internal.client;

import dev.redlock.internal.Text;
import dev.redlock.internal.runtime.Log;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Finds threads that ended without {@code unlock()}, whose leases would be renewed for ever. Such a
 * lease is left to expire and is not released, because work that the thread began may still arrive.
 */
final class EndedThreads {
  private final Set<ThreadLocks.Held> watched = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean planned = new AtomicBoolean();
  private final Executor later;

  EndedThreads(Duration leaseTime) {
    later =
        CompletableFuture.delayedExecutor(
            leaseTime.toNanos() / 3, TimeUnit.NANOSECONDS, Runnable::run);
  }

  void watch(ThreadLocks.Held held) {
    // A fixed term ends by itself.
    if (held.watchedBy == null && !held.shared.lease.hasFixedTerm()) {
      held.watchedBy = this;
      watched.add(held);
      plan();
    }
  }

  void unwatch(ThreadLocks.Held held) {
    watched.remove(held);
  }

  private void plan() {
    if (!planned.get() && planned.compareAndSet(false, true)) {
      boolean done = false;
      try {
        later.execute(this::check);
        done = true;
      } finally {
        if (!done) {
          planned.set(false);
        }
      }
    }
  }

  private void check() {
    try {
      watched.removeIf(held -> held.shared.hasEnded() || giveUpIfThreadEnded(held));
    } finally {
      planned.set(false);
      if (!watched.isEmpty()) {
        plan();
      }
    }
  }

  private static boolean giveUpIfThreadEnded(ThreadLocks.Held held) {
    if (held.thread.isAlive() || held.locks.isEmpty()) {
      return false;
    }
    for (Entry entry : held.locks) {
      if (entry.leave()) {
        held.shared.lease.giveUp();
      }
    }
    Log.LOG.warn(
        "The thread \"{}\" ended without unlock(), so {} is left to expire. Unlock in a finally"
            + " block, or use withLock.",
        Text.printable(held.thread.getName()),
        held.shared.lease);
    return true;
  }
}
