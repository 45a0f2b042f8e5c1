package dev.redlock.internal.client;

import dev.redlock.Lease;
import dev.redlock.LockListener;
import dev.redlock.LossReason;
import dev.redlock.NodeStatus;
import dev.redlock.NodeStatus.State;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.WaitObserver;
import dev.redlock.internal.Text;
import dev.redlock.internal.node.NodeLink;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.runtime.Callbacks;
import dev.redlock.internal.runtime.Log;
import dev.redlock.internal.runtime.ProtocolLoop;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Tells the listeners and the log. Both are users' code, so both run on a thread of their own. Call
 * it inside a step, which puts the events in order.
 */
final class Events implements AutoCloseable {

  private static final int MAX_BACKLOG = 100_000;

  private final List<LockListener> listeners;
  private final Callbacks thread;
  private final Set<NodeLink> loggedAsOut = new HashSet<>();
  private boolean logging;
  private boolean closed;
  private long dropped;

  Events(ProtocolLoop loop, List<LockListener> listeners) {
    this.listeners = listeners;
    this.thread = new Callbacks(loop, "listener", 1, false);
  }

  /** Any thread may ask. */
  boolean hasListeners() {
    return !listeners.isEmpty();
  }

  /** Call it on the caller's thread. A listener that throws does not fail the call. */
  WaitObserver waitStarted(LockSpec spec) {
    WaitObserver all = WaitObserver.NONE;
    for (LockListener listener : listeners) {
      try {
        all = both(listener.onWaitStarted(spec.names(), spec.mode()), all);
      } catch (RuntimeException e) {
        Log.LOG.warn("A listener threw", e);
      }
    }
    return all;
  }

  private static WaitObserver both(WaitObserver inner, WaitObserver outer) {
    if (WaitObserver.NONE.equals(inner)) {
      return outer;
    }
    return (result, failure) -> {
      try {
        inner.onWaitEnded(result, failure);
      } catch (RuntimeException e) {
        Log.LOG.warn("A listener threw", e);
      }
      outer.onWaitEnded(result, failure);
    };
  }

  void tell(Consumer<LockListener> event) {
    for (LockListener listener : listeners) {
      post(() -> event.accept(listener));
    }
  }

  /** The start is over. Where it sat out a restart wait, it has logged that once already. */
  void startLogging(List<NodeLink> links, boolean satOutRestartWait) {
    logging = true;
    for (NodeLink link : links) {
      if (link.isHeard() && !(satOutRestartWait && link.health().state() == State.RESTART_WAIT)) {
        log(link);
      }
    }
  }

  void nodeChanged(NodeLink link) {
    if (closed) {
      return;
    }
    NodeStatus status = link.status(link.health());
    tell(listener -> listener.onNodeChanged(status));
    if (logging) {
      log(link);
    }
  }

  /** The cause is made off the step, as an outage can bring 100,000 of these at once. */
  void renewalFailed(Lease lease, Supplier<QuorumUnavailableException> cause, boolean first) {
    tell(listener -> listener.onRenewalFailed(lease, cause.get()));
    if (first) {
      post(() -> Log.LOG.warn("{}", cause.get().getMessage()));
    }
  }

  void lost(Lease lease, LossReason reason, Duration held) {
    tell(listener -> listener.onLost(lease, reason, held));
    if (reason != LossReason.CLOSED) {
      post(() -> Log.LOG.warn("{} was lost after {}: {}", lease, Text.of(held), explain(reason)));
    }
  }

  @Override
  public void close() {
    closed = true;
    thread.close();
  }

  private void log(NodeLink link) {
    String detail = link.health().detail();
    if (!link.health().votes()) {
      loggedAsOut.add(link);
      post(() -> Log.LOG.warn("Node {} does not vote: it {}", link.name(), detail));
    } else if (loggedAsOut.remove(link)) {
      post(() -> Log.LOG.info("Node {} votes again", link.name()));
    }
  }

  private void post(Runnable event) {
    if (thread.backlog() < MAX_BACKLOG) {
      thread.execute(event);
    } else if (dropped++ % MAX_BACKLOG == 0) {
      long total = dropped;
      thread.execute(
          () -> Log.LOG.warn("A listener is too slow: events are dropped ({} so far)", total));
    }
  }

  private static String explain(LossReason reason) {
    return switch (reason) {
      case QUORUM_UNAVAILABLE -> "no quorum renewed it in time";
      case PROCESS_PAUSED -> "this process was paused and missed its renewal";
      case TAKEN_OVER -> "a majority of the nodes shows another owner";
      case REVOKED -> "it was revoked";
      case HOLD_LIMIT -> "it reached its holdAtMost";
      case CLOSED -> "its client was closed";
    };
  }
}
