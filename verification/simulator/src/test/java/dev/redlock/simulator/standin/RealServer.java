package dev.redlock.simulator.standin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.internal.script.ServerError;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisDataException;

/** A real server whose clock stands still, so that expiries compare to the millisecond. */
final class RealServer implements AutoCloseable {

  private static final DateTimeFormatter STOPPED =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSSSSS");

  private final RedisNodes nodes = RedisNodes.builder(1).untouched().shiftableClocks().start();
  private final RedisNode node = nodes.node(0);
  private final Connection commands = new Connection("127.0.0.1", node.port());
  private final Connection subscription = new Connection("127.0.0.1", node.port());
  private final Path clockFile;
  private LocalDateTime time = LocalDateTime.of(2036, 1, 15, 0, 0);

  RealServer() {
    // The test kit can only shift a clock. An absolute time in its file makes libfaketime stop it.
    clockFile = Path.of((String) ((List<?>) node.call("CONFIG", "GET", "dir")).get(1), "clock");
    assertThat(clockFile).exists();
    commands.setTimeoutInfinite();
    subscription.setTimeoutInfinite();
    ask(subscription, words("PSUBSCRIBE", "*"));
  }

  static List<byte[]> words(String... words) {
    return Stream.of(words).map(word -> word.getBytes(ISO_8859_1)).toList();
  }

  static String text(Object bytes) {
    return new String((byte[]) bytes, ISO_8859_1);
  }

  /** Returns the time that the server shows from now on. */
  long advance(long micros) throws IOException {
    time = time.plus(micros, ChronoUnit.MICROS);
    Path draft = Files.writeString(clockFile.resolveSibling("draft"), STOPPED.format(time) + "\n");
    Files.move(draft, clockFile, StandardCopyOption.ATOMIC_MOVE);
    // Some versions answer with the time at which they last woke up.
    List<?> shown = (List<?>) executeAll(List.of(words("PING"), words("TIME"))).get(1);
    return Long.parseLong(text(shown.get(0))) * 1_000_000 + Long.parseLong(text(shown.get(1)));
  }

  Object execute(List<byte[]> words) {
    return executeAll(List.of(words)).get(0);
  }

  /** In one round trip, with errors as replies. */
  List<Object> executeAll(List<List<byte[]>> pipeline) {
    pipeline.forEach(words -> send(commands, words));
    return commands.getMany(pipeline.size()).stream()
        .map(r -> r instanceof JedisDataException e ? new ServerError(e.getMessage()) : r)
        .toList();
  }

  /** What has been published since the last call, each as its channel and message. */
  List<String> published() {
    List<String> messages = new ArrayList<>();
    List<?> push = (List<?>) ask(subscription, words("PING"));
    while (text(push.get(0)).equals("pmessage")) {
      messages.add(text(push.get(2)) + " " + text(push.get(3)));
      push = (List<?>) subscription.getOne();
    }
    return messages;
  }

  private static Object ask(Connection connection, List<byte[]> words) {
    send(connection, words);
    return connection.getOne();
  }

  private static void send(Connection connection, List<byte[]> words) {
    connection.sendCommand(() -> words.get(0), words.stream().skip(1).toArray(byte[][]::new));
  }

  @Override
  public void close() {
    commands.close();
    subscription.close();
    nodes.close();
  }
}
