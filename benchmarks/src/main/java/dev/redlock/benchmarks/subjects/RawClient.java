package dev.redlock.benchmarks.subjects;

import dev.redlock.internal.protocol.Holder;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.QueuePosition;
import dev.redlock.internal.script.Batch;
import dev.redlock.internal.script.Keys;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/**
 * What our script and the system calls cost with no client round them: one thread writes our own
 * batches to every node and waits for the first nodes that make a quorum. Each name is a lock of
 * its own, so one cycle here stands for as many threads as there are names.
 */
final class RawClient implements Client {
  private static final long LEASE_MILLIS = 10_000;

  private final Keys keys = new Keys("lock:");
  private final List<Node> nodes = new ArrayList<>();
  private long serial;
  private boolean scriptSent;

  RawClient(Endpoints endpoints) throws IOException {
    for (URI uri : endpoints.addresses()) {
      nodes.add(new Node(new Socket(uri.getHost(), uri.getPort())));
    }
  }

  @Override
  public Cycle prepare(Usage usage, List<String> names) {
    List<LockSpec> claims = names.stream().map(name -> LockSpec.exclusive(List.of(name))).toList();
    return section -> {
      long hint = System.currentTimeMillis() * 1000;
      List<Op> grants = new ArrayList<>();
      List<Op> releases = new ArrayList<>();
      for (LockSpec claim : claims) {
        // As long as a real owner.
        Holder seat =
            new Holder(
                claim, "localhost/12345/0123456789abcdef/00000000/" + ++serial, Holder.NO_SLOT);
        grants.add(new Op.Grant(seat, LEASE_MILLIS, hint, QueuePosition.NONE));
        releases.add(new Op.Release(seat, 0, ""));
      }
      round(grants, true);
      section.run(Section.NO_TOKEN);
      round(releases, false);
    };
  }

  private void round(List<Op> ops, boolean votes) throws IOException {
    List<List<byte[]>> commands =
        new Batch(ops, LEASE_MILLIS, "", votes, !scriptSent).commands(keys);
    scriptSent = true;
    for (Node node : nodes) {
      node.send(commands);
    }
    for (int i = 0; i < nodes.size(); i++) {
      Node node = nodes.get(i);
      // The nodes outside the quorum may lag by one round.
      node.skipAllBut(commands.size());
      if (i <= nodes.size() / 2) {
        List<?> reply = (List<?>) node.read();
        for (Object vote : reply.subList(reply.size() - ops.size(), reply.size())) {
          if (votes && !(vote instanceof Long token && token > 0)) {
            throw new IllegalStateException("Node " + i + " answered a grant with " + vote);
          }
        }
        node.skipAllBut(0);
      }
    }
  }

  private static final class Node {
    private final RedisInputStream in;
    private final RedisOutputStream out;
    private int unread;

    Node(Socket socket) throws IOException {
      socket.setTcpNoDelay(true);
      in = new RedisInputStream(socket.getInputStream(), 1 << 16);
      out = new RedisOutputStream(socket.getOutputStream(), 1 << 16);
    }

    void send(List<List<byte[]>> commands) throws IOException {
      for (List<byte[]> words : commands) {
        out.write(Protocol.ASTERISK_BYTE);
        out.writeIntCrLf(words.size());
        for (byte[] word : words) {
          out.write(Protocol.DOLLAR_BYTE);
          out.writeIntCrLf(word.length);
          out.write(word);
          out.writeCrLf();
        }
      }
      out.flush();
      unread += commands.size();
    }

    @SuppressWarnings("deprecation") // Its successor is for push messages, which RESP2 lacks.
    Object read() {
      unread--;
      return Protocol.read(in);
    }

    void skipAllBut(int replies) {
      while (unread > replies) {
        read();
      }
    }
  }
}
