package dev.redlock.internal.client;

import dev.redlock.LossReason;
import dev.redlock.internal.Text;
import dev.redlock.internal.protocol.LockSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The entries of one thread that outlast a call: those of {@code lock()}, and of transactions. */
final class ThreadLocks {

  /** Set only while its thread has such an entry. */
  private static final ThreadLocal<@Nullable ThreadLocks> OWN = new ThreadLocal<>();

  private static final int FIRST_SWEEP = 64;

  private record Name(Engine engine, String name) {}

  /** What one thread has of one lease. */
  static final class Held {
    final SharedLease shared;
    final Thread thread = Thread.currentThread();

    /** The {@code lock()} calls that have had no {@code unlock()} yet, outermost first. */
    final List<Entry> locks = new ArrayList<>(2);

    @Nullable EndedThreads watchedBy;
    private int keepers;
    private int refusals;

    private Held(SharedLease shared) {
      this.shared = shared;
    }

    private Entry innermost() {
      return locks.isEmpty() ? shared.root : locks.getLast();
    }

    private long missingUnlocks() {
      return locks.stream().mapToLong(entry -> 1 + entry.repeats).sum();
    }

    private int lastIndexOf(LockSpec spec) {
      int index = locks.size() - 1;
      while (index >= 0 && !isSameLock(locks.get(index).spec, spec)) {
        index--;
      }
      return index;
    }

    /**
     * Whether the thread seems to be done with an ended lease that it never unlocked. A new lease
     * must not reach a thread that knows of no loss, which would write old data with a new token.
     */
    private boolean isGivenUp() {
      DefaultLease lease = shared.lease;
      return keepers == 0
          && shared.hasEnded()
          && (lease.ownerSawEnd() || refusals >= missingUnlocks() || termIsOver(lease))
          && Scope.carried().entries().stream()
              .noneMatch(entry -> entry.shared.equals(shared) && !locks.contains(entry));
    }

    /** To let a fixed term run out, or to detach its lease, is a proper way to end it. */
    private static boolean termIsOver(DefaultLease lease) {
      return lease.hasFixedTerm()
          && lease.lossReason().orElse(LossReason.HOLD_LIMIT) == LossReason.HOLD_LIMIT;
    }
  }

  private final Map<Name, Held> byName = new HashMap<>();
  private int nextSweep = FIRST_SWEEP;

  private ThreadLocks() {}

  /** A fair lock is the same mutex. */
  static boolean isSameLock(LockSpec one, LockSpec other) {
    return one.mode() == other.mode()
        && one.capacity() == other.capacity()
        && one.names().equals(other.names());
  }

  static @Nullable Entry innermost(Engine engine, LockSpec spec) {
    Held held = find(engine, spec);
    return held == null ? null : held.innermost();
  }

  static List<Entry> innermostEntries() {
    ThreadLocks own = OWN.get();
    return own == null
        ? List.of()
        : own.byName.values().stream().distinct().map(Held::innermost).toList();
  }

  /** Records a {@code lock()}. */
  static void add(Entry entry, EndedThreads watcher) {
    Held held = heldOf(entry.shared);
    entry.shared.lease.ownedBy(held.thread);
    watcher.watch(held);
    // A count, so that deep recursion takes no memory.
    if (!held.locks.isEmpty() && entry.merelyRepeats(held.innermost())) {
      held.innermost().repeats++;
      entry.leaveQuietly();
    } else {
      held.locks.add(entry);
    }
  }

  static boolean contains(Engine engine, LockSpec spec) {
    Held held = find(engine, spec);
    return held != null && held.lastIndexOf(spec) >= 0;
  }

  /** Undoes the last {@code lock()} of {@code spec}. Throws if the lease was lost. */
  static void unlock(Engine engine, LockSpec spec) {
    Held held = find(engine, spec);
    int index = held == null ? -1 : held.lastIndexOf(spec);
    if (held == null || index < 0) {
      throw new IllegalMonitorStateException("This thread does not hold the " + Text.of(spec));
    }
    Entry entry = held.locks.get(index);
    if (entry.repeats > 0) {
      entry.repeats--;
      held.shared.lease.throwIfLost();
    } else {
      close(held, held.locks.remove(index));
    }
  }

  /** See {@link Scope#keepOnThread}. */
  static Runnable keep(SharedLease shared) {
    Held held = heldOf(shared);
    Entry keeper = Objects.requireNonNull(shared.root.enter(shared.spec, null, false));
    held.keepers++;
    return () -> {
      held.keepers--;
      close(held, keeper);
    };
  }

  /**
   * For a call that meets an ended lease. A program may skip {@code unlock()} after a loss, and its
   * pooled thread must not be refused for ever. So the lease is forgotten once the thread has seen
   * it invalid, or has been refused once for each missing {@code unlock()}.
   *
   * @return true if the lease is forgotten, and false if the call must be refused
   */
  static boolean forgetOrCountRefusal(SharedLease ended) {
    Held held = find(ended.engine, ended.spec);
    if (held == null || !held.shared.equals(ended)) {
      return false;
    }
    if (held.isGivenUp()) {
      forget(held);
      return true;
    }
    held.refusals++;
    return false;
  }

  private static void close(Held held, Entry entry) {
    try {
      removeIfUnused(held);
    } finally {
      entry.close();
    }
  }

  private static void forget(Held held) {
    held.locks.forEach(Entry::leaveQuietly);
    held.locks.clear();
    removeIfUnused(held);
  }

  private static @Nullable Held find(Engine engine, LockSpec spec) {
    ThreadLocks own = OWN.get();
    if (own != null) {
      for (String name : spec.names()) {
        Held held = own.byName.get(new Name(engine, name));
        if (held != null && held.shared.root.isOpen()) {
          return held;
        }
      }
    }
    return null;
  }

  private static Held heldOf(SharedLease shared) {
    Held held = find(shared.engine, shared.spec);
    if (held != null) {
      return held;
    }
    sweep();
    ThreadLocks own = OWN.get();
    if (own == null) {
      own = new ThreadLocks();
      OWN.set(own);
    }
    held = new Held(shared);
    for (String name : shared.spec.names()) {
      own.byName.put(new Name(shared.engine, name), held);
    }
    return held;
  }

  /** A thread that lets the terms of many names run out must not collect them for ever. */
  private static void sweep() {
    ThreadLocks own = OWN.get();
    if (own != null && own.byName.size() >= own.nextSweep) {
      own.byName.values().stream()
          .distinct()
          .filter(Held::isGivenUp)
          .toList()
          .forEach(ThreadLocks::forget);
      own.nextSweep = Math.max(FIRST_SWEEP, 2 * own.byName.size());
    }
  }

  private static void removeIfUnused(Held held) {
    ThreadLocks own = OWN.get();
    if (own == null || !held.locks.isEmpty() || held.keepers > 0) {
      return;
    }
    if (held.watchedBy != null) {
      held.watchedBy.unwatch(held);
    }
    for (String name : held.shared.spec.names()) {
      own.byName.remove(new Name(held.shared.engine, name), held);
    }
    if (own.byName.isEmpty()) {
      OWN.remove();
    }
  }
}
