package dev.redlock.internal.protocol;

import dev.redlock.LossReason;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Renews one {@link Hold} until its limit, and gives it up in time if that fails. */
final class Renewer {
  private final Client client;
  private final Hold hold;
  private final Grant grant;
  private final Validity validity;
  private long margin;
  private long limit;
  private volatile boolean reachesLimit;
  private volatile long stalledAtRenewal;
  private Environment.@Nullable Timer timer;

  private int roundsOpen;
  private boolean failing;
  private boolean repeatAtOnce;

  Renewer(Client client, Hold hold, Grant grant, Validity validity, Limits limits) {
    this.client = client;
    this.hold = hold;
    this.grant = grant;
    this.validity = validity;
    this.limit = Times.plus(grant.start(), limits.atMost());
    renewedAt(grant.start(), grant.ttlMillis());
  }

  /** Any thread may ask. */
  LossReason causeOfExpiry() {
    if (reachesLimit) {
      return LossReason.HOLD_LIMIT;
    }
    long stalled = client.environment().stalledNanos() - stalledAtRenewal;
    return stalled >= client.leaseTime() / 3
        ? LossReason.PROCESS_PAUSED
        : LossReason.QUORUM_UNAVAILABLE;
  }

  /** Whether the last renewal failed. */
  boolean isFailing() {
    return failing;
  }

  /** Whether a node has missed the last grant or renewal that succeeded. */
  boolean isMissingOn(int node) {
    return !grant.touchedNodes().keepsOthersOut(node, validity.end() - 1);
  }

  /** A node has come back or lost its data, so the next renewal must not wait for its turn. */
  void renewSoon() {
    if (roundsOpen > 0) {
      repeatAtOnce = true;
    } else if (!reachesLimit || hold.hasFixedTerm() || hold.atLeastLeft() > 0) {
      plan(client.environment().nanos());
    }
  }

  void changeLimits(Limits limits, Consumer<List<Health>> then) {
    long now = client.environment().nanos();
    limit = Times.plus(now, limits.atMost());
    validity.cap(limit);
    margin = Math.min(margin, Times.margin(limits.atMost() / Times.MILLI));
    reachesLimit = limit - now <= validity.remaining(client.environment()) + margin;
    renew(then);
  }

  /** For a hold that has ended. */
  void atLimit(Runnable task) {
    timer = client.environment().schedule(limit, task);
  }

  void cancelTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }

  private void renewedAt(long start, long ttlMillis) {
    failing = false;
    margin = Times.margin(ttlMillis);
    stalledAtRenewal = client.environment().stalledNanos();
    reachesLimit = limit - start <= client.leaseTime();
    plan(reachesLimit ? Times.FOREVER : start + client.leaseTime() / 3);
  }

  /** Renews at {@code renewal}, unless the time to give up comes first. */
  private void plan(long renewal) {
    cancelTimer();
    long giveUp = validity.end() - margin;
    timer =
        renewal < giveUp
            ? client.environment().schedule(renewal, () -> renew(causes -> {}))
            : client.environment().schedule(Math.max(0, giveUp), () -> hold.lose(causeOfExpiry()));
  }

  private void renew(Consumer<List<Health>> then) {
    hold.noticeExpiry();
    if (hold.hasEnded()) {
      then.accept(List.of());
      return;
    }
    long start = client.environment().nanos();
    long ttlMillis = Math.max(1, Math.min(client.leaseTime(), limit - start) / Times.MILLI);
    // With what is left of a term or a "hold at least", so that a node which forgot gets it back.
    long keyMillis = Times.ceilMillis(hold.hasFixedTerm() ? limit - start : hold.atLeastLeft());
    long limitAtStart = limit;
    plan(Times.FOREVER);
    roundsOpen++;
    repeatAtOnce = false;
    Renewal.send(
        grant.touchedNodes(),
        new Op.Renew(hold.holder(), Math.max(ttlMillis, keyMillis), grant.token()),
        Times.validUntil(start, ttlMillis),
        (result, round) -> {
          roundsOpen--;
          // A round from before the limits changed must not carry validity past the new ones.
          if (!hold.hasEnded() && limit == limitAtStart) {
            conclude(result, round, start, ttlMillis);
          }
          then.accept(result == Renewal.FAILED && !hold.hasEnded() ? round.causes() : List.of());
        });
  }

  private void conclude(Renewal result, Round round, long start, long ttlMillis) {
    switch (result) {
      case RENEWED -> {
        // After a gap in validity somebody else may have held the lock, whatever the nodes say now.
        if (validity.extend(Times.validUntil(start, ttlMillis), client.environment())) {
          renewedAt(start, ttlMillis);
        } else {
          hold.lose(causeOfExpiry());
        }
      }
      case TAKEN_OVER -> hold.lose(hold.remaining() == 0 ? causeOfExpiry() : LossReason.TAKEN_OVER);
      case REVOKED -> hold.lose(LossReason.REVOKED);
      case FAILED -> {
        failing = true;
        hold.renewalFailed(round.causes());
        // Ever closer together: few tries in all, and one soon before the end.
        long pause = Math.max((hold.remaining() - margin) / 5, 5 * Times.MILLI);
        plan(client.environment().nanos() + pause);
      }
    }
    if (repeatAtOnce && !hold.hasEnded()) {
      renewSoon();
    }
  }
}
