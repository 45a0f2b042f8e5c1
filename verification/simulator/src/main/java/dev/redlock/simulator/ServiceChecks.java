package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import dev.redlock.LockMode;
import dev.redlock.LossReason;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Outcome;
import dev.redlock.internal.protocol.QueuePosition;
import dev.redlock.internal.protocol.Reply;
import dev.redlock.simulator.Counts.Event;
import dev.redlock.simulator.Setup.Expectation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Checks what callers may expect if nothing fails: they are served in order and promptly, are never
 * told that the nodes are unavailable, and lose no lease.
 */
final class ServiceChecks {

  /** A key that expires wakes nobody, so its waiters may take this long to notice. */
  private static final long POLL = 1010 * MILLI;

  private static final long STEP_ASIDE = 1490 * MILLI;

  private final World world;
  private final boolean faultless;
  private final boolean leasesSurvive;
  private final List<Call> waiting = new ArrayList<>();
  private final Map<Lease, Long> keptUntil = new HashMap<>();

  /** On each node, the queued fair waiters and the names that they wait for. */
  private final Map<Node, Map<String, String>> fairWaiters = new HashMap<>();

  /** Time enough to learn of a change, sort out a split vote and take a ticket. */
  private final long moment;

  private long lastDeparture;

  ServiceChecks(World world, Setup setup) {
    this.world = world;
    this.faultless = setup.expectation() == Expectation.FULL_SERVICE;
    this.leasesSurvive = setup.expectation() != Expectation.SAFETY_ONLY;
    this.moment = 60 * setup.latency() + 40 * MILLI;
  }

  void called(Call call, long wait) {
    call.queuedSince = call.calledAt;
    call.queuesItself = true;
    if (wait == 0) {
      return;
    }
    if (!call.spec.fair()) {
      for (Call other : waiting) {
        if (shareLocalQueue(call, other)) {
          call.queuedSince = Math.min(call.queuedSince, other.queuedSince);
          call.queuesItself = false;
        }
      }
      for (Lease lease : world.safety.leases) {
        call.queuesItself &= !(shareLocalQueue(call, lease.call) && lease.isValid());
      }
    }
    waiting.add(call);
  }

  void cancelled(Call call) {
    waiting.remove(call);
    lastDeparture = world.now();
  }

  void refused(Call call, Outcome outcome) {
    cancelled(call);
    if (outcome instanceof Outcome.Busy) {
      world.counts.count(Event.CALLS_THAT_FOUND_IT_BUSY);
    } else if (outcome instanceof Outcome.Unavailable unavailable) {
      world.counts.count(Event.CALLS_THAT_FOUND_NO_QUORUM);
      if (faultless) {
        throw new Violation("service", call + " failed on sound nodes: " + unavailable.why());
      }
    }
  }

  /** A run of hand-offs is shorter than a moment, so only a node can tell whom it passed. */
  void executed(Node node, List<Op> ops, List<Reply> replies) {
    if (!faultless) {
      return;
    }
    Map<String, String> queued = fairWaiters.computeIfAbsent(node, key -> new HashMap<>());
    for (int i = 0; i < ops.size(); i++) {
      if (ops.get(i) instanceof Op.Leave leave) {
        queued.remove(leave.waiter());
      } else if (ops.get(i) instanceof Op.Grant grant) {
        List<String> names = grant.spec().names();
        if (grant.spec().fair() && grant.position().queued()) {
          queued.put(grant.position().waiter(), names.getFirst());
        } else if (grant.position().equals(QueuePosition.HAND_OFF)
            && replies.get(i) instanceof Reply.Granted
            && names.stream().anyMatch(queued::containsValue)) {
          throw new Violation("order", node + " let a hand-off pass a fair waiter");
        }
      }
    }
  }

  void served(Lease lease, boolean handOff) {
    waiting.remove(lease.call);
    changesLimits(lease, lease.call.limits);
    if (handOff) {
      world.counts.count(Event.HAND_OFFS);
    }
    if (faultless) {
      checkOrder(lease, handOff);
      checkPromptness(lease);
    }
  }

  void changesLimits(Lease lease, Limits limits) {
    keptUntil.merge(lease, world.now() + limits.atLeast() * 102 / 100, Math::max);
  }

  void released(Lease lease) {
    long kept = keptUntil.getOrDefault(lease, 0L);
    boolean expires = kept > world.now() || !lease.isValid();
    lease.goneBy = Math.max(world.now(), kept) + (expires ? POLL : 0);
  }

  void detached(Lease lease) {
    lease.goneBy = lease.acquiredAt + lease.call.limits.atMost() * 102 / 100 + POLL;
  }

  void releasedByHandle(Lease lease, long keep) {
    // It may have been the reason for a wait, if its term had not ended yet.
    long freeAt = world.now() + (keep == 0 ? 0 : keep * 102 / 100 + POLL);
    lease.goneBy = Math.min(lease.goneBy, freeAt);
  }

  void lost(Lease lease, LossReason loss) {
    if (leasesSurvive && loss != LossReason.HOLD_LIMIT && !lease.prolongedTooLate) {
      throw new Violation(
          "service", lease + " was lost although its nodes were there in time: " + loss);
    }
  }

  private void checkOrder(Lease lease, boolean handOff) {
    for (Call passed : waiting) {
      boolean mayPass =
          (handOff && !passed.spec.fair())
              || hasSteppedAside(passed, lease)
              || (passed.spec.mode() == LockMode.PERMIT
                  && lease.call.spec.mode() == LockMode.PERMIT);
      if (passed.queuesItself && passed.excludes(lease.call) && !mayPass) {
        world.counts.count(Event.PAIRS_CHECKED_FOR_ORDER);
        long lead = lease.call.queuedSince - passed.calledAt;
        if (lead > moment) {
          throw new Violation(
              "order",
              lease + " passed " + passed + ", which came " + Describe.millis(lead) + " earlier");
        }
      }
    }
  }

  /** A multi-lock that has long been kept out on one name may be passed on its other names. */
  private boolean hasSteppedAside(Call passed, Lease lease) {
    return !lease.call.spec.names().containsAll(passed.spec.names())
        && world.now() - passed.calledAt >= STEP_ASIDE;
  }

  /** Polls would hide a lost wake-up from every other check. */
  private void checkPromptness(Lease lease) {
    long freeSince = Math.max(lease.call.calledAt, lastDeparture);
    for (Lease earlier : world.safety.leases) {
      freeSince = Math.max(freeSince, earlier.goneBy);
    }
    if (world.now() - freeSince > moment) {
      String idle = Describe.millis(world.now() - freeSince);
      throw new Violation("wake-up", lease + " came after nothing had been held for " + idle);
    }
  }

  private static boolean shareLocalQueue(Call one, Call other) {
    return one.process == other.process && one.spec.equals(other.spec);
  }
}
