package dev.redlock.internal.protocol;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one owner has on each node.
 *
 * <p>Every node that an operation left for gets the release, whether or not it answered. An
 * operation that has not left by then is dropped, unless it carries a queue entry. So a node that
 * lags or is frozen is spared both.
 */
final class TouchedNodes {
  private final Client client;
  private final Holder holder;
  private int touched; // a bit for each node
  private boolean erased;

  /** Until when each node is known to keep others out, even if it loses its data meanwhile. */
  private final long[] keepsOthersOutUntil;

  /** A grant that carries a queue entry, and so goes out even after its owner has let go. */
  private @Nullable Round queuedGrant;

  private @Nullable Round lostGrants;

  TouchedNodes(Client client, Holder holder) {
    this.client = client;
    this.holder = holder;
    this.keepsOthersOutUntil = new long[client.nodes().size()];
  }

  Holder holder() {
    return holder;
  }

  /** Sends {@code op}. Each node whose yes is counted keeps others out until {@code validUntil}. */
  void send(Op op, long validUntil, Predicate<Round> judge) {
    Round round = new Round(client.nodes(), op, this, validUntil, judge);
    if (op instanceof Op.Grant grant && grant.position().queued()) {
      queuedGrant = round;
    }
    round.sendToAll();
  }

  void touch(int node) {
    touched |= 1 << node;
  }

  /**
   * Spares the nodes that have refused these grants, or do so before the release leaves for them.
   * No renewal can have re-created the hold there.
   */
  void lost(Round grants) {
    touched &= ~grants.bitsOf(Reply.Refused.class);
    lostGrants = grants;
  }

  void counted(int node, long validUntil) {
    keepsOthersOutUntil[node] = Math.max(keepsOthersOutUntil[node], validUntil);
  }

  /** Whether the node is known to keep others out both now and at {@code time}. */
  boolean keepsOthersOut(int node, long time) {
    return Math.max(client.environment().nanos(), time) < keepsOthersOutUntil[node];
  }

  boolean isErased() {
    return erased;
  }

  /** Releases, and runs {@code done} once a quorum has let go or every node has had its say. */
  void erase(long keepMillis, String waiter, Runnable done) {
    erased = true;
    int targets = touched | (queuedGrant == null ? 0 : queuedGrant.pendingBits());
    if (targets == 0) {
      done.run();
      return;
    }
    Predicate<Round> judge =
        round -> {
          boolean over =
              round.pendingBits() == 0 || round.vote(round.count(Reply.Done.class)) == Vote.WON;
          if (over) {
            done.run();
          }
          return over;
        };
    Round release = new Round(client.nodes(), new Op.Release(holder, keepMillis, waiter), judge);
    release.undoes = lostGrants;
    release.sendTo(targets);
  }
}
