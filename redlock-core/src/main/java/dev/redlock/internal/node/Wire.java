package dev.redlock.internal.node;

import dev.redlock.internal.script.Batch;

/**
 * One connection, as a {@link NodeLink} sees it. It hands each batch's response to {@link
 * NodeLink#received} in order, or ends in {@link NodeLink#disconnected}. Neither method blocks.
 */
public interface Wire {

  /** Sends a batch behind those sent before. */
  void send(Batch batch);

  /** Closes the connection, so that a new one is made. */
  void close();
}
