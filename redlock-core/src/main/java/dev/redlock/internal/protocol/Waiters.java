package dev.redlock.internal.protocol;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The callers of one local queue in arrival order, and what they hear when their time runs out. */
final class Waiters implements Iterable<Waiter> {
  private final Set<Waiter> all = new LinkedHashSet<>(2);
  private long arrivals;

  /** The result of the last turn. Without one, a waiter whose time is up becomes overdue. */
  private @Nullable Outcome verdict;

  private @Nullable List<Waiter> overdue;

  void add(Waiter waiter) {
    waiter.arrival = ++arrivals;
    all.add(waiter);
  }

  /** The number of the latest arrival. */
  long arrivals() {
    return arrivals;
  }

  boolean contains(Waiter waiter) {
    return all.contains(waiter);
  }

  int size() {
    return all.size();
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  Waiter first() {
    return all.iterator().next();
  }

  @Nullable Waiter firstWithoutAttempt() {
    for (Waiter waiter : all) {
      if (waiter.attempt == null) {
        return waiter;
      }
    }
    return null;
  }

  @Override
  public Iterator<Waiter> iterator() {
    return all.iterator();
  }

  List<Waiter> copy() {
    return List.copyOf(all);
  }

  /** Ends a wait with {@code outcome}, or silently. Returns false if it had already ended. */
  boolean finish(Waiter waiter, @Nullable Outcome outcome) {
    boolean waiting = all.remove(waiter);
    if (waiting) {
      waiter.finish(outcome);
    }
    return waiting;
  }

  @Nullable Outcome verdict() {
    return verdict;
  }

  /** The waiter's time is up, and it leaves with the next verdict. */
  void markOverdue(Waiter waiter) {
    if (overdue == null) {
      overdue = new ArrayList<>();
    }
    overdue.add(waiter);
  }

  /** Sets the verdict and sends the overdue away with it. No waiter may have an attempt. */
  void settle(Outcome outcome) {
    verdict = outcome;
    if (overdue != null) {
      overdue.forEach(waiter -> finish(waiter, outcome));
      overdue = null;
    }
  }

  /** Replaces the verdict, and lets the overdue stay for the next turn. */
  void reopen(@Nullable Outcome outcome) {
    verdict = outcome;
    if (overdue != null) {
      overdue.removeIf(waiter -> !all.contains(waiter));
    }
  }
}
