package dev.redlock.testkit.standin;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A client's connection to a {@link MemoryNode}. It uses no port, and a write never blocks. */
final class MemorySocket extends Socket {

  private final MemoryNode node;
  private final BlockingQueue<byte[]> replies = new LinkedBlockingQueue<>();
  private final InputStream input = new Input();
  private final OutputStream output = new Output();
  private volatile int timeoutMillis;
  private volatile boolean closed;

  MemorySocket(MemoryNode node) throws SocketException {
    super((SocketImpl) null);
    this.node = node;
  }

  void reply(@Nullable Object reply) {
    replies.add(Resp.encode(reply));
  }

  @Override
  public InputStream getInputStream() {
    return input;
  }

  @Override
  public OutputStream getOutputStream() {
    return output;
  }

  @Override
  public InetAddress getInetAddress() {
    return InetAddress.getLoopbackAddress();
  }

  @Override
  public boolean isBound() {
    return true;
  }

  @Override
  public boolean isConnected() {
    return true;
  }

  @Override
  public boolean isClosed() {
    return closed;
  }

  @Override
  public synchronized int getSoTimeout() {
    return timeoutMillis;
  }

  @Override
  public synchronized void setSoTimeout(int millis) {
    timeoutMillis = millis;
  }

  @Override
  public synchronized void close() {
    closed = true;
    replies.add(new byte[0]); // Wakes a blocked read.
    node.forget(this);
  }

  @Override
  public String toString() {
    return "a socket inside this JVM";
  }

  private void requireOpen() throws SocketException {
    if (closed) {
      throw new SocketException("Socket closed");
    }
  }

  private final class Input extends InputStream {
    private ByteBuffer unread = ByteBuffer.allocate(0);

    @Override
    public int read() throws IOException {
      return fill().get() & 0xff;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      int count = Math.min(length, fill().remaining());
      unread.get(target, offset, count);
      return count;
    }

    private ByteBuffer fill() throws IOException {
      while (!unread.hasRemaining()) {
        requireOpen();
        unread = ByteBuffer.wrap(nextReply());
      }
      return unread;
    }

    private byte[] nextReply() throws IOException {
      try {
        int millis = timeoutMillis;
        byte[] reply = millis == 0 ? replies.take() : replies.poll(millis, TimeUnit.MILLISECONDS);
        if (reply == null) {
          throw new SocketTimeoutException("Read timed out");
        }
        return reply;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
    }
  }

  private final class Output extends OutputStream {
    private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();

    @Override
    public void write(int oneByte) throws IOException {
      write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] source, int offset, int length) throws IOException {
      requireOpen();
      unsent.write(source, offset, length);
      byte[] all = unsent.toByteArray();
      ByteBuffer bytes = ByteBuffer.wrap(all);
      for (List<byte[]> words; (words = Resp.readCommand(bytes)) != null; ) {
        node.submit(MemorySocket.this, words);
      }
      unsent.reset();
      unsent.write(all, bytes.position(), bytes.remaining());
    }
  }
}
