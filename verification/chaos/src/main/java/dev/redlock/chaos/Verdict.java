package dev.redlock.chaos;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;

/** Judges a history. */
final class Verdict {
  private static final int MIN_UPDATES_A_SECOND = 3;
  private static final int MAX_STALL_SECONDS = 30;

  private final History history;
  private final List<String> failures = new ArrayList<>();
  private int overlapsNearJumps;
  private int overlapsElsewhere;
  private int tokenFaults;
  private long longestStall;

  Verdict(History history) {
    this.history = history;
    checkValidity();
    checkTokens();
    checkSet();
    checkThatEnoughHappened();
  }

  /** Empty if the run passed. */
  List<String> failures() {
    return failures;
  }

  /** The figures of the run, with the names that docs/chaos.md gives them. */
  List<String> summary() {
    Setup setup = history.setup();
    List<String> lines = new ArrayList<>();
    for (Fault.Kind kind : setup.faults()) {
      lines.add("%5s  %s".formatted(history.count(kind), kind.description()));
    }
    long nearJumps =
        history.holds().stream().filter(hold -> history.nearJump(hold.acquired())).count();
    lines.add("updates acknowledged: " + history.acknowledged().size());
    lines.add("updates lost: " + history.lost().size());
    lines.add("writes refused as stale: " + history.refused().size());
    lines.add(
        "overlaps of validity: %s, and %s near a clock jump"
            .formatted(overlapsElsewhere, overlapsNearJumps));
    lines.add("tokens out of order: " + tokenFaults);
    lines.add("leases near a clock jump: %s of %s".formatted(nearJumps, history.holds().size()));
    lines.add(
        String.format(Locale.ROOT, "longest time without an update: %.1f s", longestStall / 1e9));
    lines.add("faults on nodes: " + count(setup.nodeFaults()));
    lines.add("cuts of the network: " + count(setup.networkFaults()));
    lines.add("workers frozen: " + count(Setup.PAUSES));
    return lines;
  }

  private long count(List<Fault.Kind> kinds) {
    return kinds.stream().mapToLong(history::count).sum();
  }

  private void checkValidity() {
    List<Hold> valid = new ArrayList<>();
    Hold previous = null;
    for (Hold hold : history.holds().stream().filter(Hold::wasValid).toList()) {
      boolean excused = history.nearJump(hold.acquired());
      valid.removeIf(earlier -> earlier.validUntil() <= hold.acquired());
      for (Hold earlier : valid) {
        if (excused) {
          overlapsNearJumps++;
        } else {
          overlapsElsewhere++;
          failures.add("two valid leases at once: " + show(earlier) + " and " + show(hold));
        }
      }
      // Two leases that a jump made valid at once may come to their workers in either order.
      if (!excused && previous != null && hold.token() < previous.token()) {
        tokenFault("a token went back", previous, hold);
      }
      valid.add(hold);
      previous = hold;
    }
  }

  /** No clock excuses a token at or below one that was handed out before it was asked for. */
  private void checkTokens() {
    List<Hold> byAcquisition = history.holds();
    Map<Long, Hold> byToken = new HashMap<>();
    Hold highest = null;
    int next = 0;
    for (Hold hold :
        byAcquisition.stream().sorted(Comparator.comparingLong(Hold::requested)).toList()) {
      for (; byAcquisition.get(next).acquired() < hold.requested(); next++) {
        if (highest == null || byAcquisition.get(next).token() > highest.token()) {
          highest = byAcquisition.get(next);
        }
      }
      if (highest != null && hold.token() < highest.token()) {
        tokenFault("a token went back", highest, hold);
      }
      Hold twin = byToken.put(hold.token(), hold);
      if (twin != null) {
        tokenFault("a token was given twice", twin, hold);
      }
    }
  }

  private void tokenFault(String what, Hold earlier, Hold later) {
    tokenFaults++;
    failures.add(what + ": " + show(earlier) + ", then " + show(later));
  }

  private void checkSet() {
    List<Hold> lost = history.lost();
    if (history.fenced() && !lost.isEmpty()) {
      failures.add("acknowledged updates were lost, first that of " + show(lost.getFirst()));
    }
    int strangers =
        history.finalSet().cardinality() - (history.acknowledged().size() - lost.size());
    if (strangers != 0) {
      failures.add("the set has elements that were never acknowledged: " + strangers);
    }
  }

  private void checkThatEnoughHappened() {
    long needed = (long) (history.seconds(history.end()) * MIN_UPDATES_A_SECOND);
    if (history.acknowledged().size() < needed) {
      failures.add("too little happened: fewer than " + needed + " updates were acknowledged");
    }
    long[] progress =
        LongStream.concat(
                LongStream.of(history.start(), history.end()),
                history.acknowledged().stream().mapToLong(Hold::finished))
            .sorted()
            .toArray();
    for (int i = 1; i < progress.length; i++) {
      longestStall = Math.max(longestStall, progress[i] - progress[i - 1]);
      if (progress[i] - progress[i - 1] > MAX_STALL_SECONDS * 1e9) {
        failures.add(
            "nothing was acknowledged from %s to %s"
                .formatted(time(progress[i - 1]), time(progress[i])));
      }
    }
    for (Fault.Kind kind : history.setup().faults()) {
      if (history.count(kind) == 0) {
        failures.add("too little happened: no " + kind.description());
      }
    }
    if (history.fenced() && history.refused().isEmpty()) {
      failures.add("too little happened: no stale holder came to the guard. Run for longer");
    }
    if (!history.fenced() && history.lost().isEmpty()) {
      failures.add("nothing was lost without the guard, so this run could not have seen a loss");
    }
  }

  private String show(Hold hold) {
    return "worker %s with token %s (valid %s to %s)"
        .formatted(hold.worker() + 1, hold.token(), time(hold.acquired()), time(hold.validUntil()));
  }

  private String time(long time) {
    return String.format(Locale.ROOT, "%.4f s", history.seconds(time));
  }
}
