package dev.redlock.internal.protocol;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The nodes on which one owner may stand. Every node that an operation left for gets the release,
 * whether or not it answered. An operation that has not left by then never does, so a node that
 * lags or is frozen is spared both.
 */
final class TouchedNodes {

  private final Client client;
  private final Holder holder;
  private int touched; // a bit for each node
  private boolean erased;

  /** A grant that carries a queue entry, and so goes out even after its owner has let go. */
  private @Nullable Round queuedGrant;

  TouchedNodes(Client client, Holder holder) {
    this.client = client;
    this.holder = holder;
  }

  Holder holder() {
    return holder;
  }

  Round send(Op op, Predicate<Round> judge) {
    Round round = new Round(client.nodes(), op, this, judge);
    if (op instanceof Op.Grant grant && grant.position().queued()) {
      queuedGrant = round;
    }
    return round.sendToAll();
  }

  void touch(int node) {
    touched |= 1 << node;
  }

  /** Spares nodes that refused the grant, while no renewal can have re-created it there. */
  void untouch(int nodeBits) {
    touched &= ~nodeBits;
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
    new Round(client.nodes(), new Op.Release(holder, keepMillis, waiter), null, judge)
        .sendTo(targets);
  }
}
