package dev.redlock;

import dev.redlock.internal.protocol.Client;
import java.util.List;

/** What operators and health checks see and do. Thread-safe. */
public interface RedlockAdmin extends AutoCloseable {

  /** What this client last heard of each node, in configured order. No I/O. */
  List<NodeStatus> nodes();

  /** How many nodes must vote for a lock to be taken or renewed: a majority of {@link #nodes}. */
  default int quorum() {
    return Client.quorum(nodes().size());
  }

  /** Who holds a lock, with each node's view. It reports and does not throw if nodes are down. */
  LockStatus inspect(String name);

  /**
   * Every lock under the key prefix that some node shows as held, sorted by name. It uses SCAN.
   *
   * @throws QuorumUnavailableException if less than a quorum could be scanned
   */
  List<LockStatus> inspectAll();

  /**
   * Ends the leases on a stuck lock without making two valid holders: their next renewal is
   * refused, and the lock frees within one restart wait. It also ends a {@code holdAtLeast}.
   *
   * @return the revoked holders; empty if the lock was free
   * @throws QuorumUnavailableException if less than a quorum recorded it
   * @throws ForeignHolderException if another kind of client holds the key, which cannot be told
   */
  List<LockStatus.Holder> revoke(String name);

  /**
   * Lets nodes that are in their restart wait vote at once. Call it only for servers that you have
   * just made, as in a test. On servers that lost the data of a lease which is still valid, it
   * allows a second holder.
   *
   * <p>It acts once: a node that loses its data later waits as usual. Use it on the result of
   * {@link RedlockBuilder#buildAdmin()}, since {@link RedlockBuilder#build()} blocks until the wait
   * is over.
   *
   * @throws QuorumUnavailableException if fewer nodes than a quorum vote afterwards
   */
  void skipRestartWait();

  /** Examines every node for what would make the deployment unsafe or unavailable. */
  Diagnosis diagnose();

  /** Disconnects. */
  @Override
  void close();
}
