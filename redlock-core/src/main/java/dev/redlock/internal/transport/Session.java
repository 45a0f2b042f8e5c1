package dev.redlock.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.internal.script.ServerError;
import dev.redlock.internal.transport.NodeUri.UserInfo;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/**
 * One connection that speaks RESP2. One thread may write while another reads.
 *
 * <p>It uses only Jedis's streams, which are the same in Jedis 6 to 8. Jedis's own connection class
 * reads from the socket after a failed write, and reconnects without credentials.
 */
public final class Session implements AutoCloseable {

  /** A full batch fits, so that it leaves in one system call. */
  private static final int WRITE_BUFFER = 32 * 1024;

  private final Socket socket;
  private final RedisInputStream in;
  private final RedisOutputStream out;
  private final Runnable closer;
  private volatile UserInfo signedInAs = UserInfo.NONE;

  /** {@code closer} closes the plain socket, as closing a TLS socket blocks on a frozen server. */
  Session(Socket socket, Runnable closer) throws IOException {
    this.socket = socket;
    this.in = new RedisInputStream(socket.getInputStream());
    this.out = new RedisOutputStream(socket.getOutputStream(), WRITE_BUFFER);
    this.closer = closer;
  }

  /** Encodes a command whose words are bytes or text. */
  public static List<byte[]> command(Object... words) {
    List<byte[]> command = new ArrayList<>();
    for (Object word : words) {
      command.add(word instanceof byte[] bytes ? bytes : word.toString().getBytes(UTF_8));
    }
    return command;
  }

  /** Decodes a bulk reply. */
  public static String text(Object bulk) {
    return new String((byte[]) bulk, UTF_8);
  }

  /** The address that the node's name, or those who watch it, led to. */
  public InetAddress peer() {
    return socket.getInetAddress();
  }

  /** Sends a {@link #command}, and {@link #read}s its reply. */
  public Object ask(Object... words) throws NodeException {
    write(List.of(command(words)));
    return read();
  }

  /** Like {@link #ask}, but an error reply is thrown. */
  public Object call(Object... words) throws NodeException {
    Object reply = ask(words);
    if (reply instanceof ServerError error) {
      throw new NodeException(error.health());
    }
    return reply;
  }

  /** Sends commands, each as its words. */
  public void write(List<List<byte[]>> commands) throws NodeException {
    try {
      for (List<byte[]> words : commands) {
        out.write((byte) '*');
        out.writeIntCrLf(words.size());
        for (byte[] word : words) {
          out.write((byte) '$');
          out.writeIntCrLf(word.length);
          out.write(word);
          out.writeCrLf();
        }
      }
      out.flush();
    } catch (IOException e) {
      throw NodeException.unreachable("lost its connection", e);
    }
  }

  /** Returns a long, bytes, a list of those or a {@link ServerError}. Nil is an empty list. */
  public Object read() throws NodeException {
    try {
      return readValue();
    } catch (JedisException | IOException e) {
      throw NodeException.unreachable("lost its connection", e);
    }
  }

  private Object readValue() throws IOException {
    return switch (in.readByte()) {
      case ':' -> in.readLongCrLf();
      case '+' -> in.readLineBytes();
      case '$' -> readBulk(in.readIntCrLf());
      case '*' -> readList(in.readIntCrLf());
      // A server that does not know a command quotes its arguments, which for AUTH are secret.
      case '-' -> new ServerError(text(in.readLineBytes()).split(", with args", -1)[0]);
      default -> throw new IOException("its reply is not in Redis's protocol");
    };
  }

  private Object readBulk(int length) throws IOException {
    if (length < 0) {
      return List.of();
    }
    byte[] bulk = new byte[length];
    in.readNBytes(bulk, 0, length); // At the end of the stream, Jedis throws.
    in.readByte();
    in.readByte();
    return bulk;
  }

  private List<Object> readList(int size) throws IOException {
    List<Object> values = new ArrayList<>(Math.max(size, 0));
    for (int i = 0; i < size; i++) {
      values.add(readValue());
    }
    return values;
  }

  /** Returns the AUTH command to send, or null if these credentials were already sent. */
  @Nullable List<byte[]> authCommand(UserInfo credentials) {
    if (credentials.equals(signedInAs)) {
      return null;
    }
    signedInAs = credentials;
    String password = credentials.password() == null ? "" : credentials.password();
    return credentials.username() == null
        ? command("AUTH", password)
        : command("AUTH", credentials.username(), password);
  }

  /** The server keeps the connection's old user, and the same credentials may be tried again. */
  void authFailed() {
    signedInAs = UserInfo.NONE;
  }

  /** 0 means no timeout. */
  void setReadTimeout(int millis) throws NodeException {
    try {
      socket.setSoTimeout(millis);
    } catch (IOException e) {
      throw NodeException.unreachable("lost its connection", e);
    }
  }

  /** Never blocks, and ends a read or write that another thread is blocked in. */
  @Override
  public void close() {
    closer.run();
  }
}
