package dev.redlock.internal.protocol;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/** The callers of one local queue in arrival order, and what they hear when their time runs out. */
final class Waiters implements Iterable<Waiter> {
  private final Client client;
  private final LocalQueue queue;
  private final SequencedSet<Waiter> all = new LinkedHashSet<>(2);
  private long arrivals;

  /** The result of the last turn. Without one, a waiter whose time is up becomes overdue. */
  private @Nullable Outcome verdict;

  private @Nullable List<Waiter> overdue;

  Waiters(Client client, LocalQueue queue) {
    this.client = client;
    this.queue = queue;
  }

  void add(Waiter waiter) {
    waiter.arrival = ++arrivals;
    all.add(waiter);
    if (waiter.maxWait() == 0) {
      markOverdue(waiter);
    } else if (waiter.maxWait() != Times.FOREVER) {
      long deadline = Times.plus(client.environment().nanos(), waiter.maxWait());
      waiter.deadline = client.environment().schedule(deadline, () -> expire(waiter));
    }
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
    return all.getFirst();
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

  /**
   * Who may take over the attempt of a waiter that leaves. The first waiter is also the next to
   * give up, so in a steady stream of callers no attempt would ever end if each went with its
   * waiter.
   */
  @Nullable Waiter heirOf(Waiter leaving) {
    Attempt attempt = leaving.attempt;
    Waiter next = attempt == null || queue.spec().fair() ? null : firstWithoutAttempt();
    return attempt != null && next != null && attempt.wouldServe(next) ? next : null;
  }

  private void expire(Waiter waiter) {
    if (waiter.attempt != null && all.size() > 1 && heirOf(waiter) == null) {
      markOverdue(waiter);
    } else if (verdict != null) {
      queue.dismiss(waiter, client.inViewOfNodes(verdict));
    } else if (waiter.attempt == null
        && waiter.maxWait() >= client.nodeTimeout()
        && queue.lacksAdmission()) {
      queue.dismiss(
          waiter, client.unavailable("its turn did not come, behind this client's other calls"));
    } else {
      markOverdue(waiter); // However short the wait, a first attempt runs to its end.
    }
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
