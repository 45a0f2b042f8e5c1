package dev.redlock.internal.node;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.script.Response;
import dev.redlock.internal.script.ServerError;

/** Decides from each report whether a node may have forgotten a lease, and so must not vote. */
final class NodeCheck {

  private final NodeGroup group;
  private long lastTimeMicros;
  private long lastSentAt;
  private long discountedUntil;
  private long jumpMillis;
  private String toAdopt = "";
  private int mismatches;

  NodeCheck(NodeGroup group) {
    this.group = group;
  }

  /** Compares the node's clock with ours. Both readings lie between a send and a receipt. */
  void timed(Response.Report report, long sentAt, long now) {
    long most = now - lastSentAt;
    long excessMicros = report.timeMicros() - lastTimeMicros - (most + Times.drift(most)) / 1000;
    if (lastTimeMicros != 0 && excessMicros > 0) {
      jumpMillis = excessMicros / 1000;
      discountedUntil = now + group.restartWaitMillis() * Times.MILLI;
      toAdopt = "";
    }
    lastTimeMicros = report.timeMicros();
    lastSentAt = sentAt;
  }

  /** While true, this client writes no state there: a jumped clock must not reach the floor. */
  boolean discounts(long now) {
    return now < discountedUntil;
  }

  Health jumped() {
    return new Health(
        State.CLOCK_JUMPED,
        "has a clock that jumped forward by about "
            + jumpMillis
            + " ms, which can end leases early, so it is discounted for one restart wait");
  }

  Health judge(Response.Report report, Response.Observed observed, long now) {
    toAdopt = "";
    int earlierMismatches = mismatches;
    mismatches = 0;
    if (discounts(now)) {
      return jumped();
    }
    if (!observed.primary()) {
      return new Health(
          State.REPLICA, "is a replica, which never votes; list independent primaries");
    }
    if (!report.stateFailure().isEmpty()) {
      return new ServerError(report.stateFailure()).health();
    }
    if (!observed.identity().equals(report.storedIdentity())) {
      if (group.adminOnly()) {
        return new Health(
            State.RESTART_WAIT,
            "is new or may have lost data; its restart wait starts when a client connects");
      }
      String cause = causeOfChange(report.storedIdentity(), observed.identity());
      toAdopt = observed.identity() + ' ' + cause;
      mismatches = earlierMismatches + 1;
      return waiting(group.restartWaitMillis(), cause);
    }
    if (report.votesInMicros() > 0) {
      return waiting((report.votesInMicros() + 999) / 1000, report.waitCause());
    }
    return Health.VOTING;
  }

  /** Given out once: a stale identity would start the wait anew. */
  String takeIdentityToAdopt() {
    String identity = toAdopt;
    toAdopt = "";
    return identity;
  }

  /** When the node should be checked again, as its state is about to change. */
  long nextChange(Response.Report report, long now) {
    if (discounts(now)) {
      return discountedUntil;
    }
    if (mismatches > 0) {
      // A node that keeps evicting never matches, and must not be asked in a tight loop.
      return now + (mismatches - 1L) * 20 * Times.MILLI;
    }
    return report.votesInMicros() > 0 && report.votesInMicros() < Integer.MAX_VALUE
        ? now + Math.max(report.votesInMicros() * 1000, Times.MILLI)
        : Times.FOREVER;
  }

  /** An identity is "replication id:evicted keys". */
  private static String causeOfChange(String stored, String observed) {
    if (stored.isEmpty()) {
      return "empty";
    }
    return stored.startsWith(observed.substring(0, observed.indexOf(':'))) ? "eviction" : "restart";
  }

  private static Health waiting(long millis, String cause) {
    return new Health(
        State.RESTART_WAIT,
        "is in its restart wait for another " + millis + " ms, because " + explain(cause));
  }

  private static String explain(String cause) {
    return switch (cause) {
      case "eviction" ->
          "it evicted keys. A node that keeps evicting never votes: set maxmemory-policy to"
              + " noeviction, or give it more memory";
      case "restart" -> "it restarted, failed over or got its first replica";
      default -> "it is new, or was flushed or restarted empty";
    };
  }
}
