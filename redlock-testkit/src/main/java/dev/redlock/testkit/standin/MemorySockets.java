package dev.redlock.testkit.standin;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.SocketFactory;

/**
 * Connects to the node of a {@code memory:} URI, which is given as the host. A node is made on
 * first use and lasts as long as the JVM, so it never forgets a lease.
 *
 * <p>The core finds this class as a service. The service's type is one of the JDK's, because the
 * core's tests use the test kit, which therefore cannot depend on the core.
 */
public final class MemorySockets extends SocketFactory {

  private static final Map<String, MemoryNode> NODES = new ConcurrentHashMap<>();

  /** For the service loader. */
  public MemorySockets() {}

  @Override
  public Socket createSocket(String uri, int unused) throws IOException {
    return new MemorySocket(NODES.computeIfAbsent(uri, key -> new MemoryNode()));
  }

  @Override
  public Socket createSocket(String uri, int unused, InetAddress local, int localPort)
      throws IOException {
    return createSocket(uri, unused);
  }

  @Override
  public Socket createSocket(InetAddress address, int port) throws IOException {
    throw new IOException("A node inside the JVM has no address");
  }

  @Override
  public Socket createSocket(InetAddress address, int port, InetAddress local, int localPort)
      throws IOException {
    return createSocket(address, port);
  }
}
