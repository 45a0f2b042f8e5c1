package dev.redlock.testkit;

import static dev.redlock.testkit.NodeSettings.line;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Keeps a node at its memory limit, as an application's cache would, also through restarts and
 * flushes. It allows 8 MB for data, and writes about 1,000 entries of 1 kB each second. Their keys
 * start with {@link #PREFIX} and expire after an hour. The entries that first fill the room count
 * as unused for an hour. Thread-safe.
 */
public final class FullCache implements AutoCloseable {
  /** How the keys of the cache's entries start. */
  public static final String PREFIX = "cache:";

  private static final int ROOM_BYTES = 8 << 20;
  private static final byte[] VALUE = new byte[1000];
  private static final int ENTRIES_PER_ROUND = 50;
  private static final Duration PAUSE = Duration.ofMillis(50);

  private final RedisNode node;
  private final Object dumpedValue;
  private final long limit;
  private final List<String> lines;
  private final String oldLimit;
  private final String oldPolicy;
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private volatile boolean closed;
  private long written;

  FullCache(RedisNode node, String policy) {
    this.node = node;
    oldLimit = node.info("maxmemory");
    oldPolicy = node.info("maxmemory_policy");
    dumpedValue = Commands.connected(node.settings(), node.port(), FullCache::dumpValue);
    limit = usedMemory() + ROOM_BYTES;
    configure(policy, "" + limit);
    lines = List.of(line("maxmemory-policy", policy), line("maxmemory", limit));
    node.addedLines().addAll(lines);
    // The first round fills the room, and the second is sure to meet the limit.
    writeRound();
    writeRound();
    Io.startDaemon("cache", this::run);
  }

  /** Returns how many keys the node has evicted since it last started. */
  public long evictions() {
    return Long.parseLong(node.info("evicted_keys"));
  }

  /** Stops writing, thaws the node, gives it its old limit and policy, and deletes the entries. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    node.thaw();
    stopped.join();
    lines.forEach(node.addedLines()::remove);
    if (node.isAlive()) {
      configure(oldPolicy, oldLimit);
      Stream<String> entries = node.keys().stream().filter(key -> key.startsWith(PREFIX));
      // DEL needs at least one key.
      node.call("DEL", Stream.concat(Stream.of(PREFIX), entries).toArray());
    }
  }

  private void run() {
    try {
      while (!closed) {
        try {
          writeRound();
        } catch (JedisException | IllegalStateException downOrFrozen) {
          // The test has broken the node on purpose. Go on when it is back.
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    } finally {
      stopped.complete(null);
    }
  }

  private void writeRound() {
    int room = (int) Math.max(0, (limit - usedMemory()) / VALUE.length);
    Commands.connected(node.settings(), node.port(), connection -> write(connection, room));
  }

  /** Errors come back as values, so a node that may not evict simply stays full. */
  private List<Object> write(Connection connection, int room) {
    // Redis counts idle time in seconds. If all entries were new, LRU would evict at random.
    for (int i = 0; i < room; i++) {
      Commands.write(
          connection, "RESTORE", PREFIX + written++, 3_600_000, dumpedValue, "IDLETIME", 3600);
    }
    for (int i = 0; i < ENTRIES_PER_ROUND; i++) {
      Commands.write(connection, "SET", PREFIX + written++, VALUE, "EX", 3600);
    }
    return connection.getMany(room + ENTRIES_PER_ROUND);
  }

  private static Object dumpValue(Connection connection) {
    Commands.send(connection, "SET", PREFIX, VALUE, "EX", 3600);
    return Objects.requireNonNull(Commands.send(connection, "DUMP", PREFIX));
  }

  private long usedMemory() {
    return Long.parseLong(node.info("used_memory"));
  }

  private void configure(String policy, String maxMemory) {
    node.call("CONFIG", "SET", "maxmemory-policy", policy);
    node.call("CONFIG", "SET", "maxmemory", maxMemory);
  }
}
