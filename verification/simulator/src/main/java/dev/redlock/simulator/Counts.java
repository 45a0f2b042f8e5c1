package dev.redlock.simulator;

import dev.redlock.internal.protocol.LockSpec;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** How often each thing happened, since clean runs in which nothing happened prove nothing. */
final class Counts {

  enum Event {
    BATCHES,
    LEASES,
    MUTEX_LEASES,
    FAIR_LEASES,
    READ_LEASES,
    PERMIT_LEASES,
    MULTI_LOCK_LEASES,
    CONFIRM_ROUNDS,
    RENEWALS,
    RENEWALS_THAT_NEEDED_A_WAITING_NODE,
    HAND_OFFS,
    OF_THOSE_WITHOUT_A_MESSAGE,
    LOSSES,
    CANCELLATIONS,
    CALLS_THAT_FOUND_IT_BUSY,
    CALLS_THAT_FOUND_NO_QUORUM,
    PAIRS_CHECKED_FOR_EXCLUSION,
    OF_THOSE_AFTER_AN_EVICTION,
    OF_THOSE_BEHIND_WATCHERS,
    PAIRS_CHECKED_FOR_TOKENS,
    OF_THOSE_AFTER_DATA_LOSS,
    OF_THOSE_UNDER_BAD_CLOCKS,
    OVERLAPS_UNDER_BAD_CLOCKS,
    PAIRS_CHECKED_FOR_ORDER,
    DETACHED_LEASES,
    RELEASES_BY_HANDLE,
    FAIL_BACKS,
    RETURNS_TO_AN_UNDEMOTED_PRIMARY
  }

  private final Map<Enum<?>, long[]> counts = new LinkedHashMap<>();

  Counts() {
    for (Event event : Event.values()) {
      counts.put(event, new long[1]);
    }
    for (Fault fault : Fault.values()) {
      counts.put(fault, new long[1]);
    }
  }

  void count(Enum<?> what) {
    add(what, 1);
  }

  void countLease(LockSpec spec) {
    count(Event.LEASES);
    count(
        switch (spec.mode()) {
          case READ -> Event.READ_LEASES;
          case PERMIT -> Event.PERMIT_LEASES;
          case EXCLUSIVE ->
              spec.fair()
                  ? Event.FAIR_LEASES
                  : spec.names().size() > 1 ? Event.MULTI_LOCK_LEASES : Event.MUTEX_LEASES;
        });
  }

  void addAll(Counts other) {
    other.counts.forEach((what, count) -> add(what, count[0]));
  }

  /** What happened less than once in a hundred seeds, or less than twenty times. */
  List<String> tooRare(long seeds) {
    long least = Math.max(20, seeds / 100);
    List<String> rare = new ArrayList<>();
    counts.forEach((what, count) -> {
      if (count[0] < least) {
        rare.add(Describe.of(what) + " (" + count[0] + " of " + least + ")");
      }
    });
    return rare;
  }

  private void add(Enum<?> what, long times) {
    counts.computeIfAbsent(what, key -> new long[1])[0] += times;
  }

  @Override
  public String toString() {
    StringBuilder table = new StringBuilder();
    counts.forEach((what, count) -> {
      String kind = what instanceof Fault ? "fault: " : "";
      table.append(String.format(Locale.ROOT, "%,12d  %s%s%n", count[0], kind, Describe.of(what)));
    });
    return table.toString();
  }
}
