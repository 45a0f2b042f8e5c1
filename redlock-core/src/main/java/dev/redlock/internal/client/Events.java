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
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Tells the listeners and the log. Both are users' code, so both run on a thread of their own. No
 * method blocks. Those about nodes belong to the steps, and any thread may call the others.
 */
final class Events implements AutoCloseable {

  private static final int MAX_BACKLOG = 100_000;

  private final List<LockListener> listeners;
  private final Callbacks thread;
  private final Set<String> loggedAsOut = new HashSet<>();
  private final AtomicLong dropped = new AtomicLong();
  private boolean logging;
  private volatile boolean closed;

  Events(Callbacks thread, List<LockListener> listeners) {
    this.listeners = listeners;
    this.thread = thread;
  }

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
        listenerThrew(e);
      }
    }
    return all;
  }

  /** Returns whether the listeners will hear of it. If they do, they must hear of its end too. */
  boolean acquired(Lease lease, long waitedNanos) {
    return hasListeners()
        && tellIfRoom(listener -> listener.onAcquired(lease, Duration.ofNanos(waitedNanos)));
  }

  void busy(LockSpec spec, long waitedNanos) {
    tellIfRoom(
        listener -> listener.onBusy(spec.names(), spec.mode(), Duration.ofNanos(waitedNanos)));
  }

  void unavailable(LockSpec spec, long waitedNanos, QuorumUnavailableException cause) {
    Duration waited = Duration.ofNanos(waitedNanos);
    tellIfRoom(listener -> listener.onUnavailable(spec.names(), spec.mode(), waited, cause));
  }

  /** The cause is made off the step, as an outage can bring 100,000 of these at once. */
  void renewalFailed(Lease lease, Supplier<QuorumUnavailableException> cause, boolean first) {
    tellIfRoom(listener -> listener.onRenewalFailed(lease, cause.get()));
    if (first) {
      log(() -> Log.LOG.warn("{}", cause.get().getMessage()));
    }
  }

  /** An end is never dropped. There is at most one for each lease whose start found room. */
  void released(Lease lease, Duration held) {
    tell(listener -> listener.onReleased(lease, held));
  }

  void lost(Lease lease, LossReason reason, Duration held, boolean listenersKnowIt) {
    if (reason != LossReason.CLOSED) {
      log(() -> Log.LOG.warn("{} was lost after {}: {}", lease, Text.of(held), explain(reason)));
    }
    if (listenersKnowIt) {
      tell(listener -> listener.onLost(lease, reason, held));
    }
  }

  /** The start is over. If it blocked for a restart wait, it has logged that once already. */
  void startLogging(List<NodeLink> links, boolean satOutRestartWait) {
    logging = true;
    for (NodeLink link : links) {
      if (link.isHeard() && !(satOutRestartWait && link.health().state() == State.RESTART_WAIT)) {
        logChange(link.status(link.health()));
      }
    }
  }

  void nodeChanged(NodeStatus node) {
    if (!closed) {
      tellIfRoom(listener -> listener.onNodeChanged(node));
      if (logging) {
        logChange(node);
      }
    }
  }

  void clientFailed(Throwable cause, List<NodeStatus> nodes) {
    log(() -> Log.LOG.error("The client failed, and starts afresh. Its leases are lost.", cause));
    for (NodeStatus node : nodes) {
      tellIfRoom(listener -> listener.onNodeChanged(node));
    }
  }

  /** The connections are about to end, which is no news. */
  @Override
  public void close() {
    closed = true;
  }

  private void logChange(NodeStatus node) {
    if (node.state() != State.VOTING) {
      loggedAsOut.add(node.node());
      log(() -> Log.LOG.warn("Node {} does not vote: it {}", node.node(), node.detail()));
    } else if (loggedAsOut.remove(node.node())) {
      log(() -> Log.LOG.info("Node {} votes again", node.node()));
    }
  }

  private WaitObserver both(WaitObserver inner, WaitObserver outer) {
    if (WaitObserver.NONE.equals(inner)) {
      return outer;
    }
    return (result, failure) -> {
      try {
        inner.onWaitEnded(result, failure);
      } catch (RuntimeException e) {
        listenerThrew(e);
      }
      outer.onWaitEnded(result, failure);
    };
  }

  private boolean tellIfRoom(Consumer<LockListener> event) {
    boolean room = hasListeners() && hasRoom();
    if (room) {
      tell(event);
    }
    return room;
  }

  private void tell(Consumer<LockListener> event) {
    thread.execute(() -> {
      for (LockListener listener : listeners) {
        try {
          event.accept(listener);
        } catch (RuntimeException | Error e) {
          Log.LOG.warn("A listener threw", e);
        }
      }
    });
  }

  private void listenerThrew(RuntimeException e) {
    log(() -> Log.LOG.warn("A listener threw", e));
  }

  private void log(Runnable line) {
    if (hasRoom()) {
      thread.execute(line);
    }
  }

  private boolean hasRoom() {
    if (thread.backlog() < MAX_BACKLOG) {
      return true;
    }
    long total = dropped.incrementAndGet();
    if (total % MAX_BACKLOG == 1) {
      thread.execute(
          () -> Log.LOG.warn("A listener is too slow: events are dropped ({} so far)", total));
    }
    return false;
  }

  private static String explain(LossReason reason) {
    return switch (reason) {
      case QUORUM_UNAVAILABLE -> "no quorum renewed it in time";
      case PROCESS_PAUSED -> "this process was paused and missed its renewal";
      case TAKEN_OVER -> "a majority of the nodes shows another owner";
      case REVOKED -> "it was revoked";
      case HOLD_LIMIT -> "it reached its holdAtMost";
      case CLOSED -> "its client was closed";
      case CLIENT_FAILED -> "its client failed and had to start afresh";
    };
  }
}
