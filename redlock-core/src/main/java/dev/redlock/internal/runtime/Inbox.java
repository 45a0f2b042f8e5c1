package dev.redlock.internal.runtime;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The callers' requests, in order of arrival. Any thread adds without a lock. Whoever runs the
 * steps takes all arrivals at once, so a caller that stops in the middle of adding holds up nobody.
 */
final class Inbox {

  /** The arrivals, newest first. */
  private final AtomicReference<@Nullable Request> arrivals = new AtomicReference<>();

  /** Arrivals that have been taken and have yet to run, oldest first. It belongs to the steps. */
  private @Nullable Request taken;

  private volatile boolean backlog;

  /** The request whose step is running, or whose step threw. */
  private @Nullable Request running;

  void add(Request request) {
    if (request.markQueued()) {
      do {
        request.next = arrivals.get();
      } while (!arrivals.compareAndSet(request.next, request));
    }
  }

  boolean hasArrivals() {
    return arrivals.get() != null;
  }

  /** Whether the last {@link #run} had to leave some requests for later. */
  boolean hasBacklog() {
    return backlog;
  }

  /** Takes what has arrived, unless earlier arrivals are left. Call it inside a step. */
  void take() {
    if (taken == null) {
      taken = takeArrivals();
    }
  }

  /** Runs up to {@code limit} of the requests that were taken. Call it inside a step. */
  void run(int limit) {
    for (int i = 0; i < limit && taken != null; i++) {
      Request request = taken;
      running = request;
      taken = request.unlink();
      request.run();
    }
    running = null;
    if (backlog != (taken != null)) {
      backlog = taken != null;
    }
  }

  /** Refuses every request. Call it once no step can run any more. */
  void refuseAll() {
    if (running != null) {
      running.refuseForSure();
    }
    refuse(taken);
    running = null;
    taken = null;
    refuseArrivals();
  }

  /** Any thread may call it. */
  void refuseArrivals() {
    refuse(takeArrivals());
  }

  private static void refuse(@Nullable Request first) {
    for (Request request = first; request != null; ) {
      Request behind = request.unlink();
      request.refuseForSure();
      request = behind;
    }
  }

  private @Nullable Request takeArrivals() {
    Request oldest = null;
    for (Request request = hasArrivals() ? arrivals.getAndSet(null) : null; request != null; ) {
      Request older = request.next;
      request.next = oldest;
      oldest = request;
      request = older;
    }
    return oldest;
  }
}
