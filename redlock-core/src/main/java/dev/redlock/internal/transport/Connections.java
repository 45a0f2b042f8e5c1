package dev.redlock.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.node.NodeLink;
import dev.redlock.internal.protocol.Client;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.runtime.Log;
import dev.redlock.internal.runtime.ProtocolLoop;
import dev.redlock.internal.runtime.Threads;
import dev.redlock.internal.script.Info;
import dev.redlock.internal.script.Keys;
import dev.redlock.internal.script.Response;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One node's three threads: one keeps the command connection up and reads it, one writes what may
 * block, and one listens for wake-ups on a second connection.
 */
public final class Connections implements AutoCloseable {

  private static final long FIRST_PAUSE = 10 * Times.MILLI;

  /** For causes that a quick retry does not cure, and that fill the server's log. */
  private static final long LONG_PAUSE = 1000 * Times.MILLI;

  /** A connection that lasted this long was good, so its successor need not wait. */
  private static final long STABLE = 100 * Times.MILLI;

  private static final int SUBSCRIPTION_PING_MILLIS = 5000;

  private final ProtocolLoop loop;
  private final Connector connector;
  private final NodeLink link;
  private final Keys keys;
  private final long longestPause;
  private final Thread reader;
  private final Thread writer;
  private final Thread subscriber;
  private final Client client;
  private final byte[] channel;
  private volatile @Nullable SocketWire wire;
  private volatile @Nullable Session subscription;
  private volatile boolean closed;

  /** {@code nodeTimeout} is in nanoseconds. */
  public Connections(
      ProtocolLoop loop,
      Connector connector,
      NodeLink link,
      Client client,
      Keys keys,
      String clientId,
      long nodeTimeout) {
    this.loop = loop;
    this.connector = connector;
    this.link = link;
    this.client = client;
    this.keys = keys;
    this.channel = keys.channel(clientId);
    // Short enough for a lease to ride out a broken link.
    this.longestPause = Math.min(Math.max(nodeTimeout / 2, 5 * FIRST_PAUSE), LONG_PAUSE);
    this.reader = Threads.daemon("read " + link.name(), this::keepConnected);
    this.writer = Threads.daemon("write " + link.name(), this::writeBacklog);
    this.subscriber = Threads.daemon("wake " + link.name(), this::keepSubscribed);
  }

  /** Starts connecting. A client that never waits for a lock needs no wake-ups. */
  public void start(boolean withWakeUps) {
    reader.start();
    writer.start();
    if (withWakeUps) {
      subscriber.start();
    }
  }

  @Override
  public void close() {
    closed = true;
    connector.close();
    List.of(reader, writer, subscriber).forEach(LockSupport::unpark);
  }

  private void keepConnected() {
    long pause = 0;
    while (!closed) {
      long began = loop.nanos();
      SocketWire opened = null;
      try (Session session = connector.open()) {
        String runId = greet(session);
        SocketWire connection =
            new SocketWire(loop, session, keys, () -> LockSupport.unpark(writer));
        opened = connection;
        wire = connection;
        loop.runFirst(() -> link.connected(connection, runId));
        LockSupport.unpark(subscriber);
        while (true) {
          Response response = connection.read();
          loop.runFirst(() -> link.received(connection, response));
        }
      } catch (NodeException e) {
        ended(opened, e.health());
      } catch (RuntimeException | Error e) {
        // Also after running out of memory, the node must come back.
        ended(opened, NodeException.unreachable("sent what cannot be read", e).health());
      }
      boolean wasStable = opened != null && loop.nanos() - began >= STABLE;
      pause =
          switch (link.health().state()) {
            case DENIED, DUPLICATE, UNSUPPORTED -> LONG_PAUSE;
            case REPLICA -> wasStable ? 0 : Math.min(2 * pause + FIRST_PAUSE, LONG_PAUSE);
            default -> wasStable ? 0 : Math.min(2 * pause + FIRST_PAUSE, longestPause);
          };
      pauseUpTo(pause);
    }
    ended(null, new Health(State.UNREACHABLE, "is not connected, as the client is closed"));
  }

  private static String greet(Session session) throws NodeException {
    Info server = Info.of(session.call("INFO", "server"));
    // Valkey has its own name for the field.
    String mode = server.get("redis_mode") + server.get("server_mode");
    if (mode.contains("cluster")) {
      throw unsupported(
          "is a Redis Cluster shard, which holds only some keys; use standalone servers");
    }
    if (mode.contains("sentinel")) {
      throw unsupported("is a Sentinel; write it as redis-sentinel://host:port#primary-name");
    }
    if (server.get("run_id").isEmpty()) {
      throw unsupported("shows no run_id, so it cannot be told from the other nodes");
    }
    session.setReadTimeout(0); // From here on the link watches for silence.
    return server.get("run_id");
  }

  private static NodeException unsupported(String detail) {
    return new NodeException(new Health(State.UNSUPPORTED, detail));
  }

  private void ended(@Nullable SocketWire connection, Health cause) {
    wire = null;
    // Whatever broke one connection has probably broken the other, perhaps without a sign.
    Session listening = subscription;
    if (listening != null) {
      listening.close();
    }
    loop.runFirst(
        () -> {
          if (connection != null) {
            link.disconnected(connection, cause);
          } else {
            link.unreachable(cause);
          }
        });
  }

  private void writeBacklog() {
    long pingAt = 0;
    while (!closed) {
      SocketWire connection = wire;
      if (connection != null) {
        connection.flush(true);
      }
      if (loop.nanos() >= pingAt) {
        pingAt = loop.nanos() + SUBSCRIPTION_PING_MILLIS * Times.MILLI;
        pingSubscription();
      }
      LockSupport.parkNanos(pingAt - loop.nanos());
    }
  }

  /** The answer keeps the subscriber's read from timing out, so silence ends that connection. */
  private void pingSubscription() {
    Session listening = subscription;
    if (listening == null) {
      return;
    }
    try {
      listening.write(List.of(List.of("PING".getBytes(UTF_8))));
    } catch (NodeException e) {
      listening.close();
    }
  }

  private void keepSubscribed() {
    boolean warned = false;
    while (!closed) {
      SocketWire connection = wire;
      if (connection == null || connection.isClosed()) {
        LockSupport.park();
        continue;
      }
      long pause = longestPause;
      try (Session session = connector.open()) {
        session.call("SUBSCRIBE", channel);
        subscription = session;
        loop.runFirst(client::wakeAll);
        listen(session);
      } catch (NodeException e) {
        if (e.health().state() == State.DENIED) {
          pause = 10 * LONG_PAUSE;
          if (!warned) {
            Log.LOG.warn(
                "{} denies SUBSCRIBE, so waiters poll. Give the user the channels under the key"
                    + " prefix (&prefix*).",
                link.name());
          }
          warned = true;
        }
      } catch (RuntimeException | Error e) {
        Log.LOG.error("Reading wake-ups from {} failed", link.name(), e);
      }
      subscription = null;
      pauseUpTo(pause);
    }
  }

  private void listen(Session session) throws NodeException {
    session.setReadTimeout(2 * SUBSCRIPTION_PING_MILLIS);
    while (true) {
      Object message = session.read();
      if (message instanceof List<?> parts
          && parts.size() == 3
          && parts.get(2) instanceof byte[] text) {
        String wakeUp = new String(text, UTF_8);
        loop.runFirst(() -> client.wake(wakeUp));
      }
    }
  }

  private void pauseUpTo(long pause) {
    if (!closed && pause > 0) {
      LockSupport.parkNanos(pause - loop.random(pause / 2));
    }
  }
}
