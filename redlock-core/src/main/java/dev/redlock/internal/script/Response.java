package dev.redlock.internal.script;

import dev.redlock.internal.protocol.Reply;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What came back for one {@link Batch}, and its decoding (see request.lua). */
public sealed interface Response {

  /** The script or its check failed as a whole. */
  record Rejected(ServerError error) implements Response {}

  /**
   * The script ran. Its votes count only once the node check has passed the node.
   *
   * @param storedIdentity the identity under which the node last began a restart wait
   * @param storedEpoch the Sentinels' epoch at that time, or 0
   * @param waitCause why it began that wait, while it does not vote
   * @param writeError why the server refuses writes, or empty
   * @param swept how many expired records it deleted
   * @param observed what INFO showed, if the batch was checked
   */
  record Report(
      String storedIdentity,
      long storedEpoch,
      long restartWaitMillis,
      long timeMicros,
      long votesInMicros,
      String waitCause,
      String writeError,
      long swept,
      @Nullable Observed observed,
      List<Reply> replies)
      implements Response {}

  /** The replication id changes if the node may have lost data that its state hash survived. */
  record Observed(boolean primary, String replicationId) {}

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
      String replicationId = replication.get("master_replid");
      if (replicationId.isEmpty()) {
        return new Rejected(
            new ServerError("INFO lacks master_replid, so a loss of data cannot be seen"));
      }
      observed = new Observed(replication.get("role").equals("master"), replicationId);
    }
    List<?> list = (List<?>) raw.get(0);
    List<Reply> replies = new ArrayList<>(batch.encodedOps().size());
    for (EncodedOp op : batch.encodedOps()) {
      replies.add(Replies.decode(op.op(), list.get(8 + replies.size())));
    }
    return new Report(
        Replies.text(list, 0),
        Long.parseLong(Replies.text(list, 1)),
        Replies.number(list, 2),
        Replies.number(list, 3),
        Replies.number(list, 4),
        Replies.text(list, 5),
        Replies.text(list, 6),
        Replies.number(list, 7),
        observed,
        replies);
  }
}
