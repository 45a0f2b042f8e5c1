package dev.redlock;

import dev.redlock.internal.protocol.Holder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A snapshot of one lock.
 *
 * @param name the lock's name
 * @param state the verdict over all nodes
 * @param holders those whom a quorum shows
 * @param waiters how many clients are queued; threads of one client wait behind one entry
 * @param nodes each node's view, in configured order
 */
public record LockStatus(
    String name, State state, List<Holder> holders, int waiters, List<NodeView> nodes) {

  /** The verdict over all nodes. */
  public enum State {
    /** A quorum shows the same holder. */
    HELD,
    /** A quorum shows no holder. */
    FREE,
    /** Neither: too few nodes answered, or they disagree. */
    UNKNOWN
  }

  /**
   * One holder.
   *
   * @param owner the value that identifies the hold; for another kind of client, the key's value
   * @param mode how it holds the lock
   * @param details empty if another kind of client holds the key
   * @param timeLeft until the key expires unless it is renewed; empty if it never does
   * @param kept whether the holder has released the lock or gone silent, and the lock only stays
   *     taken for its {@code holdAtLeast} or {@code holdFor}
   */
  public record Holder(
      String owner,
      LockMode mode,
      Optional<Details> details,
      Optional<Duration> timeLeft,
      boolean kept) {

    /** A holder that has not gone. */
    public Holder(
        String owner, LockMode mode, Optional<Details> details, Optional<Duration> timeLeft) {
      this(owner, mode, details, timeLeft, false);
    }
  }

  /**
   * What a holder says of itself.
   *
   * @param host its host name
   * @param pid its process id
   * @param since when it acquired, by its own clock
   * @param token its fencing token
   */
  public record Details(String host, long pid, Instant since, long token) {}

  /**
   * One node's view.
   *
   * @param node the node
   * @param answered false if the node gave no view; the rest is then empty
   * @param holders the holders that it shows
   * @param waiters the queued clients that it shows
   */
  public record NodeView(NodeStatus node, boolean answered, List<Holder> holders, int waiters) {}
}
