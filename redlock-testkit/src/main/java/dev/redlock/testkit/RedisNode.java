package dev.redlock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisException;

/**
 * One real server, which keeps its port through restarts. Each method returns once its effect
 * holds. Thread-safe.
 */
public final class RedisNode {
  private final NodeSettings settings;
  private final boolean sentinel;
  private final ReservedPort port;
  private final TempFolder folder = TempFolder.create();
  private final @Nullable FakeClock clock;
  private volatile @Nullable ChildProcess process;
  private volatile boolean frozen;

  /** Lines of configuration that were added after the start, and must last through restarts. */
  private final Set<String> addedLines = new CopyOnWriteArraySet<>();

  RedisNode(NodeSettings settings, boolean sentinel, ReservedPort port) {
    this.port = port;
    this.settings = settings;
    this.sentinel = sentinel;
    this.clock = settings.shiftableClocks() ? new FakeClock(folder.path()) : null;
  }

  /** Returns the port, on 127.0.0.1. */
  public int port() {
    return port.number();
  }

  /** Returns {@code 127.0.0.1:port}. */
  public String address() {
    return Io.LOOPBACK + ":" + port();
  }

  /** Returns the URI that leads straight to this server, with the group's credentials. */
  public String uri() {
    return settings.uri(port());
  }

  /** Returns whether the server's process exists, frozen or not. */
  public boolean isAlive() {
    ChildProcess current = process;
    return current != null && current.isAlive();
  }

  /** Ends the server with SIGKILL, unless it is down already. */
  public synchronized void kill() {
    if (process != null) {
      process.kill();
    }
    if (clock != null) {
      clock.killed();
    }
    frozen = false;
  }

  /** Kills the server if it is up, and starts it with no data and its first configuration. */
  public synchronized void restart() {
    kill();
    Io.run(() -> Files.deleteIfExists(file("dump.rdb")));
    launch();
    awaitReady();
  }

  /** Saves the present data for {@link #restartFromSnapshot}. */
  public synchronized void snapshot() {
    call("SAVE");
    Io.run(() -> Files.copy(file("dump.rdb"), file("snapshot.rdb"), REPLACE_EXISTING));
  }

  /** Kills the server if it is up, and starts it with the data of the last {@link #snapshot}. */
  public synchronized void restartFromSnapshot() {
    if (Files.notExists(file("snapshot.rdb"))) {
      throw new IllegalStateException(this + " has no snapshot: call snapshot() first");
    }
    kill();
    Io.run(() -> Files.copy(file("snapshot.rdb"), file("dump.rdb"), REPLACE_EXISTING));
    launch();
    awaitReady();
  }

  /** Stops the server with SIGSTOP: connections stay open, and nothing is answered. */
  public synchronized void freeze() {
    if (!isAlive()) {
      throw new IllegalStateException(this + " is down, so it cannot be frozen");
    }
    requireNonNull(process).freeze();
    frozen = true;
  }

  /** Lets the server go on, if it is frozen. */
  public synchronized void thaw() {
    if (frozen) {
      requireNonNull(process).thaw();
      frozen = false;
    }
  }

  /** Deletes all data, with FLUSHALL. */
  public void flush() {
    call("FLUSHALL");
  }

  /**
   * Makes the server's wall clock jump, forward or back, to the millisecond. Shifts add up, and
   * last through restarts. Needs {@link RedisNodes.Builder#shiftableClocks}.
   */
  public synchronized void shiftClock(Duration by) {
    if (clock == null) {
      throw new IllegalStateException("Start the nodes with shiftableClocks() to shift a clock");
    }
    clock.shift(by);
    awaitClock(clock);
  }

  /**
   * Runs a command with all rights, such as {@code call("SET", "k", "v", "PX", 500)}. A {@code
   * byte[]} is sent as it is, and any other argument as its text.
   *
   * @return a {@code String}, a {@code Long}, a {@code List} of replies, or null
   * @throws RuntimeException if the server answers with an error, is down or is frozen
   */
  public @Nullable Object call(String command, Object... arguments) {
    if (frozen) {
      throw new IllegalStateException(this + " is frozen, so it cannot answer " + command);
    }
    return Commands.call(settings, port(), command, arguments);
  }

