package dev.redlock.simulator;

import dev.redlock.internal.protocol.Hold;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.QueuePosition;
import dev.redlock.internal.protocol.Times;
import dev.redlock.simulator.Counts.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Checks safety. It judges by what callers are told, and never looks into a node. */
final class SafetyChecks {

  private record Request(long at, QueuePosition position) {}

  final List<Lease> leases = new ArrayList<>();

  private final World world;
  private final Map<String, Request> requests = new HashMap<>();
  private final Set<String> servedOwners = new HashSet<>();
  private final Set<String> confirmedOwners = new HashSet<>();

  SafetyChecks(World world) {
    this.world = world;
  }

  void sent(List<Op> ops) {
    for (Op op : ops) {
      if (op instanceof Op.Grant grant) {
        requests.putIfAbsent(grant.holder().owner(), new Request(world.now(), grant.position()));
      } else if (op instanceof Op.Confirm confirm
          && confirmedOwners.add(confirm.holder().owner())) {
        world.counts.count(Event.CONFIRM_ROUNDS);
      }
    }
  }

  Lease acquired(Call call, Hold hold) {
    Request request = Objects.requireNonNull(requests.get(hold.holder().owner()));
    // After a hand-off without a message, the grant may be older than the call.
    Lease lease = new Lease(call, hold, Math.max(request.at(), call.calledAt), world.now());
    boolean inherited = !servedOwners.add(hold.holder().owner());
    if (inherited) {
      world.counts.count(Event.OF_THOSE_WITHOUT_A_MESSAGE);
    }
    world.note(() -> call.caller.says("gets", lease));
    world.counts.countLease(call.spec);
    if (hold.remaining() == 0) {
      throw new Violation("validity", lease + " was over when its caller got it");
    }
    lease.end = call.process.nanos() + hold.remaining();
    lease.limit = plus(call.process.nanos(), call.limits.atMost());
    lease.keptUntil = request.at() + surely(call.limits.atLeast());
    lease.termUntil = call.limits.fixedTerm() ? request.at() + surely(call.limits.atMost()) : 0;
    checkPermits(lease);
    for (Lease earlier : leases) {
      if (lease.conflictsWith(earlier)) {
        checkExclusion(earlier, lease);
        checkTokens(earlier, lease);
        checkHoldAtLeast(earlier, lease);
      }
    }
    world.service.served(lease, inherited || request.position().equals(QueuePosition.HAND_OFF));
    leases.add(lease);
    return lease;
  }

  /** Validity can move only inside a step, so this sees each change. */
  void afterStep(ClientProcess process) {
    for (Lease lease : leases) {
      if (lease.call.process == process) {
        watch(lease, process.nanos());
      }
    }
  }

  void changesLimits(Lease lease, Limits limits) {
    long margin = lease.call.process.leaseTime / 20;
    lease.prolongedTooLate = lease.hold.remaining() < margin + 4 * world.setup.latency();
    lease.keptUntil = 0;
    lease.termUntil = 0;
    lease.limit = plus(lease.call.process.nanos(), limits.atMost());
    world.service.changesLimits(lease, limits);
  }

  void lost(Lease lease) {
    world.counts.count(Event.LOSSES);
    ClientProcess process = lease.call.process;
    if (lease.toldOfLoss) {
      throw new Violation("loss", lease + " was reported lost twice");
    }
    if (process.pausedUntil() == 0 && process.nanos() > lease.end) {
      throw new Violation("loss", lease + " was reported lost only after its validity had ended");
    }
    lease.toldOfLoss = true;
  }

  /** A release or a detach has said whether the lease was still {@code valid}. */
  void ended(Lease lease, boolean valid) {
    if (valid == lease.toldOfLoss) {
      throw new Violation("loss", "the release of " + lease + " contradicts what it was told");
    }
  }

