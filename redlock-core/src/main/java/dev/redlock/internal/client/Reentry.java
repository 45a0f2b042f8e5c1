package dev.redlock.internal.client;

import dev.redlock.LockMode;
import dev.redlock.internal.Text;
import dev.redlock.internal.protocol.LockSpec;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What each thread holds through one client's thread-owned forms. Re-entry never leaves here. */
final class Reentry {

  /** A lease that one thread owns, and how often it has entered under each claim. */
  static final class Owned {
    final DefaultLease lease;
    private final LockSpec spec;
    private final Map<LockSpec, Long> entries = new HashMap<>(2);
    private @Nullable LossInterrupt interrupt;

    private Owned(DefaultLease lease, LockSpec spec) {
      this.lease = lease;
      this.spec = spec;
    }

    /** The thread begins a body. The caller leaves the result when the body ends. */
    LossInterrupt interruptOnLoss() {
      if (interrupt == null) {
        interrupt = LossInterrupt.on(lease);
      } else {
        interrupt.enter();
      }
      return interrupt;
    }

    /** Once only reads are left of a write lease, a write would be an upgrade. */
    private boolean writes() {
      return entries.keySet().stream().anyMatch(entry -> entry.mode() == LockMode.EXCLUSIVE);
    }
  }

  @SuppressWarnings("ThreadLocalUsage") // One for each client, and empty while nothing is held.
  private final ThreadLocal<@Nullable Map<String, Owned>> byName = new ThreadLocal<>();

  /** Enters again where the thread's lease covers {@code claim}. Null where it must be acquired. */
  @Nullable Owned reenter(LockSpec spec) {
    Owned owned = anyOf(spec);
    if (owned == null) {
      return null;
    }
    if (!covers(owned, spec)) {
      throw waitsForItself(spec, owned);
    }
    owned.lease.throwIfLost();
    if (!owned.lease.isValid()) {
      throw new IllegalStateException(owned.lease + " was released while this thread was inside");
    }
    owned.entries.merge(key(spec), 1L, Long::sum);
    return owned;
  }

  Owned enter(LockSpec spec, DefaultLease lease) {
    Map<String, Owned> held = byName.get();
    if (held == null) {
      held = new HashMap<>();
      byName.set(held);
    }
    Owned owned = new Owned(lease, spec);
    owned.entries.put(key(spec), 1L);
    for (String name : spec.names()) {
      held.put(name, owned);
    }
    return owned;
  }

  /** Leaves once, and releases where that was the last entry. Throws where the lease was lost. */
  void leave(LockSpec spec) {
    Owned owned = entered(spec);
    Map<String, Owned> held = byName.get();
    if (owned == null || held == null) {
      throw new IllegalMonitorStateException("This thread does not hold the " + Text.of(spec));
    }
    owned.entries.computeIfPresent(key(spec), (key, count) -> count == 1 ? null : count - 1);
    if (!owned.entries.isEmpty()) {
      owned.lease.throwIfLost();
      return;
    }
    owned.spec.names().forEach(held::remove);
    if (held.isEmpty()) {
      byName.remove();
    }
    owned.lease.close();
  }

  /** What the thread entered under {@code claim}, if it did. */
  private @Nullable Owned entered(LockSpec spec) {
    Owned owned = anyOf(spec);
    return owned != null && owned.entries.containsKey(key(spec)) ? owned : null;
  }

  /** What the thread would re-enter under {@code claim}, if anything. */
  @Nullable Owned covering(LockSpec spec) {
    Owned owned = anyOf(spec);
    return owned != null && covers(owned, spec) ? owned : null;
  }

  /** Refuses a blocking call that is not reentrant, where the thread's own lease is in its way. */
  void refuseSelfWait(LockSpec spec) {
    Owned owned = anyOf(spec);
    if (owned != null
        && !(spec.equals(owned.spec) && spec.mode() == LockMode.PERMIT && spec.capacity() > 1)) {
      throw waitsForItself(spec, owned);
    }
  }

  private @Nullable Owned anyOf(LockSpec spec) {
    Map<String, Owned> held = byName.get();
    if (held == null) {
      return null;
    }
    for (String name : spec.names()) {
      Owned owned = held.get(name);
      if (owned != null) {
        return owned;
      }
    }
    return null;
  }

  private static boolean covers(Owned owned, LockSpec spec) {
    return switch (spec.mode()) {
      case EXCLUSIVE -> owned.writes() && owned.spec.names().containsAll(spec.names());
      case READ -> owned.spec.mode() != LockMode.PERMIT;
      case PERMIT -> owned.spec.equals(spec);
    };
  }

  /** A fair lock is the same mutex. */
  private static LockSpec key(LockSpec spec) {
    return spec.fair() ? LockSpec.exclusive(spec.names()) : spec;
  }

  private static IllegalStateException waitsForItself(LockSpec spec, Owned owned) {
    boolean upgrade =
        spec.mode() == LockMode.EXCLUSIVE
            && owned.spec.mode() != LockMode.PERMIT
            && !owned.writes();
    return new IllegalStateException(
        upgrade
            ? "This thread holds a read lock, and an upgrade to the "
                + Text.of(spec)
                + " would wait for itself. Release the read lock first."
            : "This thread holds the "
                + Text.of(owned.spec)
                + ", so acquiring the "
                + Text.of(spec)
                + " would wait for itself. Only withLock and asJavaLock re-enter, and only what"
                + " one lease of the thread covers.");
  }
}
