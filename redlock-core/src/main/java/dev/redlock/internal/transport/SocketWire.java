package dev.redlock.internal.transport;

import dev.redlock.internal.node.Wire;
import dev.redlock.internal.runtime.ProtocolLoop;
import dev.redlock.internal.script.Batch;
import dev.redlock.internal.script.Keys;
import dev.redlock.internal.script.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Wire} on a socket. The thread whose step made a batch writes it, which saves a hand-off,
 * as long as the write cannot block: that is, while all unanswered bytes fit the send buffer. The
 * rest is left to the node's own writer thread, so a frozen node holds up nobody else.
 */
final class SocketWire implements Wire {

  private static final int NEVER_BLOCKS = 32 * 1024;

  /** RESP's framing of one word, at most. */
  private static final int WORD_OVERHEAD = 12;

  private record Encoded(Batch batch, List<List<byte[]>> commands, int bytes) {}

  private final ProtocolLoop loop;
  private final Session session;
  private final Keys keys;
  private final Runnable wakeWriter;
  private final Queue<Batch> outbox = new ConcurrentLinkedQueue<>();
  private final Queue<Encoded> unanswered = new ConcurrentLinkedQueue<>();
  private final AtomicInteger unansweredBytes = new AtomicInteger();
  private final AtomicBoolean writing = new AtomicBoolean();

  /** The first of the outbox, where it was too large to write inline. Guarded by writing. */
  private @Nullable Encoded next;

  private volatile boolean closed;

  SocketWire(ProtocolLoop loop, Session session, Keys keys, Runnable wakeWriter) {
    this.loop = loop;
    this.session = session;
    this.keys = keys;
    this.wakeWriter = wakeWriter;
  }

  @Override
  public void send(Batch batch) {
    outbox.add(batch);
    loop.afterStepFirst(() -> flush(false));
  }

  @Override
  public void close() {
    closed = true;
    loop.afterStep(session::close);
  }

  /** Whether the link gave this connection up. */
  boolean isClosed() {
    return closed;
  }

  /** Writes the outbox, unless another thread is at it. */
  void flush(boolean mayBlock) {
    while (!outbox.isEmpty() && writing.compareAndSet(false, true)) {
      boolean written;
      try {
        written = writeNext(mayBlock);
      } finally {
        writing.set(false);
      }
      if (!written) {
        wakeWriter.run();
        return;
      }
    }
  }

  /** Reads the response to the oldest batch. */
  Response read() throws NodeException {
    List<Object> raw = new ArrayList<>(3);
    raw.add(session.read());
    Encoded answered = unanswered.poll();
    if (answered == null) {
      throw NodeException.unreachable("sent a reply to nothing", new IllegalStateException());
    }
    while (raw.size() < answered.commands().size()) {
      raw.add(session.read());
    }
    unansweredBytes.addAndGet(-answered.bytes());
    return Response.decode(answered.batch(), raw);
  }

  private boolean writeNext(boolean mayBlock) {
    Batch batch = outbox.peek();
    if (batch == null) {
      return true;
    }
    Encoded encoded = next == null ? encode(batch) : next;
    if (!mayBlock && unansweredBytes.get() + encoded.bytes() > NEVER_BLOCKS) {
      next = encoded;
      return false;
    }
    next = null;
    outbox.remove();
    unansweredBytes.addAndGet(encoded.bytes());
    unanswered.add(encoded);
    try {
      session.write(encoded.commands());
    } catch (NodeException e) {
      session.close(); // The reader reports it.
    }
    return true;
  }

  private Encoded encode(Batch batch) {
    List<List<byte[]>> commands = batch.commands(keys);
    int bytes = 0;
    for (List<byte[]> command : commands) {
      for (byte[] word : command) {
        bytes += word.length + WORD_OVERHEAD;
      }
    }
    return new Encoded(batch, commands, bytes);
  }
}
