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
import java.util.function.Consumer;

/** One client's links and their connections. It is started once and closed once. */
public final class Transport implements AutoCloseable {

  private final ProtocolLoop loop;
  private final Settings settings;
  private final List<NodeLink> links = new ArrayList<>();
  private final List<Connector> connectors = new ArrayList<>();
  private final List<Connections> connections = new ArrayList<>();

  /** Makes a link for each node, and connects nothing yet. */
  public Transport(
      ProtocolLoop loop, Settings settings, NodeGroup group, Consumer<NodeLink> onChange) {
    this.loop = loop;
    this.settings = settings;
    Keys keys = new Keys(settings.keyPrefix());
    long timeoutMillis = settings.nodeTimeout().toNanos() / Times.MILLI;
    for (NodeUri uri : settings.nodes()) {
      links.add(new NodeLink(loop, group, links.size(), uri.toString(), false, onChange));
      connectors.add(new Connector(uri, keys, settings.sslContext(), timeoutMillis));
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
      connections.add(
          new Connections(
              loop, connector, links.get(node), client, connector.keys(), clientId, nodeTimeout));
    }
    connections.forEach(node -> node.start(!settings.adminOnly()));
  }

  /** Never blocks. Each link then hears that its connection has ended. */
  @Override
  public void close() {
    connections.forEach(Connections::close);
  }
}
