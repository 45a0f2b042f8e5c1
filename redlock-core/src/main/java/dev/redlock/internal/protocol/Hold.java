package dev.redlock.internal.protocol;

import dev.redlock.LossReason;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A lease from its grant to its end: validity, renewal, loss and release. */
public final class Hold {

  /** Hears what happens to a hold, inside the step. It must not call back into the protocol. */
  public interface Observer {
    /** A renewal got no quorum. */
    void renewalFailed(List<Health> nodes);

    /** The hold ended without a release. Called at most once. */
    void lost(LossReason loss);
  }

  private final Client client;
  private final LocalQueue queue;
  private final TouchedNodes touchedNodes;
  private final long token;
  private final boolean fixedTerm;
  private final Validity validity;
  private long margin;
  private long keepUntil;
  private long limit;
  private volatile boolean reachesLimit;
  private volatile long stalledAtRenewal;
  private boolean ended;
  private @Nullable Observer observer;
  private Environment.@Nullable Timer timer;

  Hold(
      Client client,
      LocalQueue queue,
      TouchedNodes touchedNodes,
      long token,
      long start,
      long ttlMillis,
      long keepUntil,
      long limit,
      boolean fixedTerm) {
    this.client = client;
    this.queue = queue;
    this.touchedNodes = touchedNodes;
    this.token = token;
    this.validity = new Validity(Times.validUntil(start, ttlMillis));
    this.keepUntil = keepUntil;
    this.limit = limit;
    this.fixedTerm = fixedTerm;
    renewedAt(start, ttlMillis);
  }

  /** Where the holder stands. Any thread may ask. */
  public Holder holder() {
    return touchedNodes.holder();
  }

  /** The fencing token. Any thread may ask. */
  public long token() {
    return token;
  }

  /** Nanoseconds of validity left; once 0, always 0. Any thread may ask. */
  public long remaining() {
    return validity.remaining(client.environment());
  }

  /** Whether its release has been sent. */
  public boolean isFreed() {
    return touchedNodes.isErased();
  }

  /** Sets who hears of this hold. Call it on {@link Outcome.Acquired}. */
  public void observe(Observer observer) {
    this.observer = observer;
  }

  /** Reports the loss now, where validity has run out and no timer has noticed yet. */
  public void noticeExpiry() {
    if (remaining() == 0) {
      lose(causeOfExpiry());
    }
  }

  /**
   * Ends the hold and frees the lock, as far as its "hold at least" allows.
   *
   * @param done runs once a quorum has let go, or cannot
   * @return whether it was valid until now
   */
  public boolean release(Runnable done) {
    // Invalid first: from the first node that lets go, another client may win.
    boolean valid = validity.close(client.environment());
    if (!valid) {
      lose(causeOfExpiry());
    }
    free(done);
    if (end()) {
      queue.vacated(this, true);
    }
    return valid;
  }

  /** Whether the lock stays taken until its limit, unless it is released. Any thread may ask. */
  public boolean hasFixedTerm() {
    return fixedTerm;
  }

  /** Nanoseconds for which a release would still keep the lock taken. */
  public long atLeastLeft() {
    return Math.max(0, keepUntil - client.environment().nanos());
  }

  /** Ends the hold and leaves the lock taken. Returns false if it was lost before that. */
  public boolean detach() {
    if (!validity.close(client.environment())) {
      lose(causeOfExpiry());
      return false;
    }
    end();
    queue.vacated(this, false);
    return true;
  }

  /** For a hold that never reached its caller: its release frees the lock at once. */
  public void forgoAtLeast() {
    keepUntil = 0;
  }

  /**
   * Replaces the limits, counting from now.
   *
   * @param then gets each node's cause where no quorum recorded them and the hold goes on; else
   *     none
   */
  public void changeLimits(Limits limits, Consumer<List<Health>> then) {
    noticeExpiry();
    if (ended) {
      then.accept(List.of());
      return;
    }
    long now = client.environment().nanos();
    keepUntil = limits.atLeast() == 0 ? 0 : now + limits.atLeast();
    limit = Times.plus(now, limits.atMost());
    validity.cap(limit);
    margin = Math.min(margin, Times.margin(limits.atMost() / Times.MILLI));
    reachesLimit = limit - now <= remaining() + margin;
    renew(Times.ceilMillis(limits.atLeast()), then);
  }

