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
    if (lower.contains("oom ")) {
      return new Health(
          State.FAILING, "is out of memory; free some or raise maxmemory (" + message + ")");
    }
    return new Health(State.FAILING, "answers with an error: " + message);
  }

  public boolean lacksScript() {
    return message.startsWith("NOSCRIPT");
  }
}
