package dev.redlock.internal.protocol;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Lets only as many attempts run as the links can carry. The others wait here, before their clock
 * starts, so a burst costs neither validity nor a node's timeout.
 *
 * <p>The window counts names. It doubles in each round trip while grants come back promptly, and
 * halves while they do not.
 */
final class Admission {
  private static final int MIN_WINDOW = 256;
  private static final int MAX_WINDOW = 16_384;

  private final Client client;

  // They take turns, so a call with little time passes a backlog and nobody starves.
  private final Set<LocalQueue> hurried = new LinkedHashSet<>();
  private final Set<LocalQueue> patient = new LinkedHashSet<>();
  private boolean hurriedNext;

  private int window = MIN_WINDOW;
  private int running;
  private boolean admissionDue;

  /** Whether the last caller to ask found no room. Only then may the window grow. */
  private boolean full;

  Admission(Client client) {
    this.client = client;
  }

  /** Returns true if the queue may begin a turn now. Otherwise it is called back when it may. */
  boolean request(LocalQueue queue, boolean hurry) {
    if (hasRoom() && isIdle()) {
      return true;
    }
    if (!isWaiting(queue)) {
      (hurry ? hurried : patient).add(queue);
    }
    return false;
  }

  boolean isWaiting(LocalQueue queue) {
    return hurried.contains(queue) || patient.contains(queue);
  }

  void withdraw(LocalQueue queue) {
    if (!isIdle() && !hurried.remove(queue)) {
      patient.remove(queue);
    }
  }

  boolean hasRoom() {
    full = running >= window;
    return !full;
  }

  boolean isIdle() {
    return hurried.isEmpty() && patient.isEmpty();
  }

  void began(int names) {
    running += names;
  }

  /** An attempt has ended. Its grants took {@code took}, which is 0 if it did not wait for them. */
  void ended(int names, long took) {
    running -= names;
    if (took > 0 && (window > MIN_WINDOW || full)) {
      long roundTrip = client.roundTrip();
      if (took > roundTrip + (client.nodeTimeout() - roundTrip) / 4) {
        window = Math.max(MIN_WINDOW, window - (names + 1) / 2);
      } else if (full) {
        window = Math.min(MAX_WINDOW, window + names);
      }
    }
    if (!isIdle() && !admissionDue) {
      admissionDue = true;
      client.environment().defer(this::admit);
    }
  }

  private void admit() {
    admissionDue = false;
    while (hasRoom() && !isIdle()) {
      hurriedNext = !hurriedNext;
      boolean fromHurried = patient.isEmpty() || (hurriedNext && !hurried.isEmpty());
      Iterator<LocalQueue> first = (fromHurried ? hurried : patient).iterator();
      LocalQueue queue = first.next();
      first.remove();
      queue.admitted();
    }
  }
}
