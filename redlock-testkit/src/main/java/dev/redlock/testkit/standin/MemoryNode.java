package dev.redlock.testkit.standin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A {@link Server} on the real clock, with connections and subscriptions. */
final class MemoryNode {

  private static final long SWEEP_INTERVAL_MICROS = 1_000_000;

  /** Like Redis, the nodes run one command at a time. Their thread ends when they are idle. */
  private static final Executor THREAD =
      new ThreadPoolExecutor(
          0, 1, 2, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), MemoryNode::newThread);

  // The clock is monotonic, so that setting the machine's clock ends no lease.
  private final long startMicros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  private final long startNanos = System.nanoTime();

  private final Server server = new Server(UUID.randomUUID().toString(), new Keyspace(), new Lua());
  private final Map<MemorySocket, String> channels = new ConcurrentHashMap<>();
  private long sweptAtMicros;

  void submit(MemorySocket client, List<byte[]> words) {
    THREAD.execute(() -> client.reply(answer(client, words)));
  }

  void forget(MemorySocket client) {
    // On the thread, so that it follows a SUBSCRIBE that is still queued.
    THREAD.execute(() -> channels.remove(client));
  }

  private @Nullable Object answer(MemorySocket client, List<byte[]> words) {
    try {
      return switch (new String(words.getFirst(), ISO_8859_1).toUpperCase(Locale.ROOT)) {
        case "AUTH" -> "OK"; // So a test can keep the application's other settings.
        case "PING" -> "PONG";
        case "SUBSCRIBE" -> subscribe(client, new String(words.get(1), ISO_8859_1));
        default -> execute(words);
      };
    } catch (RuntimeException | AssertionError e) {
      return new ErrorReply("ERR " + e.getMessage());
    }
  }

  private Object subscribe(MemorySocket client, String channel) {
    channels.put(client, channel);
    return List.of("subscribe", channel, 1L);
  }

  private @Nullable Object execute(List<byte[]> words) {
    long nowMicros = startMicros + (System.nanoTime() - startNanos) / 1000;
    if (nowMicros - sweptAtMicros > SWEEP_INTERVAL_MICROS) {
      sweptAtMicros = nowMicros;
      server.keys().sweep(nowMicros / 1000);
    }
    return server.execute(words, nowMicros, this::publish);
  }

  private void publish(String channel, String message) {
    channels.forEach((client, subscribed) -> {
      if (subscribed.equals(channel)) {
        client.reply(List.of("message", channel, message));
      }
    });
  }

  private static Thread newThread(Runnable work) {
    return Thread.ofPlatform().name("redlock memory node").daemon().unstarted(work);
  }
}
