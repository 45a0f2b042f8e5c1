package dev.redlock.internal.node;

import dev.redlock.internal.protocol.Times;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one client's links share: the restart wait, and which server has which vote. */
public final class NodeGroup {

  private final long ownRestartWaitMillis;
  private final boolean adminOnly;
  private final long nodeTimeout;
  private final Map<String, String> nodeByRunId = new HashMap<>();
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

  /** Notes a restart wait that some client needs. */
  public void sawRestartWait(long millis) {
    seenRestartWaitMillis = Math.max(seenRestartWaitMillis, millis);
  }

  /** Gives a server's vote to {@code node}, or returns the node that has it already. */
  @Nullable String claimVote(String runId, String node) {
    return nodeByRunId.putIfAbsent(runId, node);
  }

  void dropVote(String runId) {
    nodeByRunId.remove(runId);
  }
}
