package dev.redlock.internal.transport;

import dev.redlock.internal.node.Wire;
import dev.redlock.internal.runtime.Log;
import dev.redlock.internal.runtime.ProtocolLoop;
import dev.redlock.internal.script.Batch;
import dev.redlock.internal.script.Keys;
import dev.redlock.internal.script.Response;
import dev.redlock.internal.script.ServerError;
import dev.redlock.internal.transport.NodeUri.UserInfo;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Wire} on a socket. The thread whose step made a batch writes it, which saves a hand-off.
 * It does so only if the write cannot block, that is, while all unanswered bytes fit the send
 * buffer. The node's own writer thread writes the rest, so a frozen node delays nobody else.
 */
final class SocketWire implements Wire {

  private static final int NEVER_BLOCKS = 32 * 1024;

  /** The most that RESP adds to one word. */
  private static final int WORD_OVERHEAD = 12;

  /**
   * A batch, or else an AUTH command. It is encoded outside the step, by the thread that writes.
   */
  private static final class Request {
    final @Nullable Batch batch;
    List<List<byte[]>> commands;
    int bytes;

    Request(@Nullable Batch batch, List<List<byte[]>> commands) {
      this.batch = batch;
      this.commands = commands;
    }
  }

  private final ProtocolLoop loop;
  private final Session session;
  private final Sighting server;
  private final Keys keys;
  private final Worker writer;
  private final long openedAt;
  private final Queue<Request> outbox = new ConcurrentLinkedQueue<>();
  private final Queue<Request> unanswered = new ConcurrentLinkedQueue<>();
  private final AtomicInteger unansweredBytes = new AtomicInteger();
  private final AtomicBoolean writing = new AtomicBoolean();
  private volatile boolean aborted;
  private boolean authFailing;

  SocketWire(ProtocolLoop loop, Session session, Sighting server, Keys keys, Worker writer) {
    this.loop = loop;
    this.session = session;
    this.server = server;
    this.keys = keys;
    this.writer = writer;
    this.openedAt = loop.nanos();
  }

  @Override
  public void send(Batch batch) {
    outbox.add(new Request(batch, List.of()));
    loop.afterStepFirst(() -> flush(false));
  }

  @Override
  public void close() {
    loop.afterStep(this::abort);
  }

  /** Closes the connection from outside a step. The reader then reports its end. */
  void abort() {
    aborted = true;
    session.close();
  }

  Sighting server() {
    return server;
  }

  InetAddress peer() {
    return session.peer();
  }

  long openedAt() {
    return openedAt;
  }

  /** Queues AUTH, unless the connection already has these credentials. */
  void signIn(UserInfo credentials) {
    List<byte[]> auth = session.authCommand(credentials);
    if (auth != null) {
      outbox.add(new Request(null, List.of(auth)));
    }
  }

  /** Writes the outbox, unless another thread is doing so. */
  void flush(boolean mayBlock) {
    if (aborted) {
      session.close(); // The first try may have run out of memory.
    }
    while (!aborted && !outbox.isEmpty() && writing.compareAndSet(false, true)) {
      boolean written;
      try {
        written = writeNext(mayBlock);
      } catch (NodeException e) {
        abort();
        return;
      } catch (RuntimeException | Error e) {
        // Half a command may have been written, so nothing may follow it.
        abort();
        throw e;
      } finally {
        writing.set(false);
      }
      if (!written) {
        writer.wake();
        return;
      }
    }
  }

  /** Reads the response to the oldest batch. */
  Response read() throws NodeException {
    while (true) {
      Object first = session.read();
      Request answered = unanswered.poll();
      if (answered == null) {
        throw NodeException.unreachable("sent a reply to nothing", new IllegalStateException());
      }
      List<Object> raw = new ArrayList<>(answered.commands.size());
      raw.add(first);
      while (raw.size() < answered.commands.size()) {
        raw.add(session.read());
      }
      unansweredBytes.addAndGet(-answered.bytes);
      if (answered.batch != null) {
        return Response.decode(answered.batch, raw);
      }
      signedIn(first);
    }
  }

  private void signedIn(Object reply) {
    if (reply instanceof ServerError error) {
      session.authFailed();
      if (!authFailing) {
        Log.LOG.warn(
            "{} refuses the supplier's new credentials, so the connection keeps its old ones ({})",
            server.address(),
            error.message());
      }
    }
    authFailing = reply instanceof ServerError;
  }

  private boolean writeNext(boolean mayBlock) throws NodeException {
    Request request = outbox.peek();
    if (request == null) {
      return true;
    }
    if (request.bytes == 0) {
      encode(request);
    }
    if (!mayBlock && unansweredBytes.get() + request.bytes > NEVER_BLOCKS) {
      return false;
    }
    outbox.remove();
    unansweredBytes.addAndGet(request.bytes);
    unanswered.add(request);
    session.write(request.commands);
    return true;
  }

  private void encode(Request request) {
    if (request.batch != null) {
      request.commands = request.batch.commands(keys);
    }
    int bytes = 0;
    for (List<byte[]> command : request.commands) {
      for (byte[] word : command) {
        bytes += word.length + WORD_OVERHEAD;
      }
    }
    request.bytes = bytes;
  }
}
