package dev.redlock.internal.script;

import static dev.redlock.internal.script.Batch.bytes;

import dev.redlock.LockMode;
import dev.redlock.internal.protocol.Holder;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.QueuePosition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operation with its words, as locking.lua and upkeep.lua take them. The first node's writer
 * makes them, and the others use them again. If two threads do that at once, both get the same
 * result.
 */
public final class EncodedOp {
  static final String READERS = "redlock:readers";
  static final String PERMITS = "redlock:permits:";
  static final int TOKEN_DIGITS = 16;

  /** The letter of an operation that has a header. */
  private static final byte GENERAL = 'o';

  private static final byte HAND_OFF = 'h';

  private static final byte[] HEADER_TO_COME = {};

  /**
   * The words of an operation on the nodes with the given {@code keys}.
   *
   * @param helperKeys what it may touch besides its lock keys and queue keys
   */
  record Words(
      Keys keys,
      byte letter,
      List<byte[]> lockKeys,
      List<byte[]> queueKeys,
      List<byte[]> helperKeys,
      List<byte[]> counters,
      List<byte[]> arguments) {
    boolean declaresAllKeys() {
      return letter == GENERAL || letter == HAND_OFF;
    }
  }

  private final Op op;
  private volatile @Nullable Words words;

  /** Encodes nothing yet, so that it is cheap inside a step. */
  public EncodedOp(Op op) {
    this.op = op;
  }

  Op op() {
    return op;
  }

  @Override
  public String toString() {
    return op.toString();
  }

  Words on(Keys keys) {
    Words known = words;
    if (known != null && known.keys().equals(keys)) {
      return known;
    }
    List<byte[]> arguments = known == null ? new ArrayList<>(2) : known.arguments();
    byte letter = known == null ? append(op, arguments) : known.letter();
    int size = op.spec().names().size();
    Words made =
        new Words(
            keys,
            letter,
            new ArrayList<>(size),
            new ArrayList<>(size),
            new ArrayList<>(size),
            new ArrayList<>(0),
            arguments);
    for (String name : op.spec().names()) {
      byte[] encoded = bytes(name);
      byte[] key = keys.lock(encoded);
      made.lockKeys().add(key);
      made.queueKeys().add(Keys.queue(key));
      Keys.addHelpers(key, made.declaresAllKeys(), made.helperKeys());
      if (op instanceof Op.Grant || op instanceof Op.Confirm) {
        made.counters().add(bytes(Keys.counter(encoded)));
      }
    }
    words = made;
    return made;
  }

  /** Appends an operation's arguments, and returns its letter. */
  private static byte append(Op op, List<byte[]> out) {
    // Each argument costs the node time, so the commonest operations have a short form.
    if (op.spec().mode() == LockMode.EXCLUSIVE && op.spec().names().size() == 1) {
      if (op instanceof Op.Grant grant && grant.position().ticket() == 0 && grant.spare() == 0) {
        appendValueAndTtl(grant, out);
        return 'g';
      }
      if (op instanceof Op.Grant grant && grant.position().ticket() < 0) {
        appendValueAndTtl(grant, out);
        out.add(bytes(grant.spare()));
        return HAND_OFF;
      }
      if (op instanceof Op.Release release && release.keep() == 0 && release.waiter().isEmpty()) {
        out.add(bytes(release.holder().owner()));
        return 'r';
      }
    }
    int header = out.size();
    out.add(HEADER_TO_COME);
    String name = appendOwnArguments(op, out);
    if (op instanceof Op.Owned owned && op.spec().mode() != LockMode.EXCLUSIVE) {
      Holder holder = owned.holder();
      boolean reader = holder.spec().mode() == LockMode.READ;
      out.add(bytes(reader ? READERS : PERMITS + holder.spec().capacity()));
      out.add(reader ? bytes(holder.owner()) : bytes(holder.slot()));
    }
    out.set(header, bytes(name + ' ' + op.spec().names().size() + ' ' + (out.size() - header - 1)));
    return GENERAL;
  }

  /** Returns the operation's name. */
  private static String appendOwnArguments(Op op, List<byte[]> out) {
    if (op instanceof Op.Grant grant) {
      QueuePosition position = grant.position();
      appendValueAndTtl(grant, out);
      out.add(bytes(grant.spare()));
      out.add(bytes(position.ticket()));
      out.add(bytes(position.waiter()));
      out.add(bytes(position.lastTicket()));
      out.add(bytes(position.onlyAt()));
      return "grant";
    }
    if (op instanceof Op.Release release) {
      out.add(bytes(release.holder().owner()));
      out.add(bytes(release.waiter()));
      out.add(bytes(release.keep()));
      return "release";
    }
    if (op instanceof Op.Renew renew) {
      out.add(value(renew.holder(), renew.token()));
      out.add(bytes(renew.ttl()));
      return "renew";
    }
    if (op instanceof Op.Confirm confirm) {
      out.add(value(confirm.holder(), confirm.token()));
      out.add(bytes(confirm.spare()));
      return "confirm";
    }
    if (op instanceof Op.Revoke revoke) {
      out.add(bytes(revoke.holder().owner()));
      out.add(bytes(revoke.ttl()));
      return "revoke";
    }
    if (op instanceof Op.Leave leave) {
      out.add(bytes(leave.waiter()));
      return "leave";
    }
    return "inspect";
  }

  private static void appendValueAndTtl(Op.Grant grant, List<byte[]> out) {
    out.add(value(grant.holder(), grant.hint()));
    out.add(bytes(grant.ttl()));
  }

  /** What stands in a holder's key: its owner, '#' and a token. */
  private static byte[] value(Holder holder, long token) {
    byte[] owner = bytes(holder.owner());
    byte[] value = Arrays.copyOf(owner, owner.length + 1 + TOKEN_DIGITS);
    value[owner.length] = '#';
    long rest = token;
    for (int i = value.length - 1; i > owner.length; i--) {
      value[i] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    return value;
  }
}
