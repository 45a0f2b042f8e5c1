package dev.redlock.internal.client;

import dev.redlock.LossReason;
import dev.redlock.internal.Text;
import dev.redlock.internal.protocol.Health;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Tells the listeners and the log of one lease: its start, and then exactly one end. */
final class LeaseEvents {

  private final Engine engine;
  private final DefaultLease lease;
  private final AtomicBoolean endIsDue = new AtomicBoolean();
  private boolean listenersKnowIt;
  private boolean warned;

  LeaseEvents(Engine engine, DefaultLease lease) {
    this.engine = engine;
    this.lease = lease;
  }

  void acquired(long waitedNanos) {
    listenersKnowIt = engine.events.acquired(lease, waitedNanos);
    endIsDue.set(true);
  }

  /** Any thread may call it, more than once. It is silent about a lease that no caller has got. */
  void ended(@Nullable LossReason loss) {
    if (!endIsDue.compareAndSet(true, false)) {
      return;
    }
    try {
      if (loss != null) {
        engine.events.lost(lease, loss, lease.held(), listenersKnowIt);
      } else if (listenersKnowIt) {
        engine.events.released(lease, lease.held());
      }
    } catch (OutOfMemoryError e) {
      endIsDue.set(true);
      throw e;
    }
  }

  /** Call it inside a step. */
  void renewalFailed(List<Health> nodes) {
    if (!warned || engine.events.hasListeners()) {
      Duration left = lease.remaining();
      engine.events.renewalFailed(
          lease,
          () ->
              engine.unavailable(
                  "A renewal of " + lease + " failed, with " + Text.of(left) + " left", nodes),
          !warned);
    }
    warned = true;
  }
}
