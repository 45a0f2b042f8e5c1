package dev.redlock.internal.protocol;

import dev.redlock.LockMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Chooses the slots of one client's semaphores, so that its own callers do not collide. Each slot
 * is a lock of its own, since counting holders on each node is unsafe: with 2 permits and 3 nodes,
 * three clients can each win a pair of nodes.
 */
final class Slots {
  private final Environment environment;

  /** For each semaphore, how many of our holds and attempts use each slot. */
  private final Map<LockSpec, Map<Integer, Integer>> inUse = new HashMap<>();

  Slots(Environment environment) {
    this.environment = environment;
  }

  /** The first of {@code likelyFree} that we do not use, or else any. */
  int take(LockSpec spec, List<Integer> likelyFree) {
    if (spec.mode() != LockMode.PERMIT) {
      return Holder.NO_SLOT;
    }
    Map<Integer, Integer> ours = inUse.computeIfAbsent(spec, key -> new HashMap<>());
    int slot = choose(ours, spec.capacity(), likelyFree);
    ours.merge(slot, 1, Integer::sum);
    return slot;
  }

  void putBack(Holder holder) {
    Map<Integer, Integer> ours = holder.slot() == Holder.NO_SLOT ? null : inUse.get(holder.spec());
    if (ours != null) {
      ours.computeIfPresent(holder.slot(), (slot, users) -> users == 1 ? null : users - 1);
      if (ours.isEmpty()) {
        inUse.remove(holder.spec());
      }
    }
  }

  boolean isIdle() {
    return inUse.isEmpty();
  }

  private int choose(Map<Integer, Integer> ours, int capacity, List<Integer> likelyFree) {
    for (int slot : likelyFree) {
      if (!ours.containsKey(slot)) {
        return slot;
      }
    }
    int slot = (int) environment.random(capacity);
    // If we use them all, any will do: the nodes then say whether the semaphore is full.
    while (ours.size() < capacity && ours.containsKey(slot)) {
      slot = (slot + 1) % capacity;
    }
    return slot;
  }
}
