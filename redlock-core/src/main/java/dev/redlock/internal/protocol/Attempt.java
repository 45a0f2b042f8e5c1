package dev.redlock.internal.protocol;

/**
 * One try at a quorum, under an owner of its own: grant, then confirm where the nodes' tokens
 * differ, then extend for a "hold at least". It ends in a {@link Hold} or is rolled back.
 */
final class Attempt {

  private final Client client;
  private final LocalQueue queue;
  private final Waiter waiter;
  private final TouchedNodes touchedNodes;
  private final long start;
  private final long ttlMillis;
  private long token;

  Attempt(Client client, LocalQueue queue, Waiter waiter, int slot) {
    this.client = client;
    this.queue = queue;
    this.waiter = waiter;
    this.touchedNodes = new TouchedNodes(client, new Holder(queue.spec(), client.newOwner(), slot));
    // Noted before anything is sent, so no key can expire earlier than validity assumes.
    this.start = client.environment().nanos();
    this.ttlMillis = Math.min(client.leaseTime(), waiter.limits().atMost()) / Times.MILLI;
  }

  Holder holder() {
    return touchedNodes.holder();
  }

  Waiter waiter() {
    return waiter;
  }

  long start() {
    return start;
  }

  void begin(QueuePosition position) {
    touchedNodes.send(
        new Op.Grant(holder(), ttlMillis, client.hint(), position), this::judgeGrants);
  }

  /** Undoes whatever the nodes have granted or will. Replies that come later are ignored. */
  void rollBack() {
    touchedNodes.erase(0, queue.queuedAs(), () -> {});
  }

  private boolean judgeGrants(Round grants) {
    if (touchedNodes.isErased()) {
      return true;
    }
    int granted = grants.count(Reply.Granted.class);
    Vote vote = grants.vote(granted);
    if (vote == Vote.WON) {
      chooseToken(grants);
      return true;
    }
    // Lost is not yet busy: that takes a quorum of nodes that voted either way.
    Vote turnout = grants.vote(granted + grants.count(Reply.Refused.class));
    if (vote == Vote.PENDING || turnout == Vote.PENDING) {
      return false;
    }
    touchedNodes.untouch(grants.bitsOf(Reply.Refused.class));
    fail(
        turnout == Vote.WON
            ? AttemptFailure.refused(grants)
            : AttemptFailure.unavailable("too few nodes voted", grants, true));
    return true;
  }

  /** The token must be on a quorum, so that every later quorum meets it and goes higher. */
  private void chooseToken(Round grants) {
    for (int node = 0; node < grants.size(); node++) {
      if (grants.reply(node) instanceof Reply.Granted grant) {
        token = Math.max(token, grant.token());
      }
    }
    client.sawToken(token);
    int exact = 0;
    for (int node = 0; node < grants.size(); node++) {
      exact += grants.reply(node) instanceof Reply.Granted grant && grant.token() == token ? 1 : 0;
    }
    if (grants.vote(exact) == Vote.WON) {
      holdAtLeast(grants);
    } else {
      touchedNodes.send(
          new Op.Confirm(holder(), token), confirms -> judgeConfirms(grants, confirms));
    }
  }

  private boolean judgeConfirms(Round grants, Round confirms) {
    if (touchedNodes.isErased()) {
      return true;
    }
    int acknowledged = 0;
    for (int node = 0; node < confirms.size(); node++) {
      // A node that granted above the token may have seen an earlier holder's token above it too.
      if (confirms.reply(node) instanceof Reply.Done
          && grants.reply(node) instanceof Reply.Granted grant
          && grant.token() <= token) {
        acknowledged++;
      }
    }
    Vote vote = confirms.vote(acknowledged);
    if (vote == Vote.WON) {
      holdAtLeast(confirms);
    } else if (vote == Vote.LOST) {
      fail(AttemptFailure.unavailable("too few nodes confirmed the token", confirms, false));
    }
    return vote != Vote.PENDING;
  }

  /** Only now, as a long key from an attempt that then failed would block the lock for nothing. */
  private void holdAtLeast(Round last) {
    long atLeast = waiter.limits().atLeast();
    long keepUntil = atLeast == 0 ? 0 : client.environment().nanos() + atLeast;
    long term = waiter.limits().fixedTerm() ? waiter.limits().atMost() : 0;
    if (keepUntil <= start + ttlMillis * Times.MILLI && term <= client.leaseTime()) {
      finish(last, keepUntil);
      return;
    }
    Renewal.send(
        touchedNodes,
        Times.ceilMillis(Math.max(atLeast, term)),
        token,
        (result, round) -> {
          if (touchedNodes.isErased()) {
            return;
          }
          if (result == Renewal.RENEWED) {
            finish(round, keepUntil);
          } else {
            fail(
                AttemptFailure.unavailable(
                    "too few nodes recorded how long to hold it", round, false));
          }
        });
  }

  private void finish(Round last, long keepUntil) {
    long now = client.environment().nanos();
    if (now >= Times.validUntil(start, ttlMillis) - Times.margin(ttlMillis)) {
      String why = "acquiring took " + (now - start) / Times.MILLI + " ms";
      fail(AttemptFailure.unavailable(why + " of a lease of " + ttlMillis + " ms", last, true));
      return;
    }
    long limit = Times.plus(start, waiter.limits().atMost());
    queue.won(
        this,
        new Hold(
            client,
            queue,
            touchedNodes,
            token,
            start,
            ttlMillis,
            keepUntil,
            limit,
            waiter.limits().fixedTerm()));
  }

  private void fail(AttemptFailure failure) {
    rollBack();
    queue.lost(this, failure);
  }
}
