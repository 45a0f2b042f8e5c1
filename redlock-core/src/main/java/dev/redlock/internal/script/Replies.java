package dev.redlock.internal.script;

import static dev.redlock.internal.script.EncodedOp.PERMITS;
import static dev.redlock.internal.script.EncodedOp.READERS;
import static dev.redlock.internal.script.EncodedOp.TOKEN_DIGITS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Holder;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Owners;
import dev.redlock.internal.protocol.Reply;
import java.util.ArrayList;
import java.util.List;

/** Decodes the reply to one operation. */
final class Replies {

  private Replies() {}

  static Reply decode(Op op, Object raw) {
    if (raw instanceof Long number && number >= 0) {
      return number == 0 ? Reply.DONE : new Reply.Granted(number, 0, false);
    }
    List<?> list = raw instanceof List<?> parts ? parts : List.of(raw);
    return switch (ReplyCode.of(number(list, 0))) {
      case DONE -> Reply.DONE;
      case NOT_VOTING -> new Reply.Failed(new Health(State.RESTART_WAIT, "is in its restart wait"));
      case REVOKED -> new Reply.Revoked();
      case GRANTED -> new Reply.Granted(number(list, 1), number(list, 2), number(list, 3) == 1);
      case REFUSED -> refused(list);
      case SEEN -> seen(op.spec().names().getFirst(), list);
      case FAILED -> new Reply.Failed(new ServerError(text(list, 1)).health());
      case ABSENT -> new Reply.Absent();
    };
  }

  static long number(List<?> list, int index) {
    return (Long) list.get(index);
  }

  static String text(List<?> list, int index) {
    return new String((byte[]) list.get(index), UTF_8);
  }

  private static Reply refused(List<?> list) {
    if (list.size() == 1) {
      return new Reply.Refused("", 0, -1, 0, 0, List.of());
    }
    String holder = text(list, 1);
    List<Integer> freeSlots = new ArrayList<>();
    for (int i = 5; i < list.size(); i++) {
      freeSlots.add((int) number(list, i));
    }
    return new Reply.Refused(
        ownerOf(holder),
        permitsOf(holder),
        number(list, 2),
        number(list, 3),
        (int) number(list, 4),
        freeSlots);
  }

  private static Reply seen(String name, List<?> list) {
    String share = text(list, 2);
    int permits = permitsOf(share);
    LockSpec spec =
        permits > 0
            ? LockSpec.permit(name, permits)
            : share.equals(READERS) ? LockSpec.read(name) : LockSpec.exclusive(List.of(name));
    List<Reply.Occupant> holders = new ArrayList<>();
    for (int i = 3; i < list.size(); i += 4) {
      String value = text(list, i);
      boolean ours = Owners.originOf(value) != null;
      String owner = ours ? ownerOf(value) : value;
      long token = owner.equals(value) ? 0 : Long.parseLong(value.substring(owner.length() + 1));
      int slot = permits > 0 ? Integer.parseInt(text(list, i + 1)) : Holder.NO_SLOT;
      Holder holder = new Holder(spec, owner, slot);
      holders.add(new Reply.Occupant(holder, token, number(list, i + 2), number(list, i + 3) == 1));
    }
    return new Reply.Seen(holders, (int) number(list, 1));
  }

  /** Nodes may show one owner with different tokens. */
  private static String ownerOf(String value) {
    int mark = value.length() - TOKEN_DIGITS - 1;
    return value.startsWith("#", mark) ? value.substring(0, mark) : value;
  }

  private static int permitsOf(String value) {
    return value.startsWith(PERMITS) && value.matches(PERMITS + "\\d{1,9}")
        ? Integer.parseInt(value.substring(PERMITS.length()))
        : 0;
  }
}
