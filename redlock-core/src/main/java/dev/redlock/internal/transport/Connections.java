package dev.redlock.internal.transport;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.node.Endorsement;
import dev.redlock.internal.node.NodeLink;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.runtime.Log;
import dev.redlock.internal.runtime.ProtocolLoop;
import dev.redlock.internal.script.Response;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one node's link connected. One thread connects and reads, one writes what may block, and
 * the {@link Subscriber} listens for wake-ups on a second connection.
 */
final class Connections implements AutoCloseable {

  static final Health CLOSED =
      new Health(State.UNREACHABLE, "is not connected, because the client is closed");

  /** Made in advance, as there may be no memory left when it is needed. */
  private static final Health CLIENT_FAILED =
      new Health(State.UNREACHABLE, "lost its connection through an error in this process");

  /** The writer also wakes by itself, in case a full heap made another thread fail to wake it. */
  private static final long WRITER_PAUSE = 1000 * Times.MILLI;

  /** Fewer late replies, or one silent connection, may be the fault of an overloaded host. */
  private static final int MAX_SETBACKS = 8;

  private final ProtocolLoop loop;
  private final Connector connector;
  private final NodeLink link;
  private final @Nullable Subscriber subscriber;
  private final long longestPause;
  private final Backoff backoff = new Backoff();
  private final Worker reader;
  private final Worker writer;

  /** The server that the reader tried last. */
  private volatile String server = "";

  private volatile @Nullable SocketWire wire;
  private volatile boolean cannotConnect;

  /** Connections and replies in a row that have left the node unreachable. */
  private final AtomicInteger setbacks = new AtomicInteger();

  /** Why the last attempt ended, until the link has been told. Only the reader uses it. */
  private @Nullable Health unreported;

  /** {@code nodeTimeout} is in nanoseconds. */
  Connections(
      ProtocolLoop loop,
      Connector connector,
      NodeLink link,
      @Nullable Subscriber subscriber,
      long nodeTimeout) {
    this.loop = loop;
    this.connector = connector;
    this.link = link;
    this.subscriber = subscriber;
    this.longestPause = Backoff.limitFor(nodeTimeout);
    this.reader = new Worker("read " + link.name(), this::connectAndRead);
    this.writer = new Worker("write " + link.name(), this::writeBacklog);
  }

  void start() {
    Location location = connector.location();
    if (location != null) {
      location.listen(() -> follow(location));
    }
    reader.start();
    writer.start();
    if (subscriber != null) {
      subscriber.start();
    }
  }

  /** See {@link Transport#hasFailed}. */
  boolean hasFailed() {
    return cannotConnect || setbacks.get() >= MAX_SETBACKS;
  }

  /**
   * Leaves a server that its host name no longer leads to. It blocks while the name is looked up.
   */
  void followHostName() {
    SocketWire connection = wire;
    if (connection == null || connection.server().address().isNumeric()) {
      return;
    }
    try {
      InetAddress[] current = InetAddress.getAllByName(connection.server().address().host());
      if (!List.of(current).contains(connection.peer())) {
        Log.LOG.info("{} now leads to another address, so the client moves there", link.name());
        connection.abort();
      }
    } catch (UnknownHostException _) {
      // A failure of the name service is no reason to leave a server that works.
    }
  }

  /** The sockets are closed by their {@link Dialer}. */
  @Override
  public void close() {
    reader.stop();
    writer.stop();
    if (subscriber != null) {
      subscriber.stop();
    }
  }

  private long connectAndRead() {
    reportEnd();
    if (reader.isStopping()) {
      loop.runFirst(() -> link.unreachable(CLOSED));
      return 0;
    }
    unreported = CLIENT_FAILED;
    try {
      serve(connector.locate());
    } catch (NodeException e) {
      unreported = e.health();
    } catch (RuntimeException e) {
      unreported = NodeException.unreachable("sent what cannot be read", e).health();
    }
    SocketWire ended = wire;
    long lasted = ended == null ? 0 : loop.nanos() - ended.openedAt();
    cannotConnect = ended == null;
    setbacks.addAndGet(ended == null ? 0 : MAX_SETBACKS / 2);
    reportEnd();
    return switch (link.health().state()) {
      case DENIED, DUPLICATE, UNSUPPORTED -> Backoff.jittered(Backoff.LONG_PAUSE);
      case REPLICA -> backoff.next(lasted, Backoff.LONG_PAUSE);
      default -> backoff.next(lasted, longestPause);
    };
  }

  /** Ends only by throwing. */
  private void serve(Sighting sighting) throws NodeException {
    server = sighting.server();
    try (Session session = connector.open(sighting)) {
      String serverId = connector.greet(session, sighting);
      session.setReadTimeout(0); // From here on the link watches for silence.
      SocketWire connection = new SocketWire(loop, session, sighting, connector.keys(), writer);
      wire = connection;
      cannotConnect = false;
      loop.runFirst(() -> {
        link.connected(connection, serverId);
        endorse(connection);
      });
      if (subscriber != null) {
        subscriber.follow(sighting);
      }
      while (true) {
        Response response = connection.read();
        if (link.health().state() == State.UNREACHABLE) {
          setbacks.incrementAndGet();
        } else if (setbacks.get() != 0) {
          setbacks.set(0);
        }
        loop.offerFirst(() -> link.received(connection, response));
      }
    }
  }

  /** If this fails for lack of memory, the reader calls it again before it does anything else. */
  private void reportEnd() {
    Health cause = unreported;
    if (cause == null) {
      return;
    }
    SocketWire connection = wire;
    if (connection == null) {
      loop.runFirst(() -> link.unreachable(cause));
    } else {
      connection.abort();
      loop.runFirst(() -> link.disconnected(connection, cause));
    }
    if (subscriber != null) {
      // Whatever broke one connection has probably broken the other, perhaps without a sign.
      subscriber.follow(null);
    }
    wire = null;
    unreported = null;
    Location location = connector.location();
    if (location != null) {
      location.doubt();
    }
  }

  private void follow(Location location) {
    SocketWire connection = wire;
    Sighting latest = location.latest();
    if (connection != null) {
      loop.runFirst(() -> endorse(connection));
    } else if (latest != null && !latest.server().equals(server)) {
      reader.wake();
    }
  }

  /** Runs in a step, and reads the sighting there, so that the link never gets an older one. */
  private void endorse(SocketWire connection) {
    Location location = connector.location();
    Sighting latest = location == null ? null : location.latest();
    if (latest == null) {
      return;
    }
    if (latest.server().equals(connection.server().server())) {
      link.endorsed(connection, new Endorsement(latest.server(), latest.epoch(), latest.askedAt()));
    } else {
      connection.close();
      reader.wake();
    }
  }

  private long writeBacklog() {
    SocketWire connection = wire;
    if (connection != null && !writer.isStopping()) {
      connection.signIn(connector.login().latest());
      connection.flush(true);
      if (subscriber != null) {
        subscriber.keepAlive();
      }
    }
    return WRITER_PAUSE;
  }
}
