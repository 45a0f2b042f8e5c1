package dev.redlock.internal.node;

import dev.redlock.internal.protocol.Times;

/**
 * The word of the Sentinels, or of a Cluster's members, on which server acts as a node. A server
 * that was replaced may not know it, so its votes count only while this word is recent.
 *
 * @param server the address that they named
 * @param epoch Sentinel's {@code config-epoch}; always 0 in a Cluster
 * @param askedAt the monotonic time just before they were asked
 */
public record Endorsement(String server, long epoch, long askedAt) {
  /**
   * How long after {@link #askedAt} a vote still counts. It is part of the protocol: a new server
   * waits this much longer, so all clients must use the same value.
   */
  public static final long LIFETIME = Times.ENDORSEMENT;
}
