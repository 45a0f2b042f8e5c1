package dev.redlock.internal.transport;

import dev.redlock.internal.Settings;
import dev.redlock.internal.node.NodeGroup;
import dev.redlock.internal.node.NodeLink;
import dev.redlock.internal.protocol.Client;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.runtime.ProtocolLoop;
import dev.redlock.internal.script.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** One client's links and their connections. It is started once and closed once. */
public final class Transport implements AutoCloseable {

  /** What an ACL user needs on a cluster, besides the commands of the script. */
  public static final String CLUSTER_ACL_COMMANDS = "+cluster|slots";

  /** What an ACL user needs on a Sentinel. */
  static final String SENTINEL_ACL_COMMANDS = "+sentinel|master +sentinel|get-master-addr-by-name";

  /** How often host names are looked up again, and the supplier of credentials is asked. */
  private static final long REFRESH = 5000 * Times.MILLI;

  private final ProtocolLoop loop;
  private final Settings settings;
  private final List<Dialer> dialers = new ArrayList<>();
  private final List<Watch<?>> watches = new ArrayList<>();
  private final List<Connector> connectors = new ArrayList<>();
  private final List<NodeLink> links = new ArrayList<>();
  private final List<Connections> connections = new CopyOnWriteArrayList<>();
  private final Worker refresher = new Worker("refresh", this::refresh);
  private long refreshAt;

  /** Makes a link for each node, and connects nothing yet. */
  public Transport(
      ProtocolLoop loop, Settings settings, NodeGroup group, Consumer<NodeLink> onChange) {
    this.loop = loop;
    this.settings = settings;
    settings.nodes().forEach(this::addNodes);
    for (Connector connector : connectors) {
      boolean watched = connector.uri().isWatched();
      links.add(new NodeLink(loop, group, links.size(), connector.name(), watched, onChange));
    }
  }

  /** One link for each node. */
  public List<NodeLink> links() {
    return List.copyOf(links);
  }

  /** One connector for each node, in the order of the links. */
  public List<Connector> connectors() {
    return List.copyOf(connectors);
  }

  /** Starts connecting. Wake-ups for {@code clientId} go to {@code client}. */
  public void start(Client client, String clientId) {
    long nodeTimeout = settings.nodeTimeout().toNanos();
    for (int node = 0; node < links.size(); node++) {
      Connector connector = connectors.get(node);
      // A client that only inspects never waits for a lock.
      Subscriber subscriber =
          settings.adminOnly()
              ? null
              : new Subscriber(loop, connector, client, clientId, nodeTimeout);
      connections.add(new Connections(loop, connector, links.get(node), subscriber, nodeTimeout));
    }
    connections.forEach(Connections::start);
    watches.forEach(Watch::start);
    refreshAt = loop.nanos() + REFRESH;
    refresher.start();
  }

  /**
   * Whether a node has really failed, and is not only slow: the last attempt to connect was refused
   * or timed out on the socket, or the node has been late or silent again and again.
   */
  public boolean hasFailed(int node) {
    return node < connections.size() && connections.get(node).hasFailed();
  }

  /** Never blocks. Each link then hears that its connection has ended. */
  @Override
  public void close() {
    refresher.stop();
    connections.forEach(Connections::close);
    watches.forEach(Watch::close);
    dialers.forEach(Dialer::close);
  }

  private void addNodes(NodeUri uri) {
    Dialer dialer = new Dialer(uri, settings);
    dialers.add(dialer);
    String prefix = settings.keyPrefix();
    if (uri.cluster()) {
      List<Integer> slots = ClusterSlots.of(prefix);
      ClusterWatch watch = new ClusterWatch(dialer, slots, loop::nanos);
      watches.add(watch);
      for (int i = 0; i < slots.size(); i++) {
        Keys keys = new Keys(ClusterSlots.taggedPrefix(prefix, slots.get(i)));
        OptionalInt slot = OptionalInt.of(slots.get(i));
        connectors.add(new Connector(dialer, keys, watch.locations.get(i), slot));
      }
      return;
    }
    Location location = null;
    if (uri.sentinel() != null) {
      SentinelWatch watch = new SentinelWatch(dialer, uri.sentinel(), loop::nanos);
      watches.add(watch);
      location = watch.locations.getFirst();
    }
    connectors.add(new Connector(dialer, new Keys(prefix), location, OptionalInt.empty()));
  }

  /** It has a thread of its own, because the name service and the supplier may both block. */
  private long refresh() {
    if (loop.nanos() >= refreshAt && !refresher.isStopping()) {
      refreshAt = loop.nanos() + REFRESH;
      dialers.forEach(dialer -> dialer.login().refresh());
      connections.forEach(Connections::followHostName);
    }
    return refreshAt - loop.nanos();
  }
}
