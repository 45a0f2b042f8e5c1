package dev.redlock.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.script.Keys;
import dev.redlock.internal.script.ServerError;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Opens authenticated sessions to one node, looking its address up afresh each time. */
public final class Connector implements AutoCloseable {

  /** Room for a cold JVM's first TLS handshake, however short the node timeout. */
  private static final int MIN_TIMEOUT_MILLIS = 2000;

  /** {@link SocketWire} relies on a send buffer well above what it writes without blocking. */
  private static final int SEND_BUFFER = 128 * 1024;

  private final NodeUri uri;
  private final Keys keys;
  private final @Nullable SSLContext sslContext;
  private final int timeoutMillis;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  /** Without {@code sslContext}, TLS uses the JVM's default. */
  public Connector(
      NodeUri uri, Keys keys, @Nullable SSLContext sslContext, long nodeTimeoutMillis) {
    this.keys = keys;
    this.uri = uri;
    this.sslContext = sslContext;
    this.timeoutMillis = (int) Math.max(MIN_TIMEOUT_MILLIS, nodeTimeoutMillis);
  }

  /** The node. */
  public NodeUri uri() {
    return uri;
  }

  /** Where this node stores things. */
  public Keys keys() {
    return keys;
  }

  /** How long a connection, and then each reply, may take. */
  public int timeoutMillis() {
    return timeoutMillis;
  }

  /** Connects, authenticates and selects the database. The caller closes the session. */
  public Session open() throws NodeException {
    NodeUri.Sentinel sentinel = uri.sentinel();
    NodeUri.Address address = sentinel == null ? uri.addresses().get(0) : askSentinels(sentinel);
    return open(address, uri.credentials(), uri.database());
  }

  private NodeUri.Address askSentinels(NodeUri.Sentinel sentinel) throws NodeException {
    Health last = Health.VOTING;
    for (NodeUri.Address address : uri.addresses()) {
      try (Session session = open(address, sentinel.credentials(), 0)) {
        List<?> primary =
            (List<?>) session.call("SENTINEL", "get-master-addr-by-name", sentinel.primaryName());
        if (!primary.isEmpty()) {
          return new NodeUri.Address(
              new String((byte[]) primary.get(0), UTF_8),
              Integer.parseInt(new String((byte[]) primary.get(1), UTF_8)));
        }
        last = new Health(State.UNREACHABLE, "knows no primary of that name");
      } catch (NodeException e) {
        last = e.health();
      }
    }
    throw new NodeException(
        new Health(last.state(), "has no usable Sentinel; the last " + last.detail()));
  }

  private Session open(NodeUri.Address address, NodeUri.Credentials credentials, int database)
      throws NodeException {
    Session session = connect(address);
    try {
      if (credentials.username() != null) {
        String password = credentials.password();
        session.call("AUTH", credentials.username(), password == null ? "" : password);
      } else if (credentials.password() != null) {
        session.call("AUTH", credentials.password());
      }
      if (database != 0 && session.ask("SELECT", database) instanceof ServerError error) {
        Health cause = error.health();
        throw new NodeException(
            error.message().contains("out of range") || error.message().contains("cluster mode")
                ? new Health(
                    State.UNSUPPORTED, "has no database " + database + " (" + error.message() + ")")
                : cause);
      }
      return session;
    } catch (NodeException e) {
      session.close();
      throw e;
    }
  }

  private Session connect(NodeUri.Address address) throws NodeException {
    InetAddress[] candidates;
    try {
      candidates = InetAddress.getAllByName(address.host());
    } catch (IOException e) {
      throw NodeException.unreachable("has no known address", e);
    }
    for (int i = 0; ; i++) {
      Socket plain = new Socket(Proxy.NO_PROXY);
      sockets.add(plain);
      try {
        if (closed) {
          throw new IOException("the client is closed");
        }
        plain.setTcpNoDelay(true);
        plain.setKeepAlive(true);
        plain.setSendBufferSize(SEND_BUFFER);
        plain.setSoTimeout(timeoutMillis);
        plain.connect(new InetSocketAddress(candidates[i], address.port()), timeoutMillis);
        Socket socket = uri.tls() ? Tls.secure(plain, address, sslContext) : plain;
        return new Session(socket, () -> close(plain));
      } catch (IOException | RuntimeException e) {
        String what = plain.isConnected() ? "fails the TLS handshake" : "cannot be reached";
        close(plain);
        if (i == candidates.length - 1) {
          throw NodeException.unreachable(what, e);
        }
      }
    }
  }

  /** Closes every session, also those that are still connecting. */
  @Override
  public void close() {
    closed = true;
    sockets.forEach(this::close);
  }

  private void close(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException ignored) {
      // The socket is unusable either way.
    }
  }
}
