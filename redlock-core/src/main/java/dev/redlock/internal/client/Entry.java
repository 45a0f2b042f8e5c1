package dev.redlock.internal.client;

import dev.redlock.LockMode;
import dev.redlock.LockTimeoutException;
import dev.redlock.internal.Text;
import dev.redlock.internal.protocol.LockSpec;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One call's stay inside a lock. A call that re-enters is a child of the call that it is inside.
 *
 * <p>An entry is finished once it has been left and all its children are finished, and the lease is
 * released when the root is finished. So no lock is freed under asynchronous work that outlives the
 * call which started it.
 *
 * <p>Asynchronous children of one entry could run at the same time, although each of them asked for
 * the lock. So they take turns, in the order of their arrival, unless the lease is a read lease.
 */
final class Entry {
  final SharedLease shared;
  final LockSpec spec;
  final int depth;

  /** The thread of a blocking call. Null if the call is asynchronous. */
  final @Nullable Thread owner;

  private final @Nullable Entry parent;

  /** Set if the entry had to queue. It completes with true when the turn has come. */
  @Nullable CompletableFuture<Boolean> turn;

  /** Whether a loss interrupts the owner during this call. Only the owner uses it. */
  boolean interruptsOwner;

  /** How many further {@code lock()} calls this entry stands for. Only the owner uses it. */
  long repeats;

  // Written under the monitor of the shared lease.
  private volatile boolean left;
  private int unfinished;
  private @Nullable Entry childInTurn;
  private @Nullable SequencedSet<Entry> queuedChildren;

  Entry(SharedLease shared, @Nullable Entry parent, LockSpec spec, @Nullable Thread owner) {
    this.shared = shared;
    this.parent = parent;
    this.spec = spec;
    this.owner = owner;
    this.depth = parent == null ? 0 : parent.depth + 1;
    this.unfinished = parent == null ? 0 : 1;
  }

  /** False once the call has left. A scope that outlives its call then grants nothing. */
  boolean isOpen() {
    return !left;
  }

  /** Adds a child, which must be left even if its turn never comes. Null if this entry is left. */
  @Nullable Entry enter(LockSpec childSpec, @Nullable Thread childOwner, boolean takesTurn) {
    Entry child = new Entry(shared, this, childSpec, childOwner);
    synchronized (shared) {
      if (left) {
        return null;
      }
      if (takesTurn && shared.spec.mode() != LockMode.READ) {
        if (childInTurn == null) {
          childInTurn = child;
        } else {
          child.turn = new CompletableFuture<>();
          if (queuedChildren == null) {
            queuedChildren = new LinkedHashSet<>();
          }
          queuedChildren.add(child);
        }
      }
      unfinished++;
    }
    return child;
  }

  /** For an entry that had to queue: whether its turn comes within {@code wait} nanoseconds. */
  CompletableFuture<Boolean> turnWithin(long wait) {
    CompletableFuture<Boolean> queued = Objects.requireNonNull(turn);
    if (wait == 0) {
      queued.complete(false);
    }
    return queued.completeOnTimeout(false, wait, TimeUnit.NANOSECONDS);
  }

  /** Leaves. Returns true if nobody is inside any more, so that the caller must end the lease. */
  boolean leave() {
    Entry next = null;
    synchronized (shared) {
      if (left) {
        return false;
      }
      left = true;
      for (Entry entry = this; --entry.unfinished == 0; entry = entry.parent) {
        if (entry.parent == null) {
          entry.left = true;
          return true;
        }
        next = entry.parent.childFinished(entry);
      }
    }
    if (next != null && next.turn != null) {
      next.turn.complete(true);
    }
    return false;
  }

  /** Leaves, and waits for the release if this was the last entry. Throws after a loss. */
  void close() {
    if (leave()) {
      shared.lease.close();
    } else {
      shared.lease.throwIfLost();
    }
  }

  /** Leaves without waiting for the release, and without a word about a loss. */
  void leaveQuietly() {
    if (leave()) {
      var _ = shared.lease.releaseAsync();
    }
  }

  /** Whether a call for {@code wanted} may enter as a child of this entry. */
  boolean covers(LockSpec wanted) {
    LockSpec held = shared.spec;
    return switch (wanted.mode()) {
      case EXCLUSIVE -> writes() && Set.copyOf(held.names()).containsAll(wanted.names());
      case READ -> held.mode() != LockMode.PERMIT;
      case PERMIT -> held.equals(wanted);
    };
  }

  /** Once only reads are left of a write lease, a write would be an upgrade. */
  boolean writes() {
    Entry entry = this;
    while (entry.left || entry.spec.mode() != LockMode.EXCLUSIVE) {
      entry = entry.parent;
      if (entry == null || entry.parent == null) {
        return false;
      }
    }
    return true;
  }

  /** Whether a loss already interrupts the owner, for a call that this one is inside. */
  boolean isInsideInterruptibleCall() {
    for (Entry entry = parent; entry != null; entry = entry.parent) {
      if (!entry.left && entry.isOfThisThread() && entry.interruptsOwner) {
        return true;
      }
    }
    return false;
  }

  /** The outermost call that is still inside the lock, or this one. */
  Entry outermost() {
    Entry outermost = this;
    for (Entry entry = this; entry.parent != null; entry = entry.parent) {
      outermost = entry.left ? outermost : entry;
    }
    return outermost;
  }

  /** Whether this entry is all that runs inside {@code outer}, and is for the same lock. */
  boolean merelyRepeats(Entry outer) {
    synchronized (shared) {
      return outer.equals(parent)
          && outer.unfinished == 2
          && ThreadLocks.isSameLock(outer.spec, spec);
    }
  }

  boolean isReentry() {
    return depth > 1;
  }

  boolean isOfThisThread() {
    return Thread.currentThread().equals(owner);
  }

  /** For an entry whose turn did not come within {@code wait} nanoseconds. */
  LockTimeoutException timeout(long wait) {
    return new LockTimeoutException(
        "The %s stayed busy for %s: an earlier call under the same lease is still running"
            .formatted(Text.of(spec), Text.of(Duration.ofNanos(wait))));
  }

  /** Returns the child that gets the turn, if the turn moves. */
  private @Nullable Entry childFinished(Entry child) {
    boolean hadTurn = child.equals(childInTurn);
    if (hadTurn) {
      childInTurn =
          queuedChildren == null || queuedChildren.isEmpty() ? null : queuedChildren.getFirst();
    }
    if (queuedChildren != null) {
      queuedChildren.remove(hadTurn ? childInTurn : child);
    }
    return hadTurn ? childInTurn : null;
  }
}
