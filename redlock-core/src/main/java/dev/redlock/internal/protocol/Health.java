package dev.redlock.internal.protocol;

import dev.redlock.NodeStatus.State;

/** Whether a node votes, and the cause in words. */
public record Health(State state, String detail) {

  /** A node whose votes count. */
  public static final Health VOTING = new Health(State.VOTING, "votes");

  /** Whether the node's votes count. */
  public boolean votes() {
    return state == State.VOTING;
  }
}
