package dev.redlock.spring;

import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Whether a lock can be taken now, in terms that the health types of each Boot line accept. */
record QuorumHealth(String status, Map<String, Object> details) {

  static QuorumHealth of(Optional<Redlock> client) {
    if (client.isEmpty()) {
      return new QuorumHealth(
          "UNKNOWN", Map.of("reason", "Nothing has used the client yet, so it has not connected"));
    }
    List<NodeStatus> nodes = client.get().nodes();
    long voting = nodes.stream().filter(node -> node.state() == NodeStatus.State.VOTING).count();
    int quorum = client.get().quorum();
    Map<String, Object> details =
        new HashMap<>(Map.of("voting", voting, "quorum", quorum, "nodes", nodes));
    int limit = Redlock.waiterLimit();
    boolean full = client.get().waiterCount() >= limit;
    if (full) {
      details.put(
          "reason",
          limit + " calls are waiting, which is the client's limit, so it refuses new calls");
    }
    return new QuorumHealth(voting >= quorum && !full ? "UP" : "DOWN", details);
  }
}
