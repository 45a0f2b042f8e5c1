package dev.redlock.spring;

import dev.redlock.Lease;
import java.util.Iterator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The leases of this process under which asynchronous methods run. Their work may go on with any
 * thread, such as the one that gets the reply of a remote call, and nothing marks that thread.
 */
final class RoamingLeases {
  private static final Set<Lease> LEASES = ConcurrentHashMap.newKeySet();

  /** A lease does not report its release, so the ended ones are dropped now and then. */
  private static volatile int sweepAt;

  private RoamingLeases() {}

  static void add(Lease lease) {
    if (LEASES.size() >= sweepAt) {
      LEASES.removeIf(other -> !other.isValid());
      sweepAt = 2 * LEASES.size() + 16;
    }
    LEASES.add(lease);
  }

  static boolean anyIsHeld() {
    for (Iterator<Lease> leases = LEASES.iterator(); !LEASES.isEmpty() && leases.hasNext(); ) {
      if (leases.next().isValid()) {
        return true;
      }
      leases.remove();
    }
    return false;
  }
}
