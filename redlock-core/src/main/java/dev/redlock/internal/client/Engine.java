package dev.redlock.internal.client;

import dev.redlock.NodeStatus;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.internal.Settings;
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
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** One client's parts, wired together, from its start to its close. */
final class Engine implements AutoCloseable {

  private static final int MAX_CALLBACK_THREADS = 64;
  private static final long RELEASE_GRACE = 1000 * Times.MILLI;

  final Settings settings;
  final ProtocolLoop loop = new ProtocolLoop();
  final NodeGroup group;
  final Transport transport;
  final List<NodeLink> links;
  final Client client;
  final Events events;
  final OpenCalls calls = new OpenCalls();
  final Outage outage = new Outage();
  final AtomicInteger waiting = new AtomicInteger();

  /** Runs the continuations of futures. */
  final Callbacks continuations = new Callbacks(loop, "callback", MAX_CALLBACK_THREADS, false);

  /** Tells of losses. It is apart, so that no backlog of other callbacks delays the news. */
  final Callbacks losses = new Callbacks(loop, "loss", MAX_CALLBACK_THREADS, true);

  /** Interrupts work under a lost lease, which must not wait even for other news of losses. */
  final Callbacks interrupts = new Callbacks(loop, "interrupt", MAX_CALLBACK_THREADS, false);

  private final String id = newClientId();
  private final AtomicBoolean closed = new AtomicBoolean();

  Engine(Settings settings) {
    this.settings = settings;
    long nodeTimeout = settings.nodeTimeout().toNanos();
    group = new NodeGroup(settings.maxLeaseTime().toNanos(), nodeTimeout, settings.adminOnly());
    events = new Events(loop, settings.listeners());
    transport = new Transport(loop, settings, group, this::nodeChanged);
    links = transport.links();
    Owners owners = new Owners(hostName(), ProcessHandle.current().pid(), id);
    client = new Client(loop, links, owners, settings.leaseTime().toNanos(), nodeTimeout);
  }

  void start() {
    loop.start();
    transport.start(client, id);
  }

  private void nodeChanged(NodeLink link) {
    events.nodeChanged(link);
    if (outage.update(links, loop.nanos())) {
      for (OpenCall call : calls.copy()) {
        if (call instanceof Acquisition acquisition) {
          acquisition.watchOutage();
        }
      }
    }
  }

  int quorum() {
    return Client.quorum(links.size());
  }

  List<NodeStatus> nodes() {
    return statuses(links.stream().map(NodeLink::health).toList());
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
    long began = loop.nanos();
    while (!loop.call(condition)) {
      long waited = loop.nanos() - began;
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
    List<Hold> unreleased = new ArrayList<>(loop.call(client::close));
    awaitUpTo(
        RELEASE_GRACE,
        () -> {
          unreleased.removeIf(Hold::isFreed);
          return unreleased.isEmpty();
        });
    // A release returns at its quorum; the other nodes should get it too.
    awaitUpTo(settings.nodeTimeout().toNanos(), () -> links.stream().allMatch(NodeLink::isDrained));
    loop.run(events::close);
    transport.close();
    loop.close();
    continuations.close();
    losses.close();
    interrupts.close();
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
