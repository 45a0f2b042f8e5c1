package dev.redlock.internal.node;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Times;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one client's links share: the restart wait, and which server has which vote. */
public final class NodeGroup {

  private final long ownRestartWaitMillis;
  private final boolean adminOnly;
  private final long nodeTimeout;
  private final Map<String, String> nodeByServerId = new HashMap<>();
  private long seenRestartWaitMillis;

  /** Times are in nanoseconds. A client that {@code adminOnly} writes no node's state. */
  public NodeGroup(long maxLeaseTime, long nodeTimeout, boolean adminOnly) {
    this.ownRestartWaitMillis = Times.restartWaitMillis(maxLeaseTime);
    this.nodeTimeout = nodeTimeout;
    this.adminOnly = adminOnly;
  }

  /** The largest that this client knows of, as some other client may have leases that long. */
  public long restartWaitMillis() {
    return adminOnly && seenRestartWaitMillis > 0
        ? seenRestartWaitMillis
        : Math.max(ownRestartWaitMillis, seenRestartWaitMillis);
  }

  long nodeTimeout() {
    return nodeTimeout;
  }

  boolean adminOnly() {
    return adminOnly;
  }

  /** Takes note of a restart wait that a node remembers. */
  public void sawRestartWait(long millis) {
    seenRestartWaitMillis = Math.max(seenRestartWaitMillis, millis);
  }

  /** Gives a server's vote to {@code node}. Returns the node's health if another has it already. */
  @Nullable Health claimVote(String serverId, String node) {
    String twin = nodeByServerId.putIfAbsent(serverId, node);
    return twin == null
        ? null
        : new Health(
            State.DUPLICATE,
            "is the same server as " + twin + ", and a server has one vote; list each once");
  }

  void dropVote(String serverId) {
    nodeByServerId.remove(serverId);
  }
}
