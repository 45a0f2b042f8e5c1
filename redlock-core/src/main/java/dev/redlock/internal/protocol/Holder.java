package dev.redlock.internal.protocol;

/**
 * Where one owner stands on the nodes.
 *
 * @param owner unique to one attempt, and never used again after it fails
 * @param slot a permit's slot; {@link #NO_SLOT} in other modes
 */
public record Holder(LockSpec spec, String owner, int slot) {

  /** The slot of what is not a permit. */
  public static final int NO_SLOT = -1;
}
