package dev.redlock.internal.protocol;

import dev.redlock.LockMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Why an attempt failed, and what it learned for the next.
 *
 * @param verdict what the caller hears if there is no further attempt
 * @param settled false where the vote may have been split, so that a quick retry can win
 * @param retry nanoseconds until enough of what stands in the way has expired
 * @param highestTicket the highest that a quorum shows
 * @param takenSlots the slots that nodes show as taken, once for each such node
 */
record AttemptFailure(
    Outcome verdict, boolean settled, long retry, long highestTicket, List<Integer> takenSlots) {

  static AttemptFailure unavailable(String why, Round round, boolean settled) {
    return new AttemptFailure(
        new Outcome.Unavailable(why, round.causes()), settled, Times.FOREVER, 0, List.of());
  }

  /** Reads a grant round in which a quorum voted and too few of them granted. */
  static AttemptFailure refused(Round round) {
    List<Reply.Refused> refusals = new ArrayList<>();
    List<Integer> takenSlots = new ArrayList<>();
    long highestTicket = 0;
    for (int node = 0; node < round.size(); node++) {
      if (round.reply(node) instanceof Reply.Refused refusal) {
        refusals.add(refusal);
        takenSlots.addAll(refusal.takenSlots());
        highestTicket = Math.max(highestTicket, refusal.highestTicket());
      } else if (round.reply(node) instanceof Reply.Granted grant) {
        highestTicket = Math.max(highestTicket, grant.highestTicket());
      }
    }

    Reply.Refused commonest = refusals.get(0);
    int commonestCount = 0;
    int byQueue = 0;
    for (Reply.Refused refusal : refusals) {
      if (refusal.holder().isEmpty()) {
        byQueue++;
        continue;
      }
      int count = 0;
      for (Reply.Refused other : refusals) {
        count += other.holder().equals(refusal.holder()) && other.takenSlots().isEmpty() ? 1 : 0;
      }
      if (count > commonestCount || commonest.holder().isEmpty()) {
        commonest = refusal;
        commonestCount = count;
      }
    }

    int quorum = Vote.quorum(round.size());
    LockSpec spec = round.op().spec();
    boolean otherCapacity =
        spec.mode() == LockMode.PERMIT
            && commonest.permits() != 0
            && commonest.permits() != spec.capacity();
    return new AttemptFailure(
        otherCapacity
            ? new Outcome.OtherCapacity(commonest.permits())
            : new Outcome.Busy(commonest.holder()),
        commonestCount + byQueue >= quorum,
        retry(refusals, quorum - round.count(Reply.Granted.class)),
        highestTicket,
        takenSlots);
  }

  private static long retry(List<Reply.Refused> refusals, int missing) {
    long[] expiries = new long[refusals.size()];
    for (int i = 0; i < expiries.length; i++) {
      long millis = refusals.get(i).retry();
      boolean soon = millis >= 0 && millis < Integer.MAX_VALUE;
      expiries[i] = soon ? (millis + 2) * Times.MILLI : Times.FOREVER;
    }
    Arrays.sort(expiries);
    return expiries[missing - 1];
  }
}
