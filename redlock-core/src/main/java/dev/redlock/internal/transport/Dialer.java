package dev.redlock.internal.transport;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.Settings;
import dev.redlock.internal.script.ServerError;
import dev.redlock.internal.transport.NodeUri.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Opens sessions with the settings of one URI. It looks the address up again each time. */
final class Dialer implements AutoCloseable {

  /** Leaves room for a cold JVM's first TLS handshake, however short the node timeout is. */
  private static final int MIN_TIMEOUT_MILLIS = 2000;

  /** {@link SocketWire} relies on a send buffer well above what it writes without blocking. */
  private static final int SEND_BUFFER = 128 * 1024;

  private final NodeUri uri;
  private final Login login;
  private final @Nullable SSLContext sslContext;
  private final int timeoutMillis;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();

  /** The name that each host's certificate matched last, which saves failed handshakes. */
  private final Map<String, String> certifiedNames = new ConcurrentHashMap<>();

  private volatile boolean closed;

  Dialer(NodeUri uri, Settings settings) {
    this.uri = uri;
    this.login = new Login(uri.credentials(), settings.credentials());
    this.sslContext = settings.sslContext();
    this.timeoutMillis = (int) Math.max(MIN_TIMEOUT_MILLIS, settings.nodeTimeout().toMillis());
  }

  NodeUri uri() {
    return uri;
  }

  Login login() {
    return login;
  }

  /** Connects to a server, signs in and selects the database. The caller closes the session. */
  Session open(Address address) throws NodeException {
    return open(address, login, uri.database());
  }

  /** Like {@link #open(Address)}, with other credentials and database. */
  Session open(Address address, Login as, int database) throws NodeException {
    Session session = connect(address);
    try {
      List<byte[]> auth = session.authCommand(as.ask());
      if (auth != null) {
        session.call(auth.toArray());
      }
      if (database != 0 && session.ask("SELECT", database) instanceof ServerError error) {
        throw selectFailure(error, address);
      }
      return session;
    } catch (NodeException | RuntimeException | Error e) {
      session.close();
      throw e;
    }
  }

  private NodeException selectFailure(ServerError error, Address address) {
    if (error.message().contains("cluster mode")) {
      return Greeting.clusterMember(uri, address);
    }
    return error.message().contains("out of range")
        ? new NodeException(
            State.UNSUPPORTED, "has no database " + uri.database() + " (" + error.message() + ")")
        : new NodeException(error.health());
  }

  private Session connect(Address address) throws NodeException {
    InetAddress[] candidates;
    try {
      if (uri.isInMemory()) {
        Socket socket = MemoryNodes.connect(address);
        sockets.add(socket);
        return new Session(socket, () -> close(socket));
      }
      candidates = InetAddress.getAllByName(address.host());
    } catch (IOException e) {
      throw NodeException.unreachable("has no known address", e);
    }
    for (int i = 0; ; i++) {
      try {
        return connect(address, new InetSocketAddress(candidates[i], address.port()));
      } catch (NodeException e) {
        if (i == candidates.length - 1) {
          throw e;
        }
      }
    }
  }

  private Session connect(Address address, InetSocketAddress target) throws NodeException {
    List<String> names = acceptedNames(address);
    for (int i = 0; ; i++) {
      Socket plain = new Socket(Proxy.NO_PROXY);
      try {
        sockets.add(plain);
        connect(plain, target);
        Socket socket = uri.tls() ? Tls.secure(plain, names.get(i), sslContext) : plain;
        if (names.size() > 1) {
          certifiedNames.put(address.host(), names.get(i));
        }
        return new Session(socket, () -> close(plain));
      } catch (IOException | RuntimeException e) {
        String what = plain.isConnected() ? "fails the TLS handshake" : "cannot be reached";
        close(plain);
        if (i == names.size() - 1 || !(e.getCause() instanceof CertificateException)) {
          throw NodeException.unreachable(what, e);
        }
      } catch (Error e) {
        close(plain);
        throw e;
      }
    }
  }

  private void connect(Socket plain, InetSocketAddress target) throws IOException {
    if (closed) {
      throw new IOException("the client is closed");
    }
    plain.setTcpNoDelay(true);
    plain.setKeepAlive(true);
    plain.setSendBufferSize(SEND_BUFFER);
    plain.setSoTimeout(timeoutMillis);
    plain.connect(target, timeoutMillis);
  }

  /**
   * The names of which the certificate must have one. Cluster members usually announce IP
   * addresses, while their certificates have the name that the user wrote as a seed.
   */
  private List<String> acceptedNames(Address address) {
    if (!(uri.tls() && uri.cluster() && address.isNumeric())) {
      return List.of(address.host());
    }
    List<String> names = new ArrayList<>();
    uri.addresses().stream()
        .filter(seed -> !seed.isNumeric())
        .map(Address::host)
        .forEach(names::add);
    names.add(address.host());
    names.addFirst(certifiedNames.getOrDefault(address.host(), names.getFirst()));
    return names.stream().distinct().toList();
  }

  /** Closes every session, also those that are still connecting. */
  @Override
  public void close() {
    closed = true;
    sockets.forEach(this::close);
  }

  private void close(Socket socket) {
    try {
      socket.close();
    } catch (IOException _) {
      // The socket is unusable either way.
    }
    sockets.remove(socket);
  }
}
