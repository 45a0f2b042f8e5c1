package dev.redlock.internal.node;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Reply;
import dev.redlock.internal.protocol.Round;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.script.Batch;
import dev.redlock.internal.script.EncodedOp;
import dev.redlock.internal.script.Response;
import dev.redlock.internal.script.ServerError;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides from each report whether a node's votes count. They do not if it may have forgotten a
 * lease, or if another server may be acting in its place. It also says when to check again.
 */
final class NodeCheck {
  private static final long HEARTBEAT = 1000 * Times.MILLI;
  private static final long QUICK_PAUSE = 20 * Times.MILLI;

  private static final Health NOT_ENDORSED =
      new Health(
          State.UNREACHABLE,
          "answers, but its Sentinels or its Cluster have not confirmed lately that it is still the"
              + " primary; check that this client can reach a majority of them");

  private final NodeGroup group;
  private final boolean watched;
  private final ClockCheck clock;

  private @Nullable Endorsement endorsement;
  private boolean endorsesThisConnection;

  /** Until when other clients may still count the votes of the server before this one. */
  private long predecessorCountsUntil;

  /** What the last report showed, apart from any refusal of writes. */
  private Health standing = NOT_ENDORSED;

  private String toAdopt = "";
  private int mismatches;
  private long skipSince = Times.FOREVER;
  private long checkAt;
  private long sweepAt;

  NodeCheck(NodeGroup group, boolean watched) {
    this.group = group;
    this.watched = watched;
    this.clock = new ClockCheck(group);
  }

  ClockCheck clock() {
    return clock;
  }

  void connectedTo(String serverId) {
    clock.connectedTo(serverId);
    endorsesThisConnection = false;
    toAdopt = "";
    checkNow();
  }

  void endorsed(Endorsement word, long now) {
    Endorsement last = endorsement;
    boolean switched =
        last != null && (last.epoch() != word.epoch() || !last.server().equals(word.server()));
    if (switched) {
      predecessorCountsUntil = now + Endorsement.LIFETIME;
    }
    if (switched || standing.equals(NOT_ENDORSED)) {
      checkNow();
    }
    endorsement = word;
    endorsesThisConnection = true;
  }

  /** From {@code since} on, a wait is ended at once, until the node votes. FOREVER stops that. */
  void skipRestartWait(long since) {
    skipSince = since;
    toAdopt = "";
    checkNow();
  }

  boolean isSkipping() {
    return skipSince != Times.FOREVER;
  }

  /** When the node must be asked, even if there is nothing else to send. */
  long checkAt() {
    return checkAt;
  }

  void checkNow() {
    checkAt = 0;
  }

  /** Makes the batch of these rounds, with all that this check has to tell and to ask the node. */
  Batch batchOf(List<Round> rounds, boolean probe, boolean withSource, long now) {
    List<EncodedOp> ops = new ArrayList<>(rounds.size());
    // An identity is given out once, since a stale one would start the wait anew.
    String adopt = toAdopt;
    toAdopt = "";
    boolean hasVote = false;
    for (Round round : rounds) {
      ops.add(round.encoded(EncodedOp.class, EncodedOp::new));
      hasVote |= round.op().isVote();
    }
    boolean checked = hasVote || probe || !adopt.isEmpty();
    checkAt = checked ? now + HEARTBEAT : checkAt;
    boolean writesState = !group.adminOnly() && now >= clock.discountedUntil();
    // Releases alone would not find out that memory is full. With a sweep, the script tries a
    // write.
    boolean sweep = writesState && ((probe && !hasVote) || now >= sweepAt);
    sweepAt = sweep ? now + HEARTBEAT : sweepAt;
    long told = writesState ? group.restartWaitMillis() : 0;
    return new Batch(ops, told, adopt, checked, withSource, sweep);
  }

