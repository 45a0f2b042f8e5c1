package dev.redlock.internal.node;

import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Round;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What waits to be sent to one node, in three lanes: renewals; then whatever frees a lock or has a
 * place in its queue; then new grants. So no burst of callers can cost a held lease.
 *
 * <p>What must stay in order shares a lane: a waiter's entries and its exit, a grant that carries
 * an entry and its release, and a new grant and its confirm. A new grant, which has no entry, that
 * its release has overtaken is never sent.
 */
final class SendQueue {
  private final ArrayDeque<Round> renewals = new ArrayDeque<>();
  private final ArrayDeque<Round> exits = new ArrayDeque<>();
  private final ArrayDeque<Round> grants = new ArrayDeque<>();
  private final List<ArrayDeque<Round>> lanes = List.of(renewals, exits, grants);

  int size() {
    return renewals.size() + exits.size() + grants.size();
  }

  void add(Round round) {
    laneOf(round.op()).addLast(round);
  }

  /** Puts back a round that was taken before all those that are still here. */
  void putBack(Round round) {
    laneOf(round.op()).addFirst(round);
  }

  @Nullable Round poll() {
    return (!renewals.isEmpty() ? renewals : !exits.isEmpty() ? exits : grants).poll();
  }

  /** Fails every round, and keeps the releases. A queue entry expires soon by itself. */
  void failAll(Consumer<Round> fail) {
    for (ArrayDeque<Round> lane : lanes) {
      lane.forEach(fail);
      lane.removeIf(round -> !(round.op() instanceof Op.Release));
    }
  }

  private ArrayDeque<Round> laneOf(Op op) {
    if (op instanceof Op.Grant grant) {
      return grant.position().queued() ? exits : grants;
    }
    return op instanceof Op.Renew ? renewals : op instanceof Op.Confirm ? grants : exits;
  }
}