  /** Ends the hold and tells its holder. The keys stay, as its work may still be running. */
  public void lose(LossReason loss) {
    if (!end()) {
      return;
    }
    // The observer first: a thread that found validity closed would take that for an expiry.
    if (observer != null) {
      observer.lost(loss);
    }
    validity.close(client.environment());
    if (loss == LossReason.HOLD_LIMIT) {
      // The keys expire by then, unless the limit was moved forward.
      timer = client.environment().schedule(limit, () -> free(() -> {}));
    }
    queue.vacated(this, false);
  }

  private boolean end() {
    boolean first = !ended;
    ended = true;
    if (first) {
      cancelTimer();
    }
    return first;
  }

  private void free(Runnable done) {
    cancelTimer();
    // The line hears of a live hold's release at once, and of a lost one's from the nodes.
    touchedNodes.erase(Times.ceilMillis(atLeastLeft()), ended ? "" : queue.queuedAs(), done);
  }

  private void renewedAt(long start, long ttlMillis) {
    margin = Times.margin(ttlMillis);
    stalledAtRenewal = client.environment().stalledNanos();
    reachesLimit = limit - start <= client.leaseTime();
    plan(reachesLimit ? Times.FOREVER : start + client.leaseTime() / 3);
  }

  /** Renews at {@code renewal}, unless the time to give up comes first. */
  private void plan(long renewal) {
    cancelTimer();
    long giveUp = client.environment().nanos() + remaining() - margin;
    timer =
        renewal < giveUp
            ? client.environment().schedule(renewal, () -> renew(0, causes -> {}))
            : client.environment().schedule(giveUp, () -> lose(causeOfExpiry()));
  }

  private void renew(long keepMillis, Consumer<List<Health>> then) {
    noticeExpiry();
    if (ended) {
      then.accept(List.of());
      return;
    }
    long start = client.environment().nanos();
    long ttlMillis = Math.max(1, Math.min(client.leaseTime(), limit - start) / Times.MILLI);
    long limitAtStart = limit;
    plan(Times.FOREVER);
    Renewal.send(
        touchedNodes,
        Math.max(ttlMillis, fixedTerm ? Times.ceilMillis(limit - start) : keepMillis),
        token,
        (result, round) -> {
          // A round from before the limits changed must not carry validity past the new ones.
          if (!ended && limit == limitAtStart) {
            conclude(result, round, start, ttlMillis);
          }
          then.accept(result == Renewal.FAILED && !ended ? round.causes() : List.of());
        });
  }

  private void conclude(Renewal result, Round round, long start, long ttlMillis) {
    switch (result) {
      case RENEWED -> {
        // After a gap in validity somebody else may have held the lock, whatever the nodes say now.
        if (validity.extend(Times.validUntil(start, ttlMillis), client.environment())) {
          renewedAt(start, ttlMillis);
        } else {
          lose(causeOfExpiry());
        }
      }
      case TAKEN_OVER -> lose(remaining() == 0 ? causeOfExpiry() : LossReason.TAKEN_OVER);
      case REVOKED -> lose(LossReason.REVOKED);
      case FAILED -> {
        if (observer != null) {
          observer.renewalFailed(round.causes());
        }
        // Ever closer together: few tries in all, and one soon before the end.
        long pause = Math.max((remaining() - margin) / 5, 5 * Times.MILLI);
        plan(client.environment().nanos() + pause);
      }
    }
  }

  /** Why validity has run out, if it has. Any thread may ask. */
  public LossReason causeOfExpiry() {
    if (reachesLimit) {
      return LossReason.HOLD_LIMIT;
    }
    long stalled = client.environment().stalledNanos() - stalledAtRenewal;
    return stalled >= client.leaseTime() / 3
        ? LossReason.PROCESS_PAUSED
        : LossReason.QUORUM_UNAVAILABLE;
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}
