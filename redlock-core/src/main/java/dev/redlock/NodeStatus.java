package dev.redlock;

/**
 * What a client knows of one node.
 *
 * @param node its address without credentials, or its slot in a cluster
 * @param state whether it votes
 * @param detail the cause in words, with the cure if there is one
 */
public record NodeStatus(String node, State state, String detail) {

  /** Whether a node votes, and if not, why. */
  public enum State {
    /** It answers, and its votes count. */
    VOTING,
    /** It may have lost data, so it does not vote until every lease that it forgot has ended. */
    RESTART_WAIT,
    /** Its clock jumped forward, so this client discounts it for one restart wait. */
    CLOCK_JUMPED,
    /** It is a replica. */
    REPLICA,
    /** It is the same server as another node. */
    DUPLICATE,
    /** Locks cannot work safely on it, or its URI has the wrong scheme. The detail says why. */
    UNSUPPORTED,
    /** It refuses the credentials, or the user lacks a right. */
    DENIED,
    /** It answers with an error, such as being out of memory. */
    FAILING,
    /**
     * It cannot be reached, or has not answered within the node timeout. On Sentinel or Cluster, it
     * may also be unknown which server is the primary.
     */
    UNREACHABLE
  }

  @Override
  public String toString() {
    return node + ": " + detail;
  }
}
