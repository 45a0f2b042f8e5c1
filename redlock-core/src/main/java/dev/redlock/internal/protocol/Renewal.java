package dev.redlock.internal.protocol;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The result of asking the nodes to extend an owner's keys. */
enum Renewal {
  RENEWED,
  TAKEN_OVER,
  REVOKED,
  FAILED;

  static void send(
      TouchedNodes touchedNodes, Op.Renew op, long validUntil, BiConsumer<Renewal, Round> then) {
    touchedNodes.send(
        op,
        validUntil,
        round -> {
          Renewal result = judge(round);
          if (result != null) {
            then.accept(result, round);
          }
          return result != null;
        });
  }

  private static @Nullable Renewal judge(Round round) {
    if (round.count(Reply.Revoked.class) > 0) {
      return REVOKED;
    }
    Vote ours = round.vote(round.count(Reply.Done.class));
    Vote theirs = round.vote(round.count(Reply.Refused.class));
    if (ours == Vote.WON) {
      return RENEWED;
    }
    if (theirs == Vote.WON) {
      return TAKEN_OVER;
    }
    return ours == Vote.LOST && theirs == Vote.LOST ? FAILED : null;
  }
}
