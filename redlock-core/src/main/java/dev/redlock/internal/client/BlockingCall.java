package dev.redlock.internal.client;

import dev.redlock.DistributedLock.Body;
import dev.redlock.LeaseLostException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** What a thread does with its {@link Entry}: it waits for its turn, and runs a body. */
final class BlockingCall {

  private BlockingCall() {}

  /** Waits up to {@code wait} nanoseconds. If it throws or returns false, the entry is left. */
  static boolean awaitTurn(Entry entry, long wait) throws InterruptedException {
    if (entry.turn == null) {
      return true;
    }
    try {
      entry.turn.get(wait, TimeUnit.NANOSECONDS);
    } catch (TimeoutException | ExecutionException e) {
      entry.turn.complete(false);
    } catch (InterruptedException e) {
      entry.leaveQuietly();
      throw e;
    }
    return awaitTurnUninterruptibly(entry, 0);
  }

  /** Like {@link #awaitTurn}, but it goes on through an interrupt. */
  static boolean awaitTurnUninterruptibly(Entry entry, long wait) {
    if (entry.turn == null) {
      return true;
    }
    boolean inside = false;
    try {
      if (entry.turnWithin(wait).join()) {
        entry.shared.requireValid();
        inside = true;
      }
      return inside;
    } finally {
      if (!inside) {
        entry.leaveQuietly();
      }
    }
  }

  /**
   * Runs {@code body} and leaves. Every allocation is inside the {@code try}, so that not even an
   * OutOfMemoryError leaves a lease that is renewed for ever.
   */
  static <T extends @Nullable Object, E extends Exception> T run(Entry entry, Body<T, E> body)
      throws E {
    Scope outer = null;
    LossInterrupt interrupt = null;
    Throwable failure = null;
    try {
      outer = Scope.carried().with(entry).install();
      if (!entry.isInsideInterruptibleCall()) {
        interrupt = new LossInterrupt();
        entry.shared.addLossAction(interrupt);
      }
      entry.interruptsOwner = true;
      return body.apply(entry.shared.lease);
    } catch (Throwable thrown) {
      failure = thrown;
      throw thrown;
    } finally {
      leave(entry, outer, interrupt, failure);
    }
  }

  private static void leave(
      Entry entry,
      @Nullable Scope outer,
      @Nullable LossInterrupt interrupt,
      @Nullable Throwable failure) {
    try {
      if (interrupt != null) {
        interrupt.leave();
        entry.shared.removeLossAction(interrupt);
      }
      if (outer != null) {
        outer.restore();
      }
    } finally {
      close(entry, failure);
    }
  }

  private static void close(Entry entry, @Nullable Throwable failure) {
    try {
      entry.close();
    } catch (LeaseLostException loss) {
      if (failure == null) {
        throw loss;
      }
      failure.addSuppressed(loss);
    }
  }
}
