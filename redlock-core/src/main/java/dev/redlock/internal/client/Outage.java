package dev.redlock.internal.client;

import dev.redlock.internal.node.NodeLink;
import dev.redlock.internal.protocol.Client;
import dev.redlock.internal.protocol.Times;
import java.util.List;

/** Knows since when no quorum has been reachable. Use it inside a step. */
final class Outage {

  private long since = Times.FOREVER;

  /** Looks at the nodes again. Returns true if an outage begins now. */
  boolean update(List<NodeLink> links, long now) {
    int reachable = 0;
    for (NodeLink link : links) {
      reachable +=
          switch (link.health().state()) {
            // A node that is in its restart wait answers, and will vote at a known time.
            case VOTING, RESTART_WAIT, CLOCK_JUMPED -> 1;
            default -> 0;
          };
    }
    if (reachable >= Client.quorum(links.size())) {
      since = Times.FOREVER;
    } else if (since == Times.FOREVER) {
      since = now;
      return true;
    }
    return false;
  }

  /** When the present outage will have lasted for {@code span}. Never, if there is none. */
  long reaches(long span) {
    return span >= Times.FOREVER - since ? Times.FOREVER : since + span;
  }
}