  /** A quorum has recorded a revocation that was sent at {@code sentAt}. */
  void revoked(Lease lease, long sentAt) {
    if (lease.revokedAt == Timeline.NEVER) {
      world.note(() -> lease + " is revoked on a quorum");
      lease.revokedAt = lease.call.process.nanos();
      lease.revokedUntil = sentAt + surely(world.setup.restartWait());
    }
  }

  private void watch(Lease lease, long now) {
    long remaining = lease.hold.remaining();
    if (remaining == 0) {
      lease.over = true;
      return;
    }
    if (lease.over || now >= lease.end) {
      throw new Violation("validity", lease + " is valid again after it had ended");
    }
    long end = now + remaining;
    if (end > lease.limit) {
      throw new Violation("holdAtMost", lease + " is valid beyond its limit");
    }
    if (end > lease.end) {
      world.counts.count(Event.RENEWALS);
      if (!lease.call.process.seesVotingQuorum()) {
        world.counts.count(Event.RENEWALS_THAT_NEEDED_A_WAITING_NODE);
      }
      world.detail(() -> lease.call.caller.says("renews", lease));
      if (end - lease.call.process.leaseTime > lease.revokedAt
          && world.now() < lease.revokedUntil
          && world.assumptions.promiseRevocation()) {
        throw new Violation("revocation", lease + " was renewed after its revocation");
      }
    }
    lease.end = end;
  }

  private void checkPermits(Lease lease) {
    long others = leases.stream().filter(l -> lease.sharesSemaphoreWith(l) && l.isValid()).count();
    if (others >= lease.call.spec.capacity() && world.assumptions.promiseExclusion()) {
      throw new Violation("permits", lease + " is valid beside " + others + " others");
    }
  }

  private void checkExclusion(Lease earlier, Lease later) {
    if (world.assumptions.promiseExclusion()) {
      world.counts.count(Event.PAIRS_CHECKED_FOR_EXCLUSION);
      if (world.assumptions.hasEvicted()) {
        world.counts.count(Event.OF_THOSE_AFTER_AN_EVICTION);
      }
      if (world.setup.isWatched()) {
        world.counts.count(Event.OF_THOSE_BEHIND_WATCHERS);
      }
      if (earlier.isValid()) {
        throw new Violation("exclusion", later + " is valid beside " + earlier);
      }
    } else if (earlier.isValid()) {
      world.counts.count(Event.OVERLAPS_UNDER_BAD_CLOCKS);
    }
  }

  private void checkTokens(Lease earlier, Lease later) {
    Assumptions assumptions = world.assumptions;
    if (!assumptions.promiseTokens()) {
      return;
    }
    world.counts.count(Event.PAIRS_CHECKED_FOR_TOKENS);
    if (assumptions.isDataLost()) {
      world.counts.count(Event.OF_THOSE_AFTER_DATA_LOSS);
    }
    if (!assumptions.promiseExclusion()) {
      world.counts.count(Event.OF_THOSE_UNDER_BAD_CLOCKS);
    }
    // Without exclusion, two acquisitions that overlap in time have no order. They still differ.
    boolean ordered = assumptions.promiseExclusion() || earlier.acquiredAt < later.askedAt;
    long rise = later.hold.token() - earlier.hold.token();
    if (rise == 0 || (ordered && rise < 0)) {
      throw new Violation("tokens", later + " follows " + earlier);
    }
  }

  private void checkHoldAtLeast(Lease earlier, Lease later) {
    if (world.now() < earlier.keptUntil && world.assumptions.promiseHoldAtLeast()) {
      String early = Describe.millis(earlier.keptUntil - world.now());
      throw new Violation("holdAtLeast", later + " comes " + early + " too soon after " + earlier);
    }
    if (world.now() < earlier.termUntil && world.assumptions.promiseHoldAtLeast()) {
      throw new Violation("holdFor", later + " comes within the term of " + earlier);
    }
  }

  /** The true time that a span lasts at least, if one clock measures it and another waits. */
  static long surely(long span) {
    return span - span / 100 - 2 * Times.MILLI;
  }

  private static long plus(long time, long span) {
    return time + Math.min(span, Timeline.NEVER);
  }
}
