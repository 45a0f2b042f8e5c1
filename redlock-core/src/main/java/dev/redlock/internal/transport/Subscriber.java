package dev.redlock.internal.transport;

import static dev.redlock.internal.transport.Session.command;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Client;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.runtime.Log;
import dev.redlock.internal.runtime.ProtocolLoop;
import dev.redlock.internal.script.ServerError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Listens for wake-ups on the server that a node's command connection leads to. */
final class Subscriber {

  private static final int PING_MILLIS = 5000;

  private final ProtocolLoop loop;
  private final Connector connector;
  private final Client client;
  private final byte[] channel;
  private final long longestPause;
  private final Backoff backoff = new Backoff();
  private final Worker worker;
  private volatile @Nullable Sighting server;
  private volatile @Nullable Session subscription;
  private boolean warned;

  /** Only the node's writer thread uses it. */
  private long pingAt;

  /** {@code nodeTimeout} is in nanoseconds. */
  Subscriber(
      ProtocolLoop loop, Connector connector, Client client, String clientId, long nodeTimeout) {
    this.loop = loop;
    this.connector = connector;
    this.client = client;
    this.channel = connector.keys().channel(clientId);
    this.longestPause = Backoff.limitFor(nodeTimeout);
    this.worker = new Worker("wake " + connector.name(), this::subscribeAndListen);
  }

  void start() {
    worker.start();
  }

  void stop() {
    worker.stop();
  }

  /** Moves to this server, or disconnects if it is null. */
  void follow(@Nullable Sighting next) {
    server = next;
    Session listening = subscription;
    if (next != null) {
      worker.wake();
    } else if (listening != null) {
      listening.close();
    }
  }

  /** Now and then sends new credentials or a PING. If no reply comes, the read times out. */
  void keepAlive() {
    Session listening = subscription;
    if (listening == null || loop.nanos() < pingAt) {
      return;
    }
    pingAt = loop.nanos() + PING_MILLIS * Times.MILLI;
    boolean written = false;
    try {
      // A connection that is subscribed accepts no AUTH.
      List<byte[]> auth = listening.authCommand(connector.login().latest());
      listening.write(
          auth == null
              ? List.of(command("PING"))
              : List.of(command("UNSUBSCRIBE"), auth, command("SUBSCRIBE", channel)));
      written = true;
    } catch (NodeException _) {
      // The listening thread connects again.
    } finally {
      if (!written) {
        listening.close();
      }
    }
  }

  private long subscribeAndListen() {
    Sighting target = server;
    if (target == null || worker.isStopping()) {
      return Times.FOREVER;
    }
    long subscribedAt = Times.FOREVER;
    try (Session session = connector.open(target)) {
      session.call("SUBSCRIBE", channel);
      subscribedAt = loop.nanos();
      subscription = session;
      if (target.equals(server)) {
        listen(session);
      }
    } catch (NodeException e) {
      if (e.health().state() == State.DENIED) {
        warnOnce(e);
        return Backoff.jittered(10 * Backoff.LONG_PAUSE);
      }
    } finally {
      subscription = null;
    }
    return backoff.next(Math.max(0, loop.nanos() - subscribedAt), longestPause);
  }

  private void listen(Session session) throws NodeException {
    loop.runFirst(client::wakeAll);
    session.setReadTimeout(2 * PING_MILLIS);
    while (true) {
      if (!(session.read() instanceof List<?> parts) || parts.size() != 3) {
        continue;
      }
      if (parts.get(2) instanceof byte[] text) {
        String wakeUp = Session.text(text);
        loop.runFirst(() -> client.wake(wakeUp));
      } else {
        readRestOfSignIn(session);
      }
    }
  }

  /** The reply to UNSUBSCRIBE has been read. Those to AUTH and SUBSCRIBE follow it. */
  private void readRestOfSignIn(Session session) throws NodeException {
    if (session.read() instanceof ServerError) {
      session.authFailed();
    }
    if (session.read() instanceof ServerError error) {
      throw new NodeException(error.health());
    }
    loop.runFirst(client::wakeAll);
  }

  private void warnOnce(NodeException denial) {
    if (!warned) {
      Log.LOG.warn(
          "Waiters must poll, because {} refuses a subscription. The user needs +subscribe and the"
              + " channels under the key prefix (&prefix*). The node {}",
          connector.name(),
          denial.getMessage());
    }
    warned = true;
  }
}
