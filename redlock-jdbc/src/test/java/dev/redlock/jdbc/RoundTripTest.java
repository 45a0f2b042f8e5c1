package dev.redlock.jdbc;

import static dev.redlock.jdbc.HandMadeLease.permit;
import static dev.redlock.jdbc.HandMadeLease.reader;
import static dev.redlock.jdbc.HandMadeLease.writer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Counts on the wire how often the client speaks after the server has spoken. */
class RoundTripTest {
  private static final long TOKEN = 1L << 52;

  private final AtomicInteger roundTrips = new AtomicInteger();
  private final AtomicBoolean clientSpokeLast = new AtomicBoolean();

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aClaimCostsTheDocumentedRoundTrips(Database database) throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    int port = URI.create(database.url().substring("jdbc:".length())).getPort();
    try (ServerSocket relay = new ServerSocket(0, 1, loopback);
        Socket server = new Socket(loopback, port)) {
      var _ =
          threads.submit(() -> {
            try (Socket client = relay.accept()) {
              var _ = threads.submit(() -> copy(server, client, false));
              return copy(client, server, true);
            }
          });
      String url = database.url().replace(":" + port, ":" + relay.getLocalPort());
      try (Connection connection = DriverManager.getConnection(url)) {
        connection.setAutoCommit(false);
        // MySQL's driver looks up the server's keywords once.
        connection.getMetaData();
        new FenceGuard()
            .prepare(database.dataSource(), permit(TOKEN, "seats", 0, 2), Duration.ZERO);
        for (Lease lease :
            List.of(
                writer(TOKEN, "trip"),
                writer(TOKEN + 1, "trip"),
                reader(TOKEN + 2, "trip"),
                reader(TOKEN + 3, "new trip"),
                permit(TOKEN + 4, "seats", 1, 2))) {
          roundTrips.set(0);
          new FenceGuard().claim(connection, lease);
          int forTheRow = database == Database.POSTGRESQL ? 1 : 3;
          int forTheMark = lease.slot().isPresent() ? 2 : 0;
          assertThat(roundTrips).as("%s", lease).hasValue(forTheRow + forTheMark);
          connection.commit();
        }
      }
    }
  }

  private boolean copy(Socket from, Socket to, boolean fromClient) throws IOException {
    InputStream in = from.getInputStream();
    OutputStream out = to.getOutputStream();
    byte[] buffer = new byte[8192];
    for (int length = in.read(buffer); length > 0; length = in.read(buffer)) {
      if (!clientSpokeLast.getAndSet(fromClient) && fromClient) {
        roundTrips.incrementAndGet();
      }
      out.write(buffer, 0, length);
    }
    return true;
  }
}
