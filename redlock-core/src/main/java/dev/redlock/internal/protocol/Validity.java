package dev.redlock.internal.protocol;

import java.util.concurrent.atomic.AtomicLong;

/**
 * When a lease ends. Any thread may ask, and one that finds it over closes it for good, so that a
 * renewal which completes at the same moment cannot bring it back.
 */
final class Validity {

  private static final long OVER = -1;

  private final AtomicLong end;

  Validity(long end) {
    this.end = new AtomicLong(end);
  }

  long remaining(Environment environment) {
    while (true) {
      long seen = end.get();
      long left = seen - environment.nanos();
      if (left > 0) {
        return left;
      }
      if (end.compareAndSet(seen, OVER)) {
        return 0;
      }
    }
  }

  /** When it ends; negative once it is closed. */
  long end() {
    return end.get();
  }

  /** Moves the end to {@code later}, but never earlier. Returns false if it was already over. */
  boolean extend(long later, Environment environment) {
    long seen = end.get();
    return environment.nanos() < seen && end.compareAndSet(seen, Math.max(seen, later));
  }

  void cap(long latest) {
    end.accumulateAndGet(latest, Math::min);
  }

  /** Ends it now. Returns true if it had lasted until now. */
  boolean close(Environment environment) {
    return end.getAndSet(OVER) > environment.nanos();
  }
}
