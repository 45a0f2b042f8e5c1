package dev.redlock.internal.client;

import dev.redlock.NodeStatus;
import dev.redlock.NodeStatus.State;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.RedlockException;
import dev.redlock.internal.Settings;
import dev.redlock.internal.Text;
import dev.redlock.internal.node.NodeGroup;
import dev.redlock.internal.node.NodeLink;
import dev.redlock.internal.protocol.Client;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Hold;
import dev.redlock.internal.protocol.Owners;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.runtime.Callbacks;
import dev.redlock.internal.runtime.ProtocolLoop;
import dev.redlock.internal.transport.Transport;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** One client's parts, wired together, from its start to its close. */
final class Engine implements AutoCloseable {

  private static final int MAX_CALLBACK_THREADS = 64;
  private static final long RELEASE_GRACE = 1000 * Times.MILLI;

  /** Once the timer is this late, what the links last heard says nothing of the present. */
  private static final long STALE = 2000 * Times.MILLI;

  final Settings settings;
  final long nodeTimeout;
  final Events events;
  final OpenCalls calls = new OpenCalls();
  final Outage outage = new Outage();
  final AtomicInteger waiting = new AtomicInteger();
  final Recovery recovery = new Recovery(this);

  /** Runs the continuations of futures. */
  final Callbacks continuations = callbacks("callback", MAX_CALLBACK_THREADS, false);

  /** Tells of losses. It is apart, so that no backlog of other callbacks delays the news. */
  final Callbacks losses = callbacks("loss", MAX_CALLBACK_THREADS, true);

  /** Interrupts work under a lost lease, which must not wait even for other news of losses. */
  final Callbacks interrupts = callbacks("interrupt", MAX_CALLBACK_THREADS, false);

  /** Runs the listeners of elections. A leader holds a lock, so each must get a thread. */
  final Callbacks leaders = callbacks("leader", Integer.MAX_VALUE, true);

  // A failure replaces these five. A step always sees those that belong to its own loop.
  volatile NodeGroup group;
  volatile Transport transport;
  volatile List<NodeLink> links;
  volatile Client client;
  volatile ProtocolLoop loop;

  private final LongSupplier clock;
  private final List<Callbacks> pools;
  private final String host = hostName();
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile String id;

  Engine(Settings settings) {
    this(settings, clockFromNow());
  }

  Engine(Settings settings, LongSupplier clock) {
    this.settings = settings;
    this.clock = clock;
    this.nodeTimeout = settings.nodeTimeout().toNanos();
    Callbacks listenerThread = callbacks("listener", 1, false);
    this.events = new Events(listenerThread, settings.listeners());
    this.pools = List.of(interrupts, losses, continuations, leaders, listenerThread);
    build(0, false);
  }

  void start() {
    loop.start();
    connect();
  }

  /** Makes new protocol state, links and connectors. If it throws, the old ones stay in place. */
  private void build(long restartWaitMillis, boolean startTimer) {
    ProtocolLoop newLoop = new ProtocolLoop(clock, recovery);
    NodeGroup newGroup =
        new NodeGroup(settings.maxLeaseTime().toNanos(), nodeTimeout, settings.adminOnly());
    newGroup.sawRestartWait(restartWaitMillis);
    Transport newTransport = new Transport(newLoop, settings, newGroup, this::nodeChanged);
    List<NodeLink> newLinks = newTransport.links();
    String newId = newClientId();
    Owners owners = new Owners(host, ProcessHandle.current().pid(), newId);
    Client newClient =
        new Client(newLoop, newLinks, owners, settings.leaseTime().toNanos(), nodeTimeout);
    if (startTimer) {
      newLoop.start();
    }
    id = newId;
    group = newGroup;
    transport = newTransport;
    links = newLinks;
    client = newClient;
    loop = newLoop;
  }

  /** Replaces a loop that has failed, and everything that ran on it. */
  void rebuild() {
    // Another client's leases may be longer than ours, and the nodes may since have forgotten so.
    build(group.restartWaitMillis(), true);
  }

