package dev.redlock.internal.diagnostics;

import dev.redlock.NodeStatus;
import dev.redlock.internal.transport.NodeUri;
import java.util.Optional;

/**
 * One node as the {@link Doctor} sees it.
 *
 * @param examination empty where it could not be examined, and the status then says why
 */
public record NodeReport(NodeUri uri, NodeStatus status, Optional<Examination> examination) {
  String name() {
    return status.node();
  }

  /** A field of INFO; empty where it is not known. */
  String info(String field) {
    return examination.map(seen -> seen.info().get(field)).orElse("");
  }

  boolean is(NodeStatus.State state) {
    return status.state() == state;
  }
}
