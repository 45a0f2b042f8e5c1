package dev.redlock.chaos;

import static dev.redlock.chaos.Fault.Kind.CLOCK;
import static dev.redlock.chaos.Fault.Kind.CUT;
import static dev.redlock.chaos.Fault.Kind.EVICT;
import static dev.redlock.chaos.Fault.Kind.FAILOVER;
import static dev.redlock.chaos.Fault.Kind.FREEZE;
import static dev.redlock.chaos.Fault.Kind.KILL;
import static dev.redlock.chaos.Fault.Kind.MOVE;
import static dev.redlock.chaos.Fault.Kind.WIPE;

import dev.redlock.chaos.Fault.Kind;
import java.util.List;
import java.util.stream.Stream;

/** A kind of deployment: how many nodes vote, and which faults strike them and their network. */
record Setup(int nodes, List<Kind> nodeFaults, List<Kind> networkFaults) {
  static final Setup FIVE_NODES = new Setup(5, List.of(KILL, WIPE, FREEZE, CLOCK), List.of(CUT));
  static final Setup FULL_CACHE = new Setup(1, List.of(KILL, WIPE, FREEZE, EVICT), List.of(CUT));

  /** Members tell clients their real addresses, so no proxy can stand between them. */
  static final Setup CLUSTER = new Setup(3, List.of(KILL, WIPE, FREEZE, FAILOVER, MOVE), List.of());

  static final List<Kind> PAUSES =
      List.of(Kind.PAUSE_BEFORE_CLAIM, Kind.PAUSE_AFTER_READ, Kind.PAUSE_ANYWHERE);

  /** Every kind of fault that a run must contain. */
  List<Kind> faults() {
    return Stream.of(nodeFaults, networkFaults, PAUSES).flatMap(List::stream).toList();
  }
}