  /** Returns the node's health, or null if the report says nothing about it. */
  @Nullable Health judge(Response.Report report, long sentAt, long now) {
    group.sawRestartWait(report.restartWaitMillis());
    clock.read(report.timeMicros(), sentAt, now);
    if (report.swept() > 0) {
      sweepAt = now + QUICK_PAUSE;
      checkAt = Math.min(checkAt, sweepAt);
    }
    Response.Observed observed = report.observed();
    if (now < clock.discountedUntil()) {
      toAdopt = "";
      checkAt = Math.min(checkAt, clock.discountedUntil());
      standing = clock.jumped();
      return standing;
    }
    if (observed == null) {
      return null;
    }
    standing = standingOf(report, observed, now);
    if (standing.votes() && sentAt >= skipSince) {
      skipSince = Times.FOREVER;
    }
    // A full server grants nothing, but it forgets nothing either, so its renewals still count.
    return report.writeError().isEmpty() || !observed.primary()
        ? standing
        : new ServerError(report.writeError()).health();
  }

  /** Gives a round the reply in a report that has just been judged, as far as that reply counts. */
  void deliver(Round round, int node, Reply reply, Health health) {
    if (!round.op().isVote() || standing.votes() || reply instanceof Reply.Revoked) {
      round.answer(node, reply);
    } else if (standing.state() == State.RESTART_WAIT
        && round.op() instanceof Op.Renew
        && reply instanceof Reply.Done) {
      round.renewedWhileWaiting(node, predecessorCountsUntil, health);
    } else {
      // Also a refusal: what stands on a node that is waiting may be long over.
      round.answer(node, new Reply.Failed(health));
    }
  }

  private Health standingOf(Response.Report report, Response.Observed observed, long now) {
    toAdopt = "";
    int earlierMismatches = mismatches;
    mismatches = 0;
    if (!observed.primary()) {
      return new Health(
          State.REPLICA, "is a replica, which never votes; list independent primaries");
    }
    Endorsement word = endorsesThisConnection ? endorsement : null;
    if (watched && (word == null || now - word.askedAt() >= Endorsement.LIFETIME)) {
      return NOT_ENDORSED;
    }
    String cause = causeOfMismatch(report, observed, word);
    if (cause == null && report.votesInMicros() == 0) {
      return Health.VOTING;
    }
    if (isSkipping() || (cause != null && !group.adminOnly())) {
      // Version 0.1 keeps its count of evicted keys behind the colon, and restarts the wait if that
      // is not what it expects.
      toAdopt = observed.replicationId() + ":0 " + (isSkipping() ? "skipped" : cause);
      toAdopt += word == null ? "" : " " + word.epoch();
      // A node that cannot store it must not be asked in a tight loop.
      mismatches = earlierMismatches + 1;
      checkAt = Math.min(checkAt, now + earlierMismatches * QUICK_PAUSE);
    }
    if (cause == null) {
      long micros = Math.min(report.votesInMicros(), Integer.MAX_VALUE);
      checkAt = Math.min(checkAt, now + Math.max(micros * 1000, Times.MILLI));
      return waiting((report.votesInMicros() + 999) / 1000, report.waitCause());
    }
    if (group.adminOnly()) {
      return new Health(
          State.RESTART_WAIT,
          "is new or may have lost data; its restart wait starts when a client connects");
    }
    long extra = watched ? Endorsement.LIFETIME / Times.MILLI : 0;
    return waiting(group.restartWaitMillis() + extra, cause);
  }

  private static @Nullable String causeOfMismatch(
      Response.Report report, Response.Observed observed, @Nullable Endorsement word) {
    if (report.storedIdentity().isEmpty()) {
      return "empty";
    }
    String id = observed.replicationId();
    if (!report.storedIdentity().startsWith(id)
        || !report.storedIdentity().startsWith(":", id.length())) {
      return "restart";
    }
    // A lower epoch too: Sentinels that were set up anew count from 0 again.
    return word != null && word.epoch() != report.storedEpoch() ? "failover" : null;
  }

  private static Health waiting(long millis, String cause) {
    String why =
        switch (cause) {
          case "eviction" -> "a client of version 0.1 saw it evict keys";
          case "restart" -> "it restarted, failed over or got its first replica";
          case "failover" -> "its Sentinels have failed it over";
          default -> "it is new, or was flushed or restarted empty";
        };
    return new Health(
        State.RESTART_WAIT, "is in its restart wait for another " + millis + " ms, because " + why);
  }
}
