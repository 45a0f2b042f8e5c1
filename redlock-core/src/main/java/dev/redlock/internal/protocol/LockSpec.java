package dev.redlock.internal.protocol;

import dev.redlock.LockMode;
import java.util.List;

/**
 * What a caller wants to hold. Callers of one client with equal specs wait in one local queue.
 *
 * @param names sorted and distinct; more than one only in exclusive mode
 * @param capacity how many may hold it at once
 * @param fair whether each waiter takes its own ticket on arrival
 */
public record LockSpec(List<String> names, LockMode mode, int capacity, boolean fair) {

  /** A mutex, or a multi-lock. */
  public static LockSpec exclusive(List<String> names) {
    return new LockSpec(names, LockMode.EXCLUSIVE, 1, false);
  }

  /** A mutex whose waiters are never overtaken. */
  public static LockSpec fair(String name) {
    return new LockSpec(List.of(name), LockMode.EXCLUSIVE, 1, true);
  }

  /** A read lock. */
  public static LockSpec read(String name) {
    return new LockSpec(List.of(name), LockMode.READ, Integer.MAX_VALUE, false);
  }

  /** One of a semaphore's permits. */
  public static LockSpec permit(String name, int permits) {
    return new LockSpec(List.of(name), LockMode.PERMIT, permits, false);
  }

  /** Whether the lock may go from one local caller straight to the next. */
  boolean allowsHandOffs() {
    return mode != LockMode.READ && !fair;
  }

  // The generated methods cost tens of milliseconds to link, which a short-lived process feels.
  @Override
  public boolean equals(Object other) {
    return other instanceof LockSpec that
        && mode == that.mode
        && capacity == that.capacity
        && fair == that.fair
        && names.equals(that.names);
  }

  @Override
  public int hashCode() {
    return 31 * names.hashCode() + capacity;
  }
}
