package dev.redlock.internal.protocol;

import dev.redlock.LossReason;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A lease from its grant to its end: validity, loss and release. {@link Renewer} keeps it alive.
 */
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
  private final Grant grant;
  private final Validity validity;
  private final Renewer renewer;
  private final boolean fixedTerm;
  private long keepUntil;
  private boolean mayHandOff;
  private boolean handedOff;
  private boolean ended;
  private @Nullable Observer observer;

  Hold(Client client, LocalQueue queue, Grant grant, Limits limits, long keepUntil) {
    this.client = client;
    this.queue = queue;
    this.grant = grant;
    this.validity = new Validity(grant.validUntil());
    this.fixedTerm = limits.fixedTerm();
    this.keepUntil = keepUntil;
    this.mayHandOff = grant.spare() > 0;
    this.renewer = new Renewer(client, this, grant, validity, limits);
  }

  /** Where the holder stands. Any thread may ask. */
  public Holder holder() {
    return grant.touchedNodes().holder();
  }

  /** The fencing token. Any thread may ask. */
  public long token() {
    return grant.token();
  }

  /** Nanoseconds of validity left; once 0, always 0. Any thread may ask. */
  public long remaining() {
    return validity.remaining(client.environment());
  }

  /** Why validity has run out, if it has. Any thread may ask. */
  public LossReason causeOfExpiry() {
    return renewer.causeOfExpiry();
  }

  /** Whether the lock stays taken until its limit, unless it is released. Any thread may ask. */
  public boolean hasFixedTerm() {
    return fixedTerm;
  }

  /** Whether its release has been sent, or the lock has gone to the next local waiter. */
  public boolean isFreed() {
    return handedOff || grant.touchedNodes().isErased();
  }

  /** Nanoseconds for which a release would still keep the lock taken. */
  public long atLeastLeft() {
    return keepUntil == 0 ? 0 : Math.max(0, keepUntil - client.environment().nanos());
  }

  /** Sets who hears of this hold. Call it on {@link Outcome.Acquired}. */
  public void observe(Observer observer) {
    this.observer = observer;
  }

  /** Reports the loss now, if validity has run out and no timer has noticed yet. */
  public void noticeExpiry() {
    if (remaining() == 0) {
      lose(causeOfExpiry());
    }
  }

  /**
   * Ends the hold and frees the lock, as far as its "hold at least" allows.
   *
   * @param done runs once a quorum has let go or cannot, or the next local waiter has the lock
   * @return whether it was valid until now
   */
  public boolean release(Runnable done) {
    // Invalid first: from the first node that lets go, another client may win.
    boolean valid = validity.close(client.environment());
    if (!valid) {
      lose(causeOfExpiry());
    }
    if (valid && mayHandOff && queue.handOff(this)) {
      handedOff = true;
      end();
    }
    free(done);
    if (end()) {
      queue.vacated(this, true);
    }
    return valid;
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
   * @param then gets each node's cause if no quorum recorded them and the hold goes on; else none
   */
  public void changeLimits(Limits limits, Consumer<List<Health>> then) {
    noticeExpiry();
    if (ended) {
      then.accept(List.of());
      return;
    }
    mayHandOff = false;
    keepUntil = limits.atLeast() == 0 ? 0 : client.environment().nanos() + limits.atLeast();
    renewer.changeLimits(limits, then);
  }

  /** Ends the hold and tells its holder. The keys stay, as its work may still be running. */
  public void lose(LossReason loss) {
    boolean first = end();
    // The reason comes first, or a thread that finds the lease invalid would guess another.
    if (first && observer != null) {
      observer.lost(loss);
    }
    validity.close(client.environment());
    if (!first) {
      return;
    }
    if (loss == LossReason.HOLD_LIMIT) {
      // The keys expire by then, unless the limit was moved forward.
      renewer.atLimit(() -> free(() -> {}));
    }
    queue.vacated(this, false);
  }

  /**
   * The hold that follows this one under the same owner and the next token, if there can be one.
   */
  @Nullable Hold successorFor(Waiter waiter) {
    // A waiter who came later may know of a token that another client got after this grant began.
    boolean reserved = waiter.arrival <= grant.lastArrival();
    long now = client.environment().nanos();
    boolean fresh =
        now - grant.wonAt() < HandOffs.MAX_TIME && now - grant.start() < client.leaseTime() / 3;
    return reserved && fresh && waiter.limits().isNone()
        ? new Hold(client, queue, grant.next(), Limits.NONE, 0)
        : null;
  }

  Renewer renewer() {
    return renewer;
  }

  boolean hasEnded() {
    return ended;
  }

  void renewalFailed(List<Health> nodes) {
    if (observer != null) {
      observer.renewalFailed(nodes);
    }
  }

  private boolean end() {
    boolean first = !ended;
    ended = true;
    if (first) {
      renewer.cancelTimer();
    }
    return first;
  }

  private void free(Runnable done) {
    renewer.cancelTimer();
    if (handedOff) {
      done.run(); // The keys are the successor's now.
      return;
    }
    // The queue hears of a live hold's release at once, and of a lost one's from the nodes.
    String waiter = ended ? "" : queue.queuedAs();
    grant.touchedNodes().erase(Times.ceilMillis(atLeastLeft()), waiter, done);
  }
}
