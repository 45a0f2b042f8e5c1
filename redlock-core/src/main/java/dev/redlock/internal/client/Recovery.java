package dev.redlock.internal.client;

import dev.redlock.LossReason;
import dev.redlock.WaitObserver;
import dev.redlock.internal.protocol.Holder;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.runtime.ProtocolLoop;
import dev.redlock.internal.runtime.Threads;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Starts a client afresh after a failure inside it, such as running out of memory. Every holder and
 * waiter is told. Nothing of the old protocol state is used again, so whatever it had on the nodes
 * expires there, unless a holder releases it.
 */
final class Recovery implements ProtocolLoop.Supervisor {

  static {
    // A class whose initializer runs out of memory stays broken, and these tell of a failure.
    try {
      for (Class<?> type :
          List.of(LossReason.class, WaitObserver.Result.class, PendingCall.class, LeaseEnd.class)) {
        MethodHandles.lookup().ensureInitialized(type);
      }
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }

  private final Engine engine;

  /** Releases of leases from before a failure. */
  private final Queue<Op> releases = new ConcurrentLinkedQueue<>();

  private final Runnable sendReleases = this::sendReleases;

  Recovery(Engine engine) {
    this.engine = engine;
  }

  /** Frees a lease whose loop has failed. Any thread may call it. */
  void free(Holder holder, long keepNanos) {
    releases.add(new Op.Release(holder, Times.ceilMillis(keepNanos), ""));
    engine.loop.wake();
  }

  @Override
  public boolean tick() {
    if (!releases.isEmpty()) {
      engine.loop.runFirst(sendReleases);
    }
    return engine.watchCallbacks();
  }

  /** It is synchronized because the new loop may fail before this thread has finished with it. */
  @Override
  public synchronized void recover() {
    engine.calls.refuseAll();
    ProtocolLoop failed = engine.loop;
    Throwable cause = Objects.requireNonNull(failed.failure());
    boolean told = false;
    while (failed.equals(engine.loop)) {
      try {
        engine.transport.close();
        if (!told) {
          engine.events.clientFailed(cause, engine.nodes());
          told = true;
        }
        engine.watchCallbacks();
        if (engine.isClosed()) {
          return;
        }
        // Without a pause, a failure that comes back at once would keep a processor busy.
        Threads.pauseBriefly();
        engine.rebuild();
      } catch (Throwable e) {
        // Memory or threads are still short. Meanwhile calls fail, and no node shows as voting.
        Threads.pauseBriefly();
      }
    }
    try {
      engine.connect();
      if (engine.isClosed()) {
        engine.loop.fail(cause);
      }
    } catch (Throwable e) {
      engine.loop.fail(e);
    }
  }

  private void sendReleases() {
    for (Op release = releases.poll(); release != null; release = releases.poll()) {
      engine.client.askAll(release, round -> {});
    }
  }
}
