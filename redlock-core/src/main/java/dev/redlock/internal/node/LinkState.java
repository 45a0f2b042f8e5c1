package dev.redlock.internal.node;

import dev.redlock.internal.protocol.Times;

/**
 * The state of a {@link NodeLink}'s connection. A link has a wire in every state but {@link #DOWN}
 * and {@link #RECONNECTING}, and batches are in flight only while it has one.
 *
 * <pre>
 * DOWN, RECONNECTING --connected--------------------------&gt; ANSWERING
 * ANSWERING          --no reply within the node timeout---&gt; SILENT
 * SILENT             --a reply in time--------------------&gt; ANSWERING
 * ANSWERING          --an error such as TRYAGAIN or BUSY--&gt; POSTPONED
 * POSTPONED          --a short pause----------------------&gt; ANSWERING
 * ANSWERING          --disconnected while it was voting---&gt; RECONNECTING
 * RECONNECTING       --unreachable, or the node timeout---&gt; DOWN
 * any other          --disconnected-----------------------&gt; DOWN
 * </pre>
 */
enum LinkState {
  /** There is no connection. */
  DOWN(false),
  /** A good connection broke. Calls wait for the next one, which usually comes at once. */
  RECONNECTING(true),
  /** The server answers in time. */
  ANSWERING(true),
  /** The server has missed the node timeout. Releases still follow their grants on this wire. */
  SILENT(false),
  /** The server turns everything away for now. Releases are sent again after a pause. */
  POSTPONED(false);

  /** Long enough for releases to follow their grants on a connection that was only stalled. */
  private static final long MIN_SILENCE_BEFORE_REPLACING = 2000 * Times.MILLI;

  /** If false, a call fails at once, so that this node costs the caller no time. */
  final boolean takesCalls;

  LinkState(boolean takesCalls) {
    this.takesCalls = takesCalls;
  }

  /** How long a batch may stay unanswered before the link leaves this state. */
  long patience(long nodeTimeout) {
    return this == SILENT ? Math.max(4 * nodeTimeout, MIN_SILENCE_BEFORE_REPLACING) : nodeTimeout;
  }
}
