package dev.redlock.internal.protocol;

/**
 * One try at a quorum, under an owner of its own: grant, then confirm if the nodes' tokens differ,
 * then extend for a "hold at least" or a fixed term. It ends in a {@link Hold} or is rolled back.
 */
final class Attempt {
  private final Client client;
  private final LocalQueue queue;
  private final TouchedNodes touchedNodes;
  private final long start;
  private final long wallMicros;
  private final long ttlMillis;
  private Waiter waiter;
  private int spare;
  private long lastArrival;
  private boolean needsAllReplies;
  private long grantsTook;
  private long token;

  Attempt(Client client, LocalQueue queue, Waiter waiter, int slot) {
    this.client = client;
    this.queue = queue;
    this.waiter = waiter;
    this.wallMicros = client.environment().wallMicros();
    String owner = client.newOwner(wallMicros);
    this.touchedNodes = new TouchedNodes(client, new Holder(queue.spec(), owner, slot));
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

  /** How long the grant round took; 0 while it is open. */
  long grantsTook() {
    return grantsTook;
  }

  /**
   * Sends the grants.
   *
   * @param spareTokens how many tokens to reserve for waiters up to {@code lastWaiter}
   * @param hearAll whether to wait for every node before it reports a split vote
   */
  void begin(QueuePosition position, int spareTokens, long lastWaiter, boolean hearAll) {
    spare = waiter.limits().isNone() ? spareTokens : 0;
    lastArrival = lastWaiter;
    needsAllReplies = hearAll;
    long hint = client.hints().next(start, wallMicros);
    touchedNodes.send(
        new Op.Grant(holder(), ttlMillis, hint, position, spare),
        Times.validUntil(start, ttlMillis),
        this::judgeGrants);
  }

  /**
   * Whether this attempt is as good as one of its own for {@code other}, who was there at its
   * start.
   */
  boolean wouldServe(Waiter other) {
    return other.arrival <= lastArrival && other.limits().equals(waiter.limits());
  }

  void passTo(Waiter heir) {
    waiter.attempt = null;
    waiter = heir;
    heir.attempt = this;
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
    if (vote == Vote.PENDING) {
      return false;
    }
    AttemptFailure failure = null;
    if (vote == Vote.LOST) {
      // Report "busy" only if a quorum answered. Otherwise we cannot tell whether the lock is held.
      Vote turnout = grants.vote(granted + grants.count(Reply.Refused.class));
      if (turnout == Vote.PENDING) {
        return false;
      }
      failure =
          turnout == Vote.WON
              ? AttemptFailure.refused(grants)
              : AttemptFailure.unavailable("too few nodes voted", grants, true);
      if (needsAllReplies && !failure.settled() && grants.pendingBits() != 0) {
        return false;
      }
    }
    grantsTook = Math.max(1, client.environment().nanos() - start);
    if (failure == null) {
      chooseToken(grants);
    } else {
      touchedNodes.lost(grants);
      fail(failure);
    }
    return true;
  }

  /** The token must be on a quorum, so that every later quorum meets it and goes higher. */
  private void chooseToken(Round grants) {
    for (int node = 0; node < grants.size(); node++) {
      if (grants.reply(node) instanceof Reply.Granted grant) {
        token = Math.max(token, grant.token());
      }
    }
    client.hints().saw(token + spare);
    int exact = 0;
    for (int node = 0; node < grants.size(); node++) {
      if (grants.reply(node) instanceof Reply.Granted grant) {
        exact += grant.token() == token ? 1 : 0;
        spare = grant.fairWaiter() ? 0 : spare;
      }
    }
    if (grants.vote(exact) == Vote.WON) {
      extend(grants);
    } else {
      touchedNodes.send(
          new Op.Confirm(holder(), token, spare), 0, confirms -> judgeConfirms(grants, confirms));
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
      extend(confirms);
    } else if (vote == Vote.LOST) {
      fail(AttemptFailure.unavailable("too few nodes confirmed the token", confirms, false));
    }
    return vote != Vote.PENDING;
  }

  /** Only now, as a long key from an attempt that then failed would block the lock for nothing. */
  private void extend(Round last) {
    long atLeast = waiter.limits().atLeast();
    long keepUntil = atLeast == 0 ? 0 : client.environment().nanos() + atLeast;
    long term = waiter.limits().fixedTerm() ? waiter.limits().atMost() : 0;
    if (keepUntil <= start + ttlMillis * Times.MILLI && term <= client.leaseTime()) {
      finish(last, keepUntil);
      return;
    }
    Renewal.send(
        touchedNodes,
        new Op.Renew(holder(), Times.ceilMillis(Math.max(atLeast, term)), token),
        0,
        (result, round) -> {
          if (touchedNodes.isErased()) {
            return;
          }
          if (result == Renewal.RENEWED) {
            finish(round, keepUntil);
          } else {
            String why = "too few nodes recorded how long to hold it";
            fail(AttemptFailure.unavailable(why, round, false));
          }
        });
  }

  private void finish(Round last, long keepUntil) {
    long now = client.environment().nanos();
    Grant grant = new Grant(touchedNodes, token, start, now, ttlMillis, spare, lastArrival);
    if (now >= grant.validUntil() - Times.margin(ttlMillis)) {
      String why = "acquiring took " + (now - start) / Times.MILLI + " ms";
      fail(AttemptFailure.unavailable(why + " of a lease of " + ttlMillis + " ms", last, true));
      return;
    }
    queue.ended(this, new Hold(client, queue, grant, waiter.limits(), keepUntil), null);
  }

  private void fail(AttemptFailure failure) {
    rollBack();
    queue.ended(this, null, failure);
  }
}
