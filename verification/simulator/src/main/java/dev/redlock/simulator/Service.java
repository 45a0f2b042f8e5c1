package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import dev.redlock.LockMode;
import dev.redlock.LossReason;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Outcome;
import dev.redlock.internal.protocol.QueuePosition;
import dev.redlock.internal.protocol.Reply;
import dev.redlock.simulator.Tally.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Checks what callers may expect where nothing fails: they are served in order and promptly, are
 * never told that the nodes are unavailable, and lose no lease.
 */
final class Service {

  /** A key that expires wakes nobody, so its waiters may take this long to notice. */
  private static final long POLL = 1010 * MILLI;

  private final World world;
  private final boolean calm;
  private final List<Call> waiting = new ArrayList<>();
  private final Map<Lease, Long> keptUntil = new HashMap<>();

  /** On each node, the queued fair waiters and the names that they wait for. */
  private final Map<Node, Map<String, String>> fairWaiters = new HashMap<>();

  /** Time enough to learn of a change, sort out a split vote and take a ticket. */
  private final long moment;

  private long lastDeparture;

  Service(World world, Plan plan) {
    this.world = world;
    this.calm = plan.isCalm();
    this.moment = 60 * plan.latency + 40 * MILLI;
  }

  void called(Call call, long wait) {
    call.lineSince = call.calledAt;
    call.queuesItself = true;
    if (wait == 0) {
      return;
    }
    if (!call.claim.fair()) {
      for (Call other : waiting) {
        if (isSameLine(call, other)) {
          call.lineSince = Math.min(call.lineSince, other.lineSince);
          call.queuesItself = false;
        }
      }
      for (Lease lease : world.promises.leases) {
        call.queuesItself &= !(isSameLine(call, lease.call) && lease.isValid());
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
      world.tally.count(Event.CALLS_THAT_FOUND_IT_BUSY);
    } else if (outcome instanceof Outcome.Unavailable unavailable) {
      world.tally.count(Event.CALLS_THAT_FOUND_NO_QUORUM);
      if (calm) {
        throw new Violation("service", call + " failed on sound nodes: " + unavailable.why());
      }
    }
  }

  /** A run of hand-offs is shorter than a moment, so only a node can tell whom it passed. */
  void executed(Node node, List<Op> ops, List<Reply> replies) {
    if (!calm) {
      return;
    }
    Map<String, String> queued = fairWaiters.computeIfAbsent(node, key -> new HashMap<>());
    for (int i = 0; i < ops.size(); i++) {
      if (ops.get(i) instanceof Op.Leave leave) {
        queued.remove(leave.waiter());
      } else if (ops.get(i) instanceof Op.Grant grant) {
        List<String> names = grant.spec().names();
        if (grant.spec().fair() && grant.position().queued()) {
          queued.put(grant.position().waiter(), names.get(0));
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
      world.tally.count(Event.HAND_OFFS);
    }
    if (calm) {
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

  void lost(Lease lease, LossReason loss) {
    if (calm && loss != LossReason.HOLD_LIMIT && !lease.prolongedTooLate) {
      throw new Violation("service", lease + " was lost on sound nodes: " + loss);
    }
  }

  private void checkOrder(Lease lease, boolean handOff) {
    for (Call passed : waiting) {
      boolean mayPass =
          (handOff && !passed.claim.fair())
              || (passed.claim.mode() == LockMode.PERMIT
                  && lease.call.claim.mode() == LockMode.PERMIT);
      if (passed.queuesItself && passed.excludes(lease.call) && !mayPass) {
        world.tally.count(Event.PAIRS_CHECKED_FOR_ORDER);
        long lead = lease.call.lineSince - passed.calledAt;
        if (lead > moment) {
          throw new Violation(
              "order",
              lease + " passed " + passed + ", which came " + Words.millis(lead) + " earlier");
        }
      }
    }
  }

  /** Polls would hide a lost wake-up from every other check. */
  private void checkPromptness(Lease lease) {
    long freeSince = Math.max(lease.call.calledAt, lastDeparture);
    for (Lease earlier : world.promises.leases) {
      freeSince = Math.max(freeSince, earlier.goneBy);
    }
    if (world.now() - freeSince > moment) {
      String idle = Words.millis(world.now() - freeSince);
      throw new Violation("wake-up", lease + " came after nothing had been held for " + idle);
    }
  }

  private static boolean isSameLine(Call one, Call other) {
    return one.process == other.process && one.claim.equals(other.claim);
  }
}
