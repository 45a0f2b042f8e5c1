package dev.redlock.internal.protocol;

import dev.redlock.LossReason;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The protocol's entry point: one client's lines and holds on one set of nodes. */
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
  private long highestToken;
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
      // It must not inherit a verdict from before its call, so it stands in a line of its own.
      queue = new LocalQueue(this, spec);
      soleQueues.add(queue);
    } else {
      queue = sharedQueues.computeIfAbsent(spec, key -> new LocalQueue(this, key));
    }
    Waiter waiter = new Waiter(queue, limits, then);
    if (closed) {
      retire(queue);
      waiter.finish(new Outcome.Closed());
    } else {
      queue.join(waiter, wait);
    }
    return waiter;
  }

  /** A node says that a waiter's turn may have come: its id, and perhaps '#' and the last token. */
  public void wake(String message) {
    int mark = message.indexOf('#');
    if (mark >= 0) {
      sawToken(Long.parseLong(message, mark + 1, message.length(), 10));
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
            null,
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
        && holds.isEmpty();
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

  String newOwner() {
    return owners.newOwner(environment.wallMicros());
  }

  String newWaiterId(char kind) {
    return owners.newWaiterId(kind);
  }

  /** A token that all nodes will probably accept, which saves the confirm round. */
  long hint() {
    return Math.max(environment.wallMicros(), highestToken + 1);
  }

  void sawToken(long token) {
    highestToken = Math.max(highestToken, token);
  }

  /** A "busy" from the last poll no longer stands where the quorum has gone since. */
  Outcome inViewOfNodes(Outcome verdict) {
    List<Health> health = new ArrayList<>();
    int voting = 0;
    for (Node node : nodes) {
      health.add(node.health());
      voting += node.health().votes() ? 1 : 0;
    }
    return verdict instanceof Outcome.Busy && voting < quorum(nodes.size())
        ? new Outcome.Unavailable("too few nodes voted", health)
        : verdict;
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
