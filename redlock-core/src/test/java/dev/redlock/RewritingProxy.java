package dev.redlock;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.redlock.testkit.RedisNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.function.UnaryOperator;

/** Stands in front of a real server and edits its replies, as hosted services do. */
final class RewritingProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());

  /** {@code rewrite} must keep the length of what it is given. */
  RewritingProxy(RedisNode server, UnaryOperator<String> rewrite) throws IOException {
    inBackground(() -> {
      while (true) {
        Socket client = listener.accept();
        Socket upstream = new Socket(InetAddress.getLoopbackAddress(), server.port());
        inBackground(() -> copy(client, upstream, UnaryOperator.identity()));
        inBackground(() -> copy(upstream, client, rewrite));
      }
    });
  }

  String uri() {
    return "redis://127.0.0.1:" + listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private static void copy(Socket from, Socket to, UnaryOperator<String> rewrite)
      throws IOException {
    try (from;
        to) {
      byte[] buffer = new byte[1 << 16];
      for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
        String text = rewrite.apply(new String(buffer, 0, count, ISO_8859_1));
        to.getOutputStream().write(text.getBytes(ISO_8859_1));
      }
    }
  }

  private interface SocketWork {
    void run() throws IOException;
  }

  private static void inBackground(SocketWork work) {
    Thread thread =
        new Thread(() -> {
          try {
            work.run();
          } catch (IOException _) {
            // One side has closed.
          }
        });
    thread.setDaemon(true);
    thread.start();
  }
}
