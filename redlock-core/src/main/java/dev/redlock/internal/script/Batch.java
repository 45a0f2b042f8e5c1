package dev.redlock.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.LockMode;
import dev.redlock.internal.protocol.Holder;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.QueuePosition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One script call, and its encoding (see batch.lua).
 *
 * @param restartWaitMillis what the node is told; 0 from a client that only looks on
 * @param adopt an identity and a cause for the node to store, starting its restart wait; or empty
 * @param checked whether INFO follows, without which no vote counts
 * @param withSource whether the node may lack the script
 */
public record Batch(
    List<Op> ops, long restartWaitMillis, String adopt, boolean checked, boolean withSource) {

  static final String READERS = "redlock:readers";
  static final String PERMITS = "redlock:permits:";
  static final int TOKEN_DIGITS = 16;

  private static final byte[] EVAL = bytes("EVAL");
  private static final byte[] EVALSHA = bytes("EVALSHA");
  private static final List<byte[]> INFO_REPLICATION = List.of(bytes("INFO"), bytes("replication"));
  private static final List<byte[]> INFO_STATS = List.of(bytes("INFO"), bytes("stats"));

  /**
   * The commands to send, each as its words. INFO is not inside the script, where some servers
   * forbid it; behind it, it still shows any loss from before the votes.
   */
  public List<List<byte[]>> commands(Keys keys) {
    List<byte[]> lockKeys = new ArrayList<>(ops.size());
    List<byte[]> counters = new ArrayList<>(ops.size());
    List<byte[]> arguments = new ArrayList<>(4 * ops.size());
    for (Op op : ops) {
      for (String name : op.spec().names()) {
        byte[] encoded = bytes(name);
        lockKeys.add(keys.lock(encoded));
        if (op instanceof Op.Grant || op instanceof Op.Confirm) {
          counters.add(bytes(Keys.counter(encoded)));
        }
      }
      encode(op, arguments);
    }
    List<byte[]> call = new ArrayList<>(7 + lockKeys.size() + counters.size() + arguments.size());
    call.add(withSource ? EVAL : EVALSHA);
    call.add(withSource ? Script.SOURCE : Script.sha1());
    call.add(bytes(1 + lockKeys.size()));
    call.add(keys.state());
    call.addAll(lockKeys);
    call.add(bytes(restartWaitMillis));
    call.add(bytes(adopt));
    call.add(bytes(counters.size()));
    call.addAll(counters);
    call.addAll(arguments);
    return checked ? List.of(call, INFO_REPLICATION, INFO_STATS) : List.of(call);
  }

  /** Arguments at their defaults are left off the end, as each costs the node time. */
  private static void encode(Op op, List<byte[]> out) {
    boolean shared = op.spec().mode() != LockMode.EXCLUSIVE;
    int header = out.size();
    out.add(EVAL);
    if (op instanceof Op.Owned owned) {
      out.add(bytes(owned.holder().owner()));
    }
    String name;
    if (op instanceof Op.Grant grant) {
      name = "grant";
      QueuePosition position = grant.position();
      out.add(bytes(grant.ttl()));
      out.add(token(grant.hint()));
      if (shared || position.ticket() != 0) {
        out.add(bytes(position.ticket()));
      }
      if (shared || position.queued()) {
        out.add(bytes(position.waiter()));
        out.add(bytes(position.lastTicket()));
      }
    } else if (op instanceof Op.Release release) {
      name = "release";
      if (shared || release.keep() > 0 || !release.waiter().isEmpty()) {
        out.add(bytes(release.waiter()));
        out.add(bytes(release.keep()));
      }
    } else if (op instanceof Op.Renew renew) {
      name = "renew";
      out.add(bytes(renew.ttl()));
      out.add(token(renew.token()));
    } else if (op instanceof Op.Confirm confirm) {
      name = "confirm";
      out.add(token(confirm.token()));
    } else if (op instanceof Op.Revoke revoke) {
      name = "revoke";
      out.add(bytes(revoke.ttl()));
    } else if (op instanceof Op.Leave leave) {
      name = "leave";
      out.add(bytes(leave.waiter()));
    } else {
      name = "inspect";
    }
    if (shared && op instanceof Op.Owned owned) {
      Holder holder = owned.holder();
      boolean reader = holder.spec().mode() == LockMode.READ;
      out.add(bytes(reader ? READERS : PERMITS + holder.spec().capacity()));
      out.add(reader ? bytes(holder.owner()) : bytes(holder.slot()));
    }
    out.set(header, bytes(name + ' ' + op.spec().names().size() + ' ' + (out.size() - header - 1)));
  }

  private static byte[] token(long token) {
    byte[] digits = bytes(token);
    if (digits.length >= TOKEN_DIGITS) {
      return digits;
    }
    byte[] padded = new byte[TOKEN_DIGITS];
    Arrays.fill(padded, (byte) '0');
    System.arraycopy(digits, 0, padded, TOKEN_DIGITS - digits.length, digits.length);
    return padded;
  }

  private static byte[] bytes(long number) {
    return bytes(Long.toString(number));
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
