package dev.redlock.internal.protocol;

import dev.redlock.LockMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Why an attempt failed, and what it learned for the next one.
 *
 * @param verdict what the caller hears, if it is {@code settled}
 * @param settled false if the vote may have been split, so that a quick retry can win
 * @param holderOnQuorum whether a quorum shows one holder; other permits may look free all the same
 * @param retry nanoseconds until enough of what stands in the way has expired
 * @param highestTicket the highest that a quorum shows
 * @param nameIndex which of a multi-lock's names is in the way
 * @param freeSlots other slots to try, those that most nodes show as free first
 * @param obstacles what the nodes that refused show; empty if too few nodes voted
 */
record AttemptFailure(
    Round round,
    Outcome verdict,
    boolean settled,
    boolean holderOnQuorum,
    long retry,
    long highestTicket,
    int nameIndex,
    List<Integer> freeSlots,
    Set<String> obstacles) {

  static AttemptFailure unavailable(String why, Round round, boolean settled) {
    Outcome verdict = new Outcome.Unavailable(why, round.causes());
    return new AttemptFailure(
        round, verdict, settled, false, Times.FOREVER, 0, 0, List.of(), Set.of());
  }

  /** Reads a grant round in which a quorum voted and too few of them granted. */
  static AttemptFailure refused(Round round) {
    List<Reply.Refused> refusals = new ArrayList<>();
    Set<String> obstacles = new HashSet<>();
    long highestTicket = 0;
    for (int node = 0; node < round.size(); node++) {
      if (round.reply(node) instanceof Reply.Refused refusal) {
        refusals.add(refusal);
        obstacles.add(refusal.holder());
        highestTicket = Math.max(highestTicket, refusal.highestTicket());
      } else if (round.reply(node) instanceof Reply.Granted grant) {
        highestTicket = Math.max(highestTicket, grant.highestTicket());
      }
    }

    Reply.Refused commonest = refusals.getFirst();
    int commonestCount = 0;
    int byQueue = 0;
    int mostAlike = 0;
    for (Reply.Refused refusal : refusals) {
      int alike = 0;
      int count = 0;
      for (Reply.Refused other : refusals) {
        if (other.holder().equals(refusal.holder())) {
          alike++;
          count += other.freeSlots().isEmpty() ? 1 : 0;
        }
      }
      mostAlike = Math.max(mostAlike, alike);
      if (refusal.holder().isEmpty()) {
        byQueue++;
      } else if (count > commonestCount || commonest.holder().isEmpty()) {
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
        round,
        otherCapacity
            ? new Outcome.OtherCapacity(commonest.permits())
            : new Outcome.Busy(commonest.holder()),
        commonestCount + byQueue >= quorum,
        mostAlike >= quorum,
        retry(refusals, quorum - round.count(Reply.Granted.class)),
        highestTicket,
        commonest.nameIndex(),
        freeSlots(refusals),
        obstacles);
  }

  /** Whether a quorum voted, so that the caller can take a ticket. */
  boolean wasRefused() {
    return !obstacles.isEmpty();
  }

  private static List<Integer> freeSlots(List<Reply.Refused> refusals) {
    Map<Integer, Integer> freeOn = new LinkedHashMap<>();
    for (Reply.Refused refusal : refusals) {
      refusal.freeSlots().forEach(slot -> freeOn.merge(slot, 1, Integer::sum));
    }
    List<Integer> slots = new ArrayList<>(freeOn.keySet());
    if (slots.size() > 1) {
      slots.sort(Comparator.comparingInt(slot -> -freeOn.getOrDefault(slot, 0)));
    }
    return slots;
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
