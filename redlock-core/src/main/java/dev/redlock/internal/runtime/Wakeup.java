package dev.redlock.internal.runtime;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Carries a step's result to a caller. Between its wake-up and its {@link #resumed}, a blocked
 * caller counts as on its way, which lets the {@link ProtocolLoop} gather larger batches.
 */
public final class Wakeup<T> {

  private final ProtocolLoop loop;
  private final CompletableFuture<T> future = new CompletableFuture<>();

  // Whichever of the wake-up and the caller's leaving comes first decides whether it is counted.
  private final AtomicBoolean settled;
  private final AtomicBoolean gone = new AtomicBoolean();

  /** Where the caller {@code blocks}, it must call {@link #resumed} however its wait ends. */
  public Wakeup(ProtocolLoop loop, boolean blocks) {
    this.loop = loop;
    this.settled = new AtomicBoolean(!blocks);
    gone.set(!blocks);
  }

  /** Completes once the step is over, on that step's thread. */
  public CompletableFuture<T> future() {
    return future;
  }

  /** Call it once, inside a step. */
  public void complete(T result) {
    if (settled.compareAndSet(false, true)) {
      loop.callerWoken();
    }
    loop.afterStep(() -> future.complete(result));
  }

  /** The caller runs again. */
  public void resumed() {
    if (gone.compareAndSet(false, true) && !settled.compareAndSet(false, true)) {
      loop.callerResumed();
    }
  }
}
