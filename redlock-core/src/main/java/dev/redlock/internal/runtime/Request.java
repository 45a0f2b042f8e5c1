package dev.redlock.internal.runtime;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Work that a caller hands to a {@link ProtocolLoop}. The request is its own queue entry, so that
 * handing it over allocates nothing: a release must get through even if the heap is full.
 *
 * <p>A request may be submitted again whenever its state has changed. If it is still queued then,
 * it runs only once, so {@link #run} must do whatever the present state calls for.
 */
public abstract class Request {

  private static final AtomicIntegerFieldUpdater<Request> QUEUED =
      AtomicIntegerFieldUpdater.newUpdater(Request.class, "queued");

  @Nullable Request next;

  @SuppressWarnings("UnusedVariable") // QUEUED reads it.
  private volatile int queued;

  /** Makes a request that is in no queue. */
  protected Request() {}

  /** Runs as a step. */
  protected abstract void run();

  /** Runs in place of the step if the loop has failed. Any thread may call it, more than once. */
  protected abstract void refuse();

  /** Calls {@link #refuse}, and waits for memory if there is none. */
  public final void refuseForSure() {
    while (true) {
      try {
        refuse();
        return;
      } catch (OutOfMemoryError e) {
        Threads.pauseBriefly();
      }
    }
  }

  boolean markQueued() {
    return QUEUED.compareAndSet(this, 0, 1);
  }

  /** Leaves the queue, and returns the request behind this one. */
  @Nullable Request unlink() {
    Request behind = next;
    next = null;
    queued = 0;
    return behind;
  }
}