  void connect() {
    transport.start(client, id);
  }

  long nanos() {
    return clock.getAsLong();
  }

  boolean isClosed() {
    return closed.get();
  }

  int quorum() {
    return Client.quorum(links.size());
  }

  /** Returns true if callbacks may need more threads soon. */
  boolean watchCallbacks() {
    boolean again = false;
    for (int i = 0; i < pools.size(); i++) {
      again |= pools.get(i).watch();
    }
    return again;
  }

  List<NodeStatus> nodes() {
    return statuses(health());
  }

  /** No node votes for a client that cannot count the votes. */
  List<Health> health() {
    ProtocolLoop current = loop;
    Throwable failure = current.failure();
    long late = current.lateness();
    String why;
    if (failure != null) {
      why = "is not connected, because this client failed with " + failure.getClass().getName();
    } else if (late > STALE && !isClosed()) {
      why = "is not watched: this client's timer is " + Text.of(Duration.ofNanos(late)) + " late";
    } else {
      return links.stream().map(NodeLink::health).toList();
    }
    return Collections.nCopies(links.size(), new Health(State.UNREACHABLE, why));
  }

  List<NodeStatus> statuses(List<Health> health) {
    List<NodeStatus> statuses = new ArrayList<>();
    for (NodeLink link : links) {
      statuses.add(link.status(health.get(statuses.size())));
    }
    return List.copyOf(statuses);
  }

  QuorumUnavailableException unavailable(String what, List<Health> health) {
    return new QuorumUnavailableException(
        what + " (a quorum is " + quorum() + " of " + links.size() + "):", statuses(health));
  }

  /**
   * Waits until {@code condition} holds in a step, through any interrupt. It polls, and is for
   * starting and closing only.
   */
  boolean awaitUpTo(long limit, Supplier<Boolean> condition) {
    long began = nanos();
    while (!holdsInStep(condition)) {
      long waited = nanos() - began;
      if (waited >= limit) {
        return false;
      }
      boolean interrupted = Thread.interrupted();
      LockSupport.parkNanos(Math.min(Times.MILLI / 2 + waited / 50, 10 * Times.MILLI));
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    return true;
  }

  @Override
  public void close() {
    if (!closed.compareAndSet(false, true)) {
      return;
    }
    try {
      List<Hold> unreleased = new ArrayList<>(loop.call(() -> client.close()));
      awaitUpTo(
          RELEASE_GRACE,
          () -> {
            unreleased.removeIf(Hold::isFreed);
            return unreleased.isEmpty();
          });
      // A release returns at its quorum; the other nodes should get it too.
      awaitUpTo(nodeTimeout, () -> links.stream().allMatch(NodeLink::isDrained));
    } catch (RedlockException e) {
      // The loop cannot tell the holders and the waiters, so its recovery must.
      loop.fail(e);
    } finally {
      events.close();
      transport.close();
      loop.close();
      pools.forEach(Callbacks::close);
    }
  }

  private boolean holdsInStep(Supplier<Boolean> condition) {
    try {
      return loop.call(condition);
    } catch (RedlockException noAnswer) {
      return false;
    }
  }

  private void nodeChanged(NodeLink link) {
    events.nodeChanged(link.status(link.health()));
    if (outage.update(links, nanos())) {
      calls.watchOutage();
    }
  }

  private Callbacks callbacks(String role, int maxThreads, boolean urgent) {
    return new Callbacks(role, maxThreads, urgent, () -> loop.wake());
  }

  private static LongSupplier clockFromNow() {
    long origin = System.nanoTime();
    return () -> System.nanoTime() - origin;
  }

  private static String newClientId() {
    byte[] random = new byte[12];
    new SecureRandom().nextBytes(random);
    return Base64.getUrlEncoder().encodeToString(random);
  }

  private static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "unknown";
    }
  }
}
