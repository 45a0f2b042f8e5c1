package dev.redlock.testkit;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A loopback TCP port that stays free while its server is down. It lies below the range that the
 * system hands to outgoing connections, and holding the UDP port of the same number keeps other
 * users of this class away, in any JVM.
 */
public final class ReservedPort implements AutoCloseable {
  private static final int FIRST = 12_000;

  /** A member of a cluster also listens this much higher, for the cluster's own traffic. */
  private static final int BUS_OFFSET = 10_000;

  /** Keeps each bus port above all ports that we hand out, and below the system's. */
  private static final int LIMIT = 22_000;

  private static final int ATTEMPTS = 200;

  private final DatagramSocket claim;
  private final int number;

  private ReservedPort(DatagramSocket claim) {
    this.claim = claim;
    this.number = claim.getLocalPort();
  }

  /** Reserves a port on which nothing listens, together with its cluster bus port. */
  public static ReservedPort reserve() {
    for (int attempt = 1; ; attempt++) {
      int port = ThreadLocalRandom.current().nextInt(FIRST, LIMIT);
      try {
        return claim(port, port, port + BUS_OFFSET);
      } catch (IOException e) {
        if (attempt == ATTEMPTS) {
          throw new IllegalStateException("Found no free port on " + Io.LOOPBACK, e);
        }
      }
    }
  }

  /**
   * Reserves this port.
   *
   * @throws IllegalStateException if it is in use, or this user may not listen on it
   */
  public static ReservedPort reserve(int port) {
    check(port);
    try {
      return claim(port, port);
    } catch (IOException e) {
      throw new IllegalStateException("Cannot use port " + port + ": " + e.getMessage(), e);
    }
  }

  static void check(int port) {
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("A port is from 1 to 65535, not " + port);
    }
  }

  private static ReservedPort claim(int port, int... mustBeFree) throws IOException {
    // The claim comes first, or the probe could take the port from a server that is restarting.
    DatagramSocket claim = new DatagramSocket(Io.loopback(port));
    try {
      for (int number : mustBeFree) {
        try (ServerSocket probe = new ServerSocket()) {
          probe.bind(Io.loopback(number));
        }
      }
      return new ReservedPort(claim);
    } catch (IOException e) {
      claim.close();
      throw e;
    }
  }

  /** Returns the port's number. */
  public int number() {
    return number;
  }

  /** Gives the port up. */
  @Override
  public void close() {
    claim.close();
  }
}
