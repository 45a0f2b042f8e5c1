package dev.redlock.internal.script;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Health;
import java.util.Locale;

/** An error reply. */
public record ServerError(String message) {

  /** What it means for the node, with the cure. */
  public Health health() {
    String lower = message.toLowerCase(Locale.ROOT);
    if (lower.startsWith("wrongpass")
        || lower.startsWith("noauth")
        || lower.contains("invalid password")
        || lower.contains("without any password configured")) {
      return new Health(
          State.DENIED, "refuses the credentials; check the user and password (" + message + ")");
    }
    // Inside a script, ACL errors start with ERR, and each server version words them differently.
    if (lower.contains("noperm")
        || lower.contains("acl failure")
        || lower.contains("user executing the script")) {
      return new Health(
          State.DENIED, "denies a right (" + message + "); the user needs " + Script.ACL_COMMANDS);
    }
    if (lower.startsWith("format ")) {
      return new Health(State.UNSUPPORTED, message.substring(7) + ", which needs a newer client");
    }
    if (isSlotElsewhere() || isSlotUnavailable()) {
      return new Health(
          State.FAILING,
          "cannot vote while its slot moves or its Cluster is down (" + message + ")");
    }
    if (lower.contains("oom ")) {
      return new Health(
          State.FAILING, "is out of memory; free some or raise maxmemory (" + message + ")");
    }
    return new Health(State.FAILING, "answers with an error: " + message);
  }

  /** Whether another member of a Cluster has the node's slot now. */
  public boolean isSlotElsewhere() {
    return message.startsWith("MOVED ");
  }

  /** Whether the call did not run, for a reason that is usually over soon. */
  public boolean passesSoon() {
    return isSlotUnavailable() || message.startsWith("BUSY ") || message.startsWith("LOADING");
  }

  /** Whether a Cluster cannot serve the node's slot for now. */
  private boolean isSlotUnavailable() {
    return message.startsWith("ASK ")
        || message.startsWith("TRYAGAIN")
        || message.startsWith("CLUSTERDOWN");
  }

  /** Whether the call did not run, and must be sent again with the script's source. */
  public boolean lacksScript() {
    return message.startsWith("NOSCRIPT");
  }
}
