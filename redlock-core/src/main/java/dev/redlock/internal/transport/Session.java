package dev.redlock.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.internal.script.ServerError;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** One Jedis connection, speaking RESP2. One thread may write while another reads. */
public final class Session implements AutoCloseable {

  private final Connection connection;
  private final Runnable closer;
  private final InetAddress peer;

  /** {@code closer} closes the plain socket, as any other close can block on a frozen server. */
  Session(Socket socket, Runnable closer) {
    this.closer = closer;
    this.peer = socket.getInetAddress();
    // Jedis would silently reconnect, as the default user on database 0.
    AtomicBoolean used = new AtomicBoolean();
    this.connection =
        new Connection(
            () -> {
              if (used.getAndSet(true)) {
                throw new JedisConnectionException("the connection is closed");
              }
              return socket;
            });
    connection.connect();
  }

  /** Sends a command whose words are bytes or text, and reads its reply: see {@link #read}. */
  public Object ask(Object... words) throws NodeException {
    write(List.of(command(words)));
    return read();
  }

  public static List<byte[]> command(Object... words) {
    List<byte[]> command = new ArrayList<>();
    for (Object word : words) {
      command.add(word instanceof byte[] bytes ? bytes : word.toString().getBytes(UTF_8));
    }
    return command;
  }

  /** The address that the node's name, or its Sentinels, led to. */
  public InetAddress peer() {
    return peer;
  }

  /** Like {@link #ask}, but an error reply is thrown. */
  public Object call(Object... words) throws NodeException {
    Object reply = ask(words);
    if (reply instanceof ServerError error) {
      throw new NodeException(error.health());
    }
    return reply;
  }

  public void write(List<List<byte[]>> commands) throws NodeException {
    try {
      for (List<byte[]> words : commands) {
        CommandArguments command = new CommandArguments(() -> words.get(0));
        for (int i = 1; i < words.size(); i++) {
          command.add(words.get(i));
        }
        connection.sendCommand(command);
      }
      connection.getMany(0); // Flushes.
    } catch (JedisException e) {
      throw NodeException.unreachable("lost its connection", e);
    }
  }

  /** A long, bytes, a list of those or a {@link ServerError}. Nil is an empty list. */
  public Object read() throws NodeException {
    try {
      Object reply = connection.getUnflushedObject();
      return reply == null ? List.of() : reply;
    } catch (JedisDataException e) {
      // A server that does not know a command quotes its arguments, which for AUTH are secret.
      return new ServerError(String.valueOf(e.getMessage()).split(", with args", -1)[0]);
    } catch (JedisException e) {
      throw NodeException.unreachable("lost its connection", e);
    }
  }

  /** 0 for none. */
  public void setReadTimeout(int millis) throws NodeException {
    try {
      connection.setSoTimeout(millis);
    } catch (JedisException e) {
      throw NodeException.unreachable("lost its connection", e);
    }
  }

  /** Never blocks, and ends a read or write that another thread is blocked in. */
  @Override
  public void close() {
    closer.run();
  }
}
