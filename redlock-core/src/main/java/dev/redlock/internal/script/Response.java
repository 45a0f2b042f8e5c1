package dev.redlock.internal.script;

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
import org.jspecify.annotations.Nullable;

/** What came back for one {@link Batch}, and its decoding (see batch.lua). */
public sealed interface Response {

  /** The script or its check failed as a whole. */
  record Rejected(ServerError error) implements Response {}

  /**
   * The script ran. Its votes count only once {@link NodeCheck} has passed the node.
   *
   * @param storedIdentity the identity under which the node last began a restart wait
   * @param waitCause why it began that wait, while it does not vote
   * @param stateFailure why a write that belongs to no one operation failed, or empty
   * @param observed what INFO showed, where the batch was checked
   */
  record Report(
      String storedIdentity,
      long restartWaitMillis,
      long timeMicros,
      long votesInMicros,
      String waitCause,
      String stateFailure,
      @Nullable Observed observed,
      List<Reply> replies)
      implements Response {}

  /** {@code identity} changes whenever the node may have lost data that its state hash survived. */
  record Observed(boolean primary, String identity) {}

  /**
   * Decodes the replies to {@link Batch#commands}: longs, bytes, lists and {@link ServerError}s.
   */
  static Response decode(Batch batch, List<Object> raw) {
    for (Object reply : raw) {
      if (reply instanceof ServerError error) {
        return new Rejected(error);
      }
    }
    Observed observed = null;
    if (batch.checked()) {
      Info replication = Info.of(raw.get(1));
      String history = replication.get("master_replid");
      String evicted = Info.of(raw.get(2)).get("evicted_keys");
      if (history.isEmpty() || evicted.isEmpty()) {
        return new Rejected(
            new ServerError(
                "INFO lacks master_replid or evicted_keys, so data loss cannot be seen"));
      }
      observed = new Observed(replication.get("role").equals("master"), history + ':' + evicted);
    }
    List<?> list = (List<?>) raw.get(0);
    List<Reply> replies = new ArrayList<>(batch.ops().size());
    for (Op op : batch.ops()) {
      replies.add(reply(op, list.get(6 + replies.size())));
    }
    return new Report(
        text(list, 0),
        number(list, 1),
        number(list, 2),
        number(list, 3),
        text(list, 4),
        text(list, 5),
        observed,
        replies);
  }

  private static Reply reply(Op op, Object raw) {
    if (raw instanceof Long code && code > 0) {
      return new Reply.Granted(code, 0);
    }
    List<?> list = raw instanceof List<?> parts ? parts : List.of(raw);
    return switch ((int) number(list, 0)) {
      case 0 -> new Reply.Done();
      case -1 -> new Reply.Failed(new Health(State.RESTART_WAIT, "is in its restart wait"));
      case -2 -> new Reply.Revoked();
      case -3 -> new Reply.Granted(number(list, 1), number(list, 2));
      case -4 -> refused(list);
      case -5 -> seen(op.spec().names().get(0), list);
      case -7 -> new Reply.Absent();
      default -> new Reply.Failed(new ServerError(text(list, 1)).health());
    };
  }

  private static Reply refused(List<?> list) {
    if (list.size() == 1) {
      return new Reply.Refused("", 0, -1, 0, List.of());
    }
    String holder = text(list, 1);
    String taken = list.size() > 4 ? text(list, 4) : "";
    List<Integer> takenSlots = new ArrayList<>();
    if (!taken.isEmpty()) {
      for (String slot : taken.split(" ", -1)) {
        takenSlots.add(Integer.valueOf(slot));
      }
    }
    return new Reply.Refused(
        ownerOf(holder), permitsOf(holder), number(list, 2), number(list, 3), takenSlots);
  }

  private static Reply seen(String name, List<?> list) {
    String share = text(list, 2);
    int permits = permitsOf(share);
    LockSpec spec =
        permits > 0
            ? LockSpec.permit(name, permits)
            : share.equals(Batch.READERS) ? LockSpec.read(name) : LockSpec.exclusive(List.of(name));
    List<Reply.Occupant> holders = new ArrayList<>();
    for (int i = 3; i < list.size(); i += 3) {
      String value = text(list, i);
      boolean ours = Owners.originOf(value) != null;
      String owner = ours ? ownerOf(value) : value;
      long token = owner.equals(value) ? 0 : Long.parseLong(value.substring(owner.length() + 1));
      int slot = permits > 0 ? Integer.parseInt(text(list, i + 1)) : Holder.NO_SLOT;
      holders.add(new Reply.Occupant(new Holder(spec, owner, slot), token, number(list, i + 2)));
    }
    return new Reply.Seen(holders, (int) number(list, 1));
  }

  /** Nodes may show one owner with different tokens. */
  private static String ownerOf(String value) {
    int mark = value.length() - Batch.TOKEN_DIGITS - 1;
    return value.startsWith("#", mark) ? value.substring(0, mark) : value;
  }

  private static int permitsOf(String value) {
    return value.startsWith(Batch.PERMITS) && value.matches(Batch.PERMITS + "\\d{1,9}")
        ? Integer.parseInt(value.substring(Batch.PERMITS.length()))
        : 0;
  }

  private static long number(List<?> list, int index) {
    return (Long) list.get(index);
  }

  private static String text(List<?> list, int index) {
    return new String((byte[]) list.get(index), UTF_8);
  }
}
