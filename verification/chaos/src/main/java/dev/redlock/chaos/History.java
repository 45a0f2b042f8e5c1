package dev.redlock.chaos;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

/**
 * All that a chaos run recorded.
 *
 * @param holds in the order of acquisition
 * @param forwardJumps when a node's clock went forward; each took effect between its two times
 * @param finalSet what the database held at the end
 */
record History(
    Setup setup,
    boolean fenced,
    long start,
    long end,
    List<Hold> holds,
    List<Fault> faults,
    List<Fault> forwardJumps,
    BitSet finalSet) {

  History {
    holds = holds.stream().sorted(Comparator.comparingLong(Hold::acquired)).toList();
  }

  List<Hold> acknowledged() {
    return holds.stream().filter(Hold::acknowledged).toList();
  }

  List<Hold> refused() {
    return holds.stream().filter(hold -> !hold.acknowledged()).toList();
  }

  List<Hold> lost() {
    return acknowledged().stream().filter(hold -> !finalSet.get(hold.element())).toList();
  }

  long count(Fault.Kind kind) {
    return faults.stream().filter(fault -> fault.kind() == kind).count();
  }

  /** A jump can free only the keys of that moment, and their validity ends within a lease time. */
  boolean nearJump(long time) {
    long reach = Worker.LEASE_TIME.toNanos();
    return forwardJumps.stream().anyMatch(jump -> jump.from() <= time && time <= jump.to() + reach);
  }

  double seconds(long time) {
    return (time - start) / 1e9;
  }
}
