package dev.redlock.internal.protocol;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One operation sent to the nodes, and their replies. A reply counts once, in its own round. */
public final class Round {

  private final Op op;
  private final List<? extends Node> nodes;
  private final @Nullable Reply[] replies;
  private final @Nullable TouchedNodes touchedNodes;
  private final long validUntil;
  private final Predicate<Round> judge;
  private int pending; // a bit for each node
  private boolean decided;
  private @Nullable Object encoding;

  /** For the release of an attempt that has sent nothing but its grants: their round. */
  @Nullable Round undoes;

  /** A round of no owner. {@code judge} sees it after each reply, until it returns true. */
  Round(List<? extends Node> nodes, Op op, Predicate<Round> judge) {
    this(nodes, op, null, 0, judge);
  }

  /** A round of an owner, for whom each yes keeps others out until {@code validUntil}. */
  Round(
      List<? extends Node> nodes,
      Op op,
      @Nullable TouchedNodes touchedNodes,
      long validUntil,
      Predicate<Round> judge) {
    this.validUntil = validUntil;
    this.op = op;
    this.nodes = nodes;
    this.replies = new Reply[nodes.size()];
    this.touchedNodes = touchedNodes;
    this.judge = judge;
  }

  Round sendToAll() {
    return sendTo((1 << nodes.size()) - 1);
  }

  Round sendTo(int nodeBits) {
    pending = nodeBits;
    for (int node = 0; node < replies.length; node++) {
      if (isPending(node)) {
        nodes.get(node).send(this);
      }
    }
    return this;
  }

  /** What the nodes are asked. */
  public Op op() {
    return op;
  }

  /** The operation as {@code encoder} makes it, which runs once for all nodes. */
  public <T> T encoded(Class<T> type, Function<Op, T> encoder) {
    if (encoding == null) {
      encoding = encoder.apply(op);
    }
    return type.cast(encoding);
  }

  /** Whether the owner has let go, so that the operation must not land behind its release. */
  public boolean isAbandoned() {
    return touchedNodes != null && touchedNodes.isErased();
  }

  /** Whether this is the release of a grant that the node has refused since. */
  public boolean hasNothingToUndo(int node) {
    return undoes != null && undoes.reply(node) instanceof Reply.Refused;
  }

  /** Whether further replies change nothing. */
  public boolean isDecided() {
    return decided;
  }

  /** Notes that the operation is leaving for a node, which will then need the release. */
  public void leavesFor(int node) {
    if (touchedNodes != null) {
      touchedNodes.touch(node);
    }
  }

  /** Takes a node's reply. Any later one from that node is ignored. */
  public void answer(int node, Reply reply) {
    if (isPending(node)) {
      pending &= ~(1 << node);
      replies[node] = reply;
      if (touchedNodes != null && (reply instanceof Reply.Granted || reply instanceof Reply.Done)) {
        touchedNodes.counted(node, validUntil);
      }
      decided = decided || judge.test(this);
    }
  }

  /**
   * Takes the renewal of a node in its restart wait. That counts only if the node has kept others
   * out without a gap: until it forgot, it had this holder's key, and since then it has granted to
   * nobody.
   *
   * @param predecessorCountsUntil until when others may still win votes from the node's last server
   */
  public void renewedWhileWaiting(int node, long predecessorCountsUntil, Health otherwise) {
    boolean noGap =
        touchedNodes != null && touchedNodes.keepsOthersOut(node, predecessorCountsUntil);
    answer(node, noGap ? Reply.DONE : new Reply.Failed(otherwise));
  }

  /** A node's reply, if it has come. */
  public @Nullable Reply reply(int node) {
    return replies[node];
  }

  /** Each node's part: its failure in this round, or else what was last heard of it. */
  public List<Health> causes() {
    List<Health> causes = new ArrayList<>();
    for (int node = 0; node < replies.length; node++) {
      causes.add(
          replies[node] instanceof Reply.Failed failed ? failed.cause() : nodes.get(node).health());
    }
    return causes;
  }

  int size() {
    return replies.length;
  }

  /** Whether the round has yet to hear from a node. */
  public boolean isPending(int node) {
    return (pending & 1 << node) != 0;
  }

  int pendingBits() {
    return pending;
  }

  int bitsOf(Class<? extends Reply> kind) {
    int bits = 0;
    for (int node = 0; node < replies.length; node++) {
      bits |= kind.isInstance(replies[node]) ? 1 << node : 0;
    }
    return bits;
  }

  /** How many nodes gave a usable answer. */
  public int answers() {
    return count(Reply.class) - count(Reply.Failed.class);
  }

  /** How many replies are of one kind. */
  public int count(Class<? extends Reply> kind) {
    return Integer.bitCount(bitsOf(kind));
  }

  Vote vote(int yes) {
    return Vote.of(yes, Integer.bitCount(pending), replies.length);
  }
}
