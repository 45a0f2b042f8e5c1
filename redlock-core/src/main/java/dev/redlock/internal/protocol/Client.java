package dev.redlock.internal.protocol;

import dev.redlock.LossReason;
import dev.redlock.NodeStatus.State;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The protocol's entry point: one client's local queues and holds on one set of nodes. */
public final class Client {

  private final Environment environment;
  private final List<? extends Node> nodes;
  private final Owners owners;
  private final long leaseTime;
  private final long nodeTimeout;

  private final Map<LockSpec, LocalQueue> sharedQueues = new LinkedHashMap<>();
  private final Set<LocalQueue> soleQueues = new LinkedHashSet<>();
  private final Map<String, LocalQueue> listeningQueues = new LinkedHashMap<>();
  private final Set<Hold> holds = new LinkedHashSet<>();
  private final TokenHints hints;
  private final Admission admission;
  private final MultiLockGate gate;
  private final Slots slots;
  private long nextHealing;
  private boolean closed;

  /** Times are in nanoseconds. */
  public Client(
      Environment environment,
      List<? extends Node> nodes,
      Owners owners,
      long leaseTime,
      long nodeTimeout) {
    this.environment = environment;
    this.nodes = nodes;
    this.owners = owners;
    this.leaseTime = leaseTime;
    this.nodeTimeout = nodeTimeout;
    this.hints = new TokenHints(environment, nodes);
    this.admission = new Admission(this);
    this.gate = new MultiLockGate(environment);
    this.slots = new Slots(environment);
    for (int i = 0; i < nodes.size(); i++) {
      int node = i;
      nodes.get(node).onChange(() -> nodeChanged(node));
    }
  }

  /** How many of {@code nodes} nodes decide. */
  public static int quorum(int nodes) {
    return Vote.quorum(nodes);
  }

  /**
   * Starts an acquisition.
   *
   * @param wait nanoseconds, from 0 to {@link Times#FOREVER}
   * @param then gets the outcome once, inside a step; it must not call back into the protocol
   */
  public Waiter acquire(LockSpec spec, Limits limits, long wait, Consumer<Outcome> then) {
    LocalQueue queue;
    if (wait == 0) {
      // It must not inherit a verdict from before its call, so it stands in a queue of its own.
      queue = new LocalQueue(this, spec, false);
      soleQueues.add(queue);
    } else {
      queue = sharedQueues.computeIfAbsent(spec, key -> new LocalQueue(this, key, true));
    }
    Waiter waiter = new Waiter(queue, limits, wait, then);
    if (closed) {
      retire(queue);
      waiter.finish(new Outcome.Closed());
    } else {
      queue.join(waiter);
    }
    return waiter;
  }

  /** A node says that a waiter's turn may have come: its id, and perhaps '#' and the last token. */
  public void wake(String message) {
    int mark = message.indexOf('#');
    if (mark >= 0) {
      try {
        hints.saw(Long.parseLong(message, mark + 1, message.length(), 10));
      } catch (NumberFormatException notOurs) {
        return;
      }
    }
    LocalQueue queue = listeningQueues.get(mark < 0 ? message : message.substring(0, mark));
    if (queue != null) {
      queue.wake();
    }
  }

  /** Wake-ups may have been missed. */
  public void wakeAll() {
    List.copyOf(listeningQueues.values()).forEach(LocalQueue::wake);
  }

  /** Asks every node, and hands over the round once each has answered or failed. */
  public void askAll(Op op, Consumer<Round> then) {
    new Round(
            nodes,
            op,
            round -> {
              if (round.pendingBits() == 0) {
                then.accept(round);
              }
              return false;
            })
        .sendToAll();
  }

  /** Fails the waiters, and returns the holds, which are lost but can still be released. */
  public List<Hold> close() {
    closed = true;
    List<LocalQueue> queues = new ArrayList<>(sharedQueues.values());
    queues.addAll(soleQueues);
    queues.forEach(LocalQueue::close);
    List<Hold> open = List.copyOf(holds);
    open.forEach(hold -> hold.lose(LossReason.CLOSED));
    return open;
  }

  /** Whether nothing is held, awaited or queued. */
  public boolean isIdle() {
    return sharedQueues.isEmpty()
        && soleQueues.isEmpty()
        && listeningQueues.isEmpty()
        && holds.isEmpty()
        && admission.isIdle()
        && gate.isIdle()
        && slots.isIdle();
  }

  Environment environment() {
    return environment;
  }

  List<? extends Node> nodes() {
    return nodes;
  }

  long leaseTime() {
    return leaseTime;
  }

  long nodeTimeout() {
    return nodeTimeout;
  }

  boolean isClosed() {
    return closed;
  }

  TokenHints hints() {
    return hints;
  }

  Admission admission() {
    return admission;
  }

  MultiLockGate gate() {
    return gate;
  }

  Slots slots() {
    return slots;
  }

  String newOwner(long wallMicros) {
    return owners.newOwner(wallMicros);
  }

  String newWaiterId(LockSpec spec) {
    return owners.newWaiterId(spec);
  }

  /** The time in which the nearest quorum answers. */
  long roundTrip() {
    long[] times = new long[nodes.size()];
    for (int node = 0; node < times.length; node++) {
      Node each = nodes.get(node);
      times[node] = each.health().votes() ? each.roundTrip() : nodeTimeout;
    }
    Arrays.sort(times);
    return Math.min(times[quorum(times.length) - 1], nodeTimeout);
  }

  /** A "busy" from the last poll no longer stands if the quorum has gone since. */
  Outcome inViewOfNodes(Outcome verdict) {
    int voting = 0;
    for (Node node : nodes) {
      voting += node.health().votes() ? 1 : 0;
    }
    return verdict instanceof Outcome.Busy && voting < quorum(nodes.size())
        ? unavailable("too few nodes voted")
        : verdict;
  }

  Outcome unavailable(String why) {
    return new Outcome.Unavailable(why, nodes.stream().map(Node::health).toList());
  }

  /** Puts the holds back on a node that has lost them, or has missed their renewals. */
  private void nodeChanged(int node) {
    Health health = nodes.get(node).health();
    boolean forgot = health.state() == State.RESTART_WAIT;
    if (!forgot && !health.votes()) {
      return;
    }
    // A node that comes and goes under load must not cause ever more load.
    long now = environment.nanos();
    boolean heal = now >= nextHealing;
    nextHealing = heal && !holds.isEmpty() ? now + leaseTime / 3 : nextHealing;
    for (Hold hold : holds) {
      Renewer renewer = hold.renewer();
      if (forgot || renewer.isFailing() || (heal && renewer.isMissingOn(node))) {
        renewer.renewSoon();
      }
    }
  }

  void listen(String waiterId, LocalQueue queue) {
    listeningQueues.put(waiterId, queue);
  }

  void stopListening(String waiterId) {
    listeningQueues.remove(waiterId);
  }

  void held(Hold hold) {
    holds.add(hold);
  }

  void ended(Hold hold) {
    holds.remove(hold);
  }

  void retire(LocalQueue queue) {
    if (!sharedQueues.remove(queue.spec(), queue)) {
      soleQueues.remove(queue);
    }
  }
}
