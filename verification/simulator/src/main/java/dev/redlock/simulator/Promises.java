package dev.redlock.simulator;

import dev.redlock.internal.protocol.Hold;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.QueuePosition;
import dev.redlock.internal.protocol.Times;
import dev.redlock.simulator.Tally.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Checks safety. It judges by what callers are told, and never looks into a node. */
final class Promises {

  private record Request(long at, QueuePosition place) {}

  final List<Lease> leases = new ArrayList<>();

  private final World world;
  private final Map<String, Request> requests = new HashMap<>();
  private final Set<String> confirmedOwners = new HashSet<>();

  Promises(World world) {
    this.world = world;
  }

  void sent(List<Op> ops) {
    for (Op op : ops) {
      if (op instanceof Op.Grant grant) {
        requests.putIfAbsent(grant.holder().owner(), new Request(world.now(), grant.position()));
      } else if (op instanceof Op.Confirm confirm
          && confirmedOwners.add(confirm.holder().owner())) {
        world.tally.count(Event.CONFIRM_ROUNDS);
      }
    }
  }

  Lease acquired(Call call, Hold hold) {
    Request request = Objects.requireNonNull(requests.get(hold.holder().owner()));
    Lease lease = new Lease(call, hold, request.at(), world.now());
    world.note(() -> lease + " is acquired, valid for " + Words.millis(hold.remaining()));
    world.tally.countLease(call.claim);
    if (hold.remaining() == 0) {
      throw new Violation("validity", lease + " was over when its caller got it");
    }
    lease.end = call.process.nanos() + hold.remaining();
    lease.limit = plus(call.process.nanos(), call.limits.atMost());
    lease.keptUntil = request.at() + surely(call.limits.atLeast());
    checkPermits(lease);
    for (Lease earlier : leases) {
      if (lease.conflictsWith(earlier)) {
        checkExclusion(earlier, lease);
        checkTokens(earlier, lease);
        checkHoldAtLeast(earlier, lease);
      }
    }
    world.service.served(lease, request.place().equals(QueuePosition.HAND_OFF));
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
    lease.prolongedTooLate = lease.hold.remaining() < margin + 4 * world.plan.latency;
    lease.keptUntil = 0;
    lease.limit = plus(lease.call.process.nanos(), limits.atMost());
    world.service.changesLimits(lease, limits);
  }

  void lost(Lease lease) {
    world.tally.count(Event.LOSSES);
    ClientProcess process = lease.call.process;
    if (lease.toldOfLoss) {
      throw new Violation("loss", lease + " was reported lost twice");
    }
    if (process.pausedUntil() == 0 && process.nanos() > lease.end) {
      throw new Violation("loss", lease + " was reported lost only after its validity had ended");
    }
    lease.toldOfLoss = true;
  }

  void released(Lease lease, boolean valid) {
    if (valid == lease.toldOfLoss) {
      throw new Violation("loss", "the release of " + lease + " contradicts what it was told");
    }
  }

  /** A quorum has recorded a revocation that was sent at {@code sentAt}. */
  void revoked(Lease lease, long sentAt) {
    if (lease.revokedAt == Agenda.NEVER) {
      world.note(() -> lease + " is revoked on a quorum");
      lease.revokedAt = lease.call.process.nanos();
      lease.revokedUntil = sentAt + surely(world.plan.restartWait());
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
      world.tally.count(Event.RENEWALS);
      world.detail(() -> lease + " is renewed, valid for " + Words.millis(remaining));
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
    if (others >= lease.call.claim.capacity() && world.assumptions.promiseExclusion()) {
      throw new Violation("permits", lease + " is valid beside " + others + " others");
    }
  }

  private void checkExclusion(Lease earlier, Lease later) {
    if (world.assumptions.promiseExclusion()) {
      world.tally.count(Event.PAIRS_CHECKED_FOR_EXCLUSION);
      if (earlier.isValid()) {
        throw new Violation("exclusion", later + " is valid beside " + earlier);
      }
    } else if (earlier.isValid()) {
      world.tally.count(Event.OVERLAPS_UNDER_BAD_CLOCKS);
    }
  }

  private void checkTokens(Lease earlier, Lease later) {
    Assumptions assumptions = world.assumptions;
    if (!assumptions.promiseTokens()) {
      return;
    }
    world.tally.count(Event.PAIRS_CHECKED_FOR_TOKENS);
    if (assumptions.isDataLost()) {
      world.tally.count(Event.OF_THOSE_AFTER_DATA_LOSS);
    }
    if (!assumptions.promiseExclusion()) {
      world.tally.count(Event.OF_THOSE_UNDER_BAD_CLOCKS);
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
      String early = Words.millis(earlier.keptUntil - world.now());
      throw new Violation("holdAtLeast", later + " comes " + early + " too soon after " + earlier);
    }
  }

  /** The true time that a span lasts at least, where one clock measures it and another waits. */
  private static long surely(long span) {
    return span - span / 100 - 2 * Times.MILLI;
  }

  private static long plus(long time, long span) {
    return time + Math.min(span, Agenda.NEVER);
  }
}