  /** Like {@link #call}, for a command that answers with an integer. */
  public long callForLong(String command, Object... arguments) {
    return (Long) requireNonNull(call(command, arguments));
  }

  /** Returns the live keys of database 0, sorted. Bytes that are not UTF-8 show as U+FFFD. */
  public List<String> keys() {
    List<?> keys = (List<?>) requireNonNull(call("KEYS", "*"));
    return keys.stream().map(String::valueOf).sorted().toList();
  }

  /** Returns a field of INFO, such as {@code role} or {@code cmdstat_evalsha}, or "" for none. */
  public String info(String field) {
    return String.valueOf(call("INFO", "all"))
        .lines()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1))
        .findFirst()
        .orElse("");
  }

  /** Makes this server a replica of another, and waits until it has that server's data. */
  public void replicate(RedisNode primary) {
    call("REPLICAOF", Io.LOOPBACK, primary.port());
    Io.await(
        () -> info("master_link_status").equals("up"),
        () -> this + " did not catch up with " + primary + ":\n" + log());
  }

  /** Makes this replica a primary. */
  public void promote() {
    call("REPLICAOF", "NO", "ONE");
  }

  /**
   * Cuts this replica off from its primary's writes, until {@link #resumeReplication} or a restart.
   * It keeps its old data, answers everybody, and can still be promoted.
   */
  public void stallReplication() {
    call("CONFIG", "SET", "masterauth", "a wrong password, which stalls replication");
    call("CLIENT", "KILL", "TYPE", "master");
  }

  /** Lets this replica catch up again. It does so within about a second. */
  public void resumeReplication() {
    call("CONFIG", "SET", "masterauth", requireNonNullElse(settings.password(), ""));
  }

  /** Returns all that the server has logged, through all its restarts. */
  public String log() {
    return new String(Io.get(() -> Files.readAllBytes(file("log"))), UTF_8);
  }

  @Override
  public String toString() {
    return (sentinel ? "Sentinel " : "Node ") + address();
  }

  /** Returns whether the server is neither down nor frozen. */
  boolean isRunning() {
    return isAlive() && !frozen;
  }

  NodeSettings settings() {
    return settings;
  }

  Set<String> addedLines() {
    return addedLines;
  }

  synchronized void launch() {
    List<String> lines = settings.configuration(port(), folder.path());
    lines.addAll(addedLines);
    Io.run(() -> Files.write(file("redis.conf"), lines));
    List<String> command = new ArrayList<>(clock == null ? List.of() : clock.launcher());
    command.addAll(List.of(settings.server().toString(), file("redis.conf").toString()));
    if (sentinel) {
      command.add("--sentinel");
    }
    process =
        ChildProcess.start(
            new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(file("log").toFile())));
    if (clock != null) {
      clock.started(process.process().pid());
    }
  }

  void awaitReady() {
    Io.await(this::answers, () -> this + " does not answer:\n" + log());
  }

  synchronized void restore() {
    thaw();
    if (clock != null) {
      clock.reset();
      awaitClock(clock);
    }
    if (!isAlive()) {
      restart();
    }
  }

  synchronized void close() {
    kill();
    folder.close();
    port.close();
  }

  /** Valkey reads the wall clock only now and then. */
  private void awaitClock(FakeClock shifted) {
    Io.await(
        () -> frozen || !isAlive() || shifted.isShownBy((List<?>) requireNonNull(call("TIME"))),
        () -> this + " ignores libfaketime:\n" + log());
  }

  private boolean answers() {
    if (!isAlive()) {
      throw new IllegalStateException(settings.server() + " ended at its start:\n" + log());
    }
    try {
      call("PING");
      return true;
    } catch (JedisException notListeningOrStillLoading) {
      return false;
    }
  }

  private Path file(String name) {
    return folder.path().resolve(name);
  }
}
