package dev.redlock.internal.node;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Environment;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Reply;
import dev.redlock.internal.protocol.Round;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.script.Response;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** One node's rounds, from the queue to their replies: what goes in a batch, and when. */
final class Batcher {
  private static final int MAX_BATCH_KEYS = 256;
  private static final int FAR_BEHIND = 4096;

  /** Only for a node that lags or is away: admission bounds the rest. */
  private static final int MAX_QUEUED = 1 << 18;

  /** Nearer than this, waiting for each reply costs little and makes batches large. */
  private static final long FAR = Times.MILLI;

  /** About the time that a node needs for a full batch. */
  private static final long BATCH_TIME = 4 * Times.MILLI;

  private static final int FEW_IN_FLIGHT = 4;
  private static final int MOST_IN_FLIGHT = 64;

  private static final Reply WITHDRAWN =
      new Reply.Failed(new Health(State.VOTING, "was no longer needed"));

  /** A batch in flight. {@code stalledAt} is {@link Environment#stalledNanos} when it was sent. */
  record Sent(List<Round> rounds, long at, long stalledAt) {}

  private final Environment environment;
  private final int node;
  private final SendQueue queue = new SendQueue();
  private final ArrayDeque<Sent> inFlight = new ArrayDeque<>();
  private final List<Round> unwritten = new ArrayList<>();
  private final RoundTrips roundTrips = new RoundTrips();

  Batcher(Environment environment, int node) {
    this.environment = environment;
    this.node = node;
  }

  /** Queues a round. A node that {@code answers} takes every renewal and release. */
  void add(Round round, boolean answers) {
    if (queue.size() < MAX_QUEUED || (answers && !(round.op() instanceof Op.Grant))) {
      queue.add(round);
    } else {
      fail(round, new Health(State.FAILING, "has " + MAX_QUEUED + " calls queued already"));
    }
  }

  boolean hasQueued() {
    return queue.size() > 0;
  }

  boolean hasInFlight() {
    return !inFlight.isEmpty();
  }

  long roundTrip() {
    return roundTrips.fastest();
  }

  /** When the next batch may leave, if no reply comes before that. */
  long nextSend() {
    if (inFlight.isEmpty()) {
      return 0;
    }
    long roundTrip = roundTrips.fastest();
    long limit = Math.clamp(roundTrip / BATCH_TIME, FEW_IN_FLIGHT, MOST_IN_FLIGHT);
    if (inFlight.size() >= limit) {
      return Times.FOREVER;
    }
    if (queue.size() >= MAX_BATCH_KEYS) {
      return 0;
    }
    // Far away, waiting for the reply would add up to a round trip of latency.
    return roundTrip < FAR ? Times.FOREVER : inFlight.getLast().at() + roundTrip / FEW_IN_FLIGHT;
  }

  /** Fails a vote that could not count from a node with this health, and returns false for it. */
  boolean mayLeave(Round round, Health health) {
    boolean barred = health.state() == State.CLOCK_JUMPED || health.state() == State.REPLICA;
    if (barred && round.op().isVote()) {
      fail(round, health);
      return false;
    }
    return true;
  }

  /** Takes the rounds of the next batch from the queue. */
  List<Round> take(Health health) {
    List<Round> rounds = new ArrayList<>(Math.min(queue.size(), MAX_BATCH_KEYS));
    int keys = 0;
    Round round;
    while (keys < MAX_BATCH_KEYS && (round = queue.poll()) != null) {
      if (isNeedless(round)) {
        round.answer(node, WITHDRAWN);
      } else if (mayLeave(round, health)) {
        round.leavesFor(node);
        rounds.add(round);
        keys += round.op().spec().names().size();
      }
    }
    return rounds;
  }

  void sent(List<Round> rounds, long now) {
    inFlight.add(new Sent(rounds, now, environment.stalledNanos()));
  }

  /** The oldest batch in flight has its response. */
  Sent answered(long now) {
    Sent sent = inFlight.remove();
    roundTrips.add(now - sent.at(), now);
    return sent;
  }

  /**
   * How long the oldest batch in flight has waited, or 0. A pause of this process does not count:
   * the reply may be there to be read.
   */
  long longestWait(long now) {
    Sent oldest = inFlight.peek();
    return oldest == null
        ? 0
        : now - oldest.at() - (environment.stalledNanos() - oldest.stalledAt());
  }

  /** Fails a batch whose outcome is unknown or that was turned away, and queues its exits again. */
  void failAndRepeatExits(Sent sent, Health cause) {
    for (int i = sent.rounds().size() - 1; i >= 0; i--) {
      Round round = sent.rounds().get(i);
      fail(round, cause);
      if (round.op().isExit()) {
        queue.putBack(round);
      }
    }
  }

  /** Queues a batch again that did not run. Later ones may have, so not for owners that let go. */
  void repeat(Sent sent) {
    for (int i = sent.rounds().size() - 1; i >= 0; i--) {
      Round round = sent.rounds().get(i);
      if (round.isAbandoned()) {
        environment.defer(() -> round.answer(node, WITHDRAWN));
      } else if (round.op().isExit() || round.isPending(node)) {
        queue.putBack(round);
      }
    }
  }

  /**
   * Keeps the releases that a server without writes has failed, and queues them once it has some.
   */
  void repeatUnwrittenReleases(Sent sent, Response.Report report) {
    if (report.writeError().isEmpty()) {
      unwritten.forEach(queue::add);
      unwritten.clear();
      return;
    }
    for (int i = 0; i < sent.rounds().size() && unwritten.size() < MAX_QUEUED; i++) {
      Round round = sent.rounds().get(i);
      if (round.op() instanceof Op.Release && report.replies().get(i) instanceof Reply.Failed) {
        unwritten.add(round);
      }
    }
  }

  /** The connection has ended. */
  void abandonInFlight(Health cause) {
    for (Sent sent = inFlight.pollLast(); sent != null; sent = inFlight.pollLast()) {
      failAndRepeatExits(sent, cause);
    }
  }

  /** Fails the rounds in flight, which stay there, since their replies may still come. */
  void failInFlight(Health cause) {
    inFlight.forEach(sent -> sent.rounds().forEach(round -> fail(round, cause)));
  }

  void failQueued(Health cause) {
    queue.failAll(round -> fail(round, cause));
  }

  void fail(Round round, Health cause) {
    if (round.isPending(node)) {
      environment.defer(() -> round.answer(node, new Reply.Failed(cause)));
    }
  }

  private boolean isNeedless(Round round) {
    if (round.hasNothingToUndo(node)) {
      return true;
    }
    if (round.isAbandoned()) {
      return !(round.op() instanceof Op.Grant grant && grant.position().queued());
    }
    // A node that is far behind catches up by skipping what the others have already renewed.
    return queue.size() > FAR_BEHIND && round.isDecided() && round.op() instanceof Op.Renew;
  }
}
