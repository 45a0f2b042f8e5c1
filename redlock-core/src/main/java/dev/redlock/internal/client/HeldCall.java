package dev.redlock.internal.client;

import dev.redlock.LossReason;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Hold;
import dev.redlock.internal.runtime.ProtocolLoop;
import dev.redlock.internal.runtime.Signal;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The protocol's side of a {@link DefaultLease}. A caller ends the lease at once and on its own
 * thread; this brings the {@link Hold} into line in a later step, and reports back.
 */
final class HeldCall extends OpenCall implements Hold.Observer {

  final DefaultLease lease;
  final LeaseEnd end = new LeaseEnd();
  final LeaseEvents events;
  private final Engine engine;
  private final ProtocolLoop loop;
  private final Hold hold;

  /** Set once the nodes have let go, or cannot. */
  private final Signal freed;

  private final AtomicReference<@Nullable CompletableFuture<Boolean>> freedFuture =
      new AtomicReference<>();
  private volatile boolean releaseWanted;
  private volatile boolean discarded;

  // These belong to the steps.
  private boolean releasing;
  private boolean releaseBroke;

  HeldCall(Engine engine, ProtocolLoop loop, Hold hold, DefaultLease lease) {
    this.engine = engine;
    this.loop = loop;
    this.hold = hold;
    this.lease = lease;
    this.events = new LeaseEvents(engine, lease);
    this.freed = Signal.ofRelease(loop);
  }

  /** Ends the lease as lost, from the holder's side. */
  void lose(LossReason reason) {
    if (end.lose(reason)) {
      loop.submitRelease(this, false);
    }
  }

  /** Ends the lease, if its validity has run out and no timer has noticed yet. */
  void noticeExpiry() {
    if (!end.hasCome() && hold.remaining() == 0) {
      lose(hold.causeOfExpiry());
    }
  }

  /**
   * Ends the lease for every thread, and has it freed. It allocates nothing before that is sure.
   */
  void release(boolean blocks) {
    if (hold.remaining() > 0) {
      end.letGo();
    } else if (!end.hasCome()) {
      end.lose(hold.causeOfExpiry());
    }
    if (!freed.isSet()) {
      releaseWanted = true;
      loop.submitRelease(this, blocks);
    }
  }

  void discard() {
    discarded = true;
    release(false);
  }

  /** After the node timeout the release stays queued, and the keys expire in any case. */
  void awaitFreed() {
    freed.await(engine.nodeTimeout, false);
  }

  /** Completes on a callback thread, with whether the lease was valid to the end. */
  CompletableFuture<Boolean> whenFreed() {
    CompletableFuture<Boolean> fresh = new CompletableFuture<>();
    CompletableFuture<Boolean> earlier = freedFuture.compareAndExchange(null, fresh);
    if (freed.isSet()) {
      return CompletableFuture.completedFuture(end.loss() == null);
    }
    // A copy, so that one caller cannot cancel what another waits for.
    return (earlier == null ? fresh : earlier).copy();
  }

  /** Ends the lease and leaves the lock taken. Call it inside a step. False if it had ended. */
  boolean detach() {
    noticeExpiry();
    if (!end.letGo()) {
      return false;
    }
    releasing = true;
    hold.detach();
    announce();
    onFreed();
    return true;
  }

  @Override
  protected void run() {
    LossReason loss = end.loss();
    if (loss != null) {
      hold.lose(loss);
    }
    if (releaseWanted && !releasing) {
      releasing = true;
      engine.calls.add(this);
      if (discarded) {
        hold.forgoAtLeast();
      }
      announce();
      releaseBroke = true;
      hold.release(this::onFreed);
      releaseBroke = false;
    }
  }

  @Override
  protected void refuse() {
    end.lose(LossReason.CLIENT_FAILED);
    announce();
    if (releaseWanted) {
      // A release that broke may have passed the keys to a local waiter, whose work may be running.
      if (!freed.isSet() && !releaseBroke) {
        engine.recovery.free(hold.holder(), discarded ? 0 : hold.atLeastLeft());
      }
      freed.set();
    }
    if (freed.isSet()) {
      completeFuture();
      engine.continuations.wake.run();
    }
  }

  @Override
  public void renewalFailed(List<Health> nodes) {
    if (!end.hasCome()) {
      events.renewalFailed(nodes);
    }
  }

  @Override
  public void lost(LossReason reason) {
    end.lose(reason);
    announce();
    if (!releasing) {
      engine.calls.remove(this);
    }
  }

  /** Tells everybody who waits for the end, if it has come. */
  void announce() {
    if (end.hasCome()) {
      end.runHooks();
      events.ended(end.loss());
    }
  }

  private void onFreed() {
    freed.setInStep();
    if (completeFuture()) {
      loop.afterStep(engine.continuations.wake);
    }
    engine.calls.remove(this);
  }

  private boolean completeFuture() {
    CompletableFuture<Boolean> future = freedFuture.get();
    if (future != null) {
      engine.continuations.add(() -> future.complete(end.loss() == null));
    }
    return future != null;
  }
}
