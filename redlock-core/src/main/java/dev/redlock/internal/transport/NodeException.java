package dev.redlock.internal.transport;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Health;

/** A node could not be used. The message never shows a password. */
public final class NodeException extends Exception {
  private static final long serialVersionUID = 1L;

  private final State condition;

  public NodeException(Health cause) {
    super(cause.detail());
    this.condition = cause.state();
  }

  NodeException(State state, String detail) {
    this(new Health(state, detail));
  }

  public static NodeException unreachable(String what, Throwable failure) {
    Throwable root = failure.getCause() == null ? failure : failure.getCause();
    String message = root.getMessage() == null ? "" : ": " + root.getMessage();
    return new NodeException(
        new Health(
            State.UNREACHABLE, what + " (" + root.getClass().getSimpleName() + message + ")"));
  }

  /** The cause, as the node's health. */
  public Health health() {
    return new Health(condition, String.valueOf(getMessage()));
  }
}
