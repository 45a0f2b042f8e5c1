package dev.redlock.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each test spoils a sound history of ten seconds in one way. Times are in milliseconds. */
class VerdictTest {
  private static final long MILLI = 1_000_000;

  private final List<Hold> holds = new ArrayList<>();
  private final List<Fault> faults = new ArrayList<>();
  private final List<Fault> jumps = new ArrayList<>();
  private final BitSet set = new BitSet();
  private boolean fenced = true;
  private long end = 10_000;

  @BeforeEach
  void recordASoundHistory() {
    for (int start = 0; start < end; start += 10) {
      hold(start + 1, start, start, start + 5, start != 0);
    }
    for (Fault.Kind kind : Fault.Kind.values()) {
      faults.add(new Fault(kind, List.of(0), 0, 1));
    }
  }

  @Test
  void aSoundHistoryPasses() {
    assertThat(failures()).isEmpty();
  }

  @Test
  void aLostUpdateFailsAFencedRunAndIsRequiredOfAnUnfencedOne() {
    fenced = false;
    assertFailsWith("nothing was lost");
    set.clear(7);
    assertThat(failures()).isEmpty();
    fenced = true;
    assertFailsWith("were lost");
  }

  @Test
  void aRefusedWriteInTheSetFails() {
    set.set(0);
    assertFailsWith("never acknowledged");
  }

  @Test
  void anOverlapFailsUnlessAClockJustJumped() {
    hold(5002, 5001, 5001, 5004, true);
    assertFailsWith("two valid leases");
    jumpAt(1000);
    jumpAt(5100);
    assertFailsWith("two valid leases");
    jumpAt(4900);
    assertThat(failures()).isEmpty();
  }

  @Test
  void aLongLeaseIsComparedWithAllThatItCovers() {
    hold(5002, 5006, 5006, 5035, true);
    assertThat(failures()).hasSize(3).allMatch(failure -> failure.contains("two valid leases"));
  }

  @Test
  void aWaiterWithALowerTokenThanItsPredecessorFails() {
    hold(4995, 4000, 5006, 5008, true);
    assertFailsWith("went back");
  }

  @Test
  void noJumpExcusesATokenBelowOneThatWasGivenBeforeTheRequest() {
    jumpAt(4900);
    hold(4995, 5006, 5006, 5008, true);
    assertFailsWith("went back");
  }

  @Test
  void aTokenThatIsGivenTwiceFails() {
    hold(5001, 5006, 5006, 5008, true);
    assertFailsWith("given twice");
  }

  @Test
  void aRunWithoutOneKindOfFaultFails() {
    faults.remove(0);
    assertFailsWith("no node killed");
  }

  @Test
  void aRunThatNeverNeededTheGuardFails() {
    holds.remove(0);
    assertFailsWith("no stale holder");
  }

  @Test
  void aRunWithFewUpdatesFails() {
    holds.subList(10, holds.size()).clear();
    set.clear(10, set.length());
    assertFailsWith("fewer than 30 updates");
  }

  @Test
  void aLockThatStopsWorkingFails() {
    end = 60_000;
    assertFailsWith("nothing was acknowledged from 9.9950 s");
  }

  private void hold(long token, long requested, long from, long to, boolean acknowledged) {
    int element = holds.size();
    holds.add(
        new Hold(
            0,
            element,
            token,
            requested * MILLI,
            from * MILLI,
            to * MILLI,
            to * MILLI,
            acknowledged));
    set.set(element, acknowledged);
  }

  private void jumpAt(long time) {
    jumps.add(new Fault(Fault.Kind.CLOCK, List.of(0), time * MILLI, time * MILLI));
  }

  private List<String> failures() {
    return new Verdict(
            new History(Setup.FIVE_NODES, fenced, 0, end * MILLI, holds, faults, jumps, set))
        .failures();
  }

  private void assertFailsWith(String text) {
    assertThat(failures()).singleElement().asString().contains(text);
  }
}
