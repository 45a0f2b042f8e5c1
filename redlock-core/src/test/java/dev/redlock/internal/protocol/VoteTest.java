package dev.redlock.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class VoteTest {

  @Test
  void aVoteIsDecidedExactlyWhenEveryWayToFinishItAgrees() {
    for (int nodes = 1; nodes <= 9; nodes++) {
      for (int yes = 0; yes <= nodes; yes++) {
        for (int pending = 0; yes + pending <= nodes; pending++) {
          boolean canWin = false;
          boolean canLose = false;
          for (int more = 0; more <= pending; more++) {
            boolean majority = yes + more > nodes - (yes + more);
            canWin |= majority;
            canLose |= !majority;
          }
          assertThat(Vote.of(yes, pending, nodes))
              .as("%d yes and %d pending of %d", yes, pending, nodes)
              .isEqualTo(canWin && canLose ? Vote.PENDING : canWin ? Vote.WON : Vote.LOST);
        }
      }
    }
  }
}
