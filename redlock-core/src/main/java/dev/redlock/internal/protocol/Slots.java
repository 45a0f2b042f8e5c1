package dev.redlock.internal.protocol;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a semaphore's slots. Each slot is a lock of its own, since counting holders on each node
 * is unsafe: with 2 permits and 3 nodes, three clients can each win a pair of nodes.
 */
final class Slots {

  private final int count;
  private final BitSet ours = new BitSet();
  private int lastFreed = Holder.NO_SLOT;

  /** On how many nodes each slot was taken in the last refused attempt. */
  private byte @Nullable [] takenOn;

  Slots(int count) {
    this.count = count;
  }

  /** The slot that is likeliest to be free. Call it only while some slot is not ours. */
  int take(Environment environment) {
    int from = lastFreed != Holder.NO_SLOT ? lastFreed : (int) environment.random(count);
    lastFreed = Holder.NO_SLOT;
    int best = Holder.NO_SLOT;
    int bestTakenOn = Integer.MAX_VALUE;
    for (int i = 0; i < count && bestTakenOn > 0; i++) {
      int slot = (from + i) % count;
      int nodes = takenOn == null ? 0 : takenOn[slot];
      if (!ours.get(slot) && nodes < bestTakenOn) {
        best = slot;
        bestTakenOn = nodes;
      }
    }
    ours.set(best);
    return best;
  }

  void putBack(int slot, boolean free) {
    ours.clear(slot);
    if (free) {
      lastFreed = slot;
      takenOn = null;
    }
  }

  void learn(List<Integer> takenSlots) {
    takenOn = takenSlots.isEmpty() ? null : new byte[count];
    if (takenOn != null) {
      for (int slot : takenSlots) {
        takenOn[slot]++;
      }
    }
  }
}
