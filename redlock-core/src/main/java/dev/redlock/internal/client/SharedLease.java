package dev.redlock.internal.client;

import dev.redlock.internal.protocol.LockSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A lease that calls may enter again. Its monitor also guards its {@link Entry entries}. */
final class SharedLease {
  final Engine engine;
  final DefaultLease lease;
  final LockSpec spec;

  /** Stands for the lease itself. The call that acquired the lease is its first child. */
  final Entry root;

  private final Set<Runnable> lossActions = new HashSet<>(2);
  private boolean watched;
  private boolean lost;

  SharedLease(Engine engine, DefaultLease lease, LockSpec spec) {
    this.engine = engine;
    this.lease = lease;
    this.spec = spec;
    this.root = new Entry(this, null, spec, null);
  }

  /** Whether this is a lease of {@code client} on any of the names of {@code wanted}. */
  boolean overlaps(Engine client, LockSpec wanted) {
    if (engine.equals(client)) {
      for (String name : wanted.names()) {
        if (Collections.binarySearch(spec.names(), name) >= 0) {
          return true;
        }
      }
    }
    return false;
  }

  /** Unlike {@code isValid}, this does not count as the application's look at the lease. */
  boolean hasEnded() {
    return lease.remaining().isZero();
  }

  void requireValid() {
    if (hasEnded()) {
      lease.throwIfLost();
      throw new IllegalStateException(lease + " was released while this thread was inside");
    }
  }

  /** Runs {@code action}, which must be quick, if the lease is lost before it is removed. */
  void addLossAction(Runnable action) {
    boolean watch;
    boolean runNow;
    synchronized (this) {
      lossActions.add(action);
      runNow = lost;
      watch = !watched;
      watched = true;
    }
    if (watch) {
      lease.onLoss(this::runLossActions);
    } else if (runNow) {
      action.run();
    }
  }

  synchronized void removeLossAction(Runnable action) {
    lossActions.remove(action);
  }

  private void runLossActions() {
    List<Runnable> actions;
    synchronized (this) {
      lost = true;
      actions = new ArrayList<>(lossActions);
    }
    actions.forEach(Runnable::run);
  }
}
