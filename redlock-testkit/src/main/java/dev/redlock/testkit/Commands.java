package dev.redlock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** Runs each command on a connection of its own, so that no fault leaves the kit a stale one. */
final class Commands {
  private static final int TIMEOUT_MILLIS = 20_000;

  private Commands() {}

  static @Nullable Object call(NodeSettings settings, int port, String command, Object... args) {
    return connected(settings, port, connection -> decode(send(connection, command, args)));
  }

  static <T extends @Nullable Object> T connected(
      NodeSettings settings, int port, Function<Connection, T> work) {
    try (Socket plain = new Socket()) {
      plain.connect(Io.loopback(port), TIMEOUT_MILLIS);
      plain.setSoTimeout(TIMEOUT_MILLIS);
      plain.setTcpNoDelay(true);
      Socket socket =
          settings.tls() == NodeSettings.Tls.OFF
              ? plain
              : Certificates.shared()
                  .mutualSslContext()
                  .getSocketFactory()
                  .createSocket(plain, Io.LOOPBACK, port, true);
      Connection connection = new Connection(() -> socket);
      String password = settings.password();
      if (password != null) {
        send(connection, "AUTH", password);
      }
      return work.apply(connection);
    } catch (IOException e) {
      throw new JedisConnectionException("Cannot reach the node on port " + port, e);
    }
  }

  /** Returns the reply as it came, with strings as bytes. */
  static @Nullable Object send(Connection connection, String command, Object... args) {
    write(connection, command, args);
    return connection.getOne();
  }

  /** Adds a command to a pipeline. */
  static void write(Connection connection, String command, Object... args) {
    connection.sendCommand(
        () -> encode(command), Arrays.stream(args).map(Commands::encode).toArray(byte[][]::new));
  }

  private static byte[] encode(Object word) {
    return word instanceof byte[] bytes ? bytes : word.toString().getBytes(UTF_8);
  }

  private static @Nullable Object decode(@Nullable Object reply) {
    return switch (reply) {
      case List<?> list -> list.stream().map(Commands::decode).toList();
      case byte[] bytes -> new String(bytes, UTF_8);
      case null, default -> reply;
    };
  }
}
