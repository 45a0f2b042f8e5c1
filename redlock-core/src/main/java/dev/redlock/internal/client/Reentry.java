package dev.redlock.internal.client;

import dev.redlock.LockMode;
import dev.redlock.internal.Text;
import dev.redlock.internal.protocol.LockSpec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides whether a call to one client re-enters a lease of its {@link Scope}. It does no I/O. */
final class Reentry {
  final Engine engine;
  final EndedThreads endedThreads;

  Reentry(Engine engine) {
    this.engine = engine;
    this.endedThreads = new EndedThreads(engine.settings.leaseTime());
  }

  /**
   * Enters again if a lease of the scope covers {@code spec}. The entry may have to wait for its
   * turn. Returns null if the lock must be acquired.
   */
  @Nullable Entry reenter(LockSpec spec, @Nullable Thread owner) {
    for (Scope.Found found = find(spec); found != null; found = find(spec)) {
      Entry outer = found.entry();
      try {
        if (!outer.covers(spec)) {
          throw waitsForItself(spec, outer);
        }
        outer.shared.requireValid();
      } catch (RuntimeException refusal) {
        // Another thread may have ended the outer call just now. Then nothing stands in the way.
        if (outer.isOpen()) {
          throw refusal;
        }
      }
      Entry entry = outer.enter(spec, owner, found.turns());
      if (entry != null) {
        return entry;
      }
    }
    return null;
  }

  /** The first entry of a new lease. */
  Entry enter(LockSpec spec, DefaultLease lease, @Nullable Thread owner) {
    try {
      return Objects.requireNonNull(
          new SharedLease(engine, lease, spec).root.enter(spec, owner, true));
    } catch (OutOfMemoryError e) {
      lease.release();
      throw e;
    }
  }

  /** The lease that a call for {@code spec} would re-enter, if there is one. */
  @Nullable DefaultLease covering(LockSpec spec) {
    Scope.Found found = Scope.find(engine, spec);
    return found != null && found.entry().covers(spec) ? found.entry().shared.lease : null;
  }

  /** Whether the current thread has entered this very lock with a blocking call, and not left. */
  boolean isHeldByThread(LockSpec spec) {
    return ThreadLocks.contains(engine, spec)
        || Scope.carried().entries().stream()
            .anyMatch(entry ->
                entry.isOfThisThread()
                    && entry.shared.engine.equals(engine)
                    && ThreadLocks.isSameLock(entry.spec, spec));
  }

  /** Refuses a blocking call that is not reentrant, if a lease of its scope is in its way. */
  void refuseSelfWait(LockSpec spec) {
    Scope.Found found = find(spec);
    if (found == null) {
      return;
    }
    boolean anotherPermit =
        spec.equals(found.entry().shared.spec)
            && spec.mode() == LockMode.PERMIT
            && spec.capacity() > 1;
    if (!anotherPermit) {
      throw waitsForItself(spec, found.entry());
    }
  }

  private Scope.@Nullable Found find(LockSpec spec) {
    Scope.Found found = Scope.find(engine, spec);
    while (found != null
        && found.entry().shared.hasEnded()
        && ThreadLocks.forgetOrCountRefusal(found.entry().shared)) {
      found = Scope.find(engine, spec);
    }
    return found;
  }

  private static IllegalStateException waitsForItself(LockSpec spec, Entry outer) {
    LockSpec held = outer.shared.spec;
    boolean upgrade =
        spec.mode() == LockMode.EXCLUSIVE && held.mode() != LockMode.PERMIT && !outer.writes();
    return new IllegalStateException(
        upgrade
            ? "An upgrade to the "
                + Text.of(spec)
                + " would wait for this thread's own read lock. Release the read lock first."
            : "This thread holds the "
                + Text.of(held)
                + ", so acquiring the "
                + Text.of(spec)
                + " would wait for itself. Only withLock, withLockAsync and asJavaLock re-enter,"
                + " and only if one lease of the thread covers all that they ask for.");
  }
}
