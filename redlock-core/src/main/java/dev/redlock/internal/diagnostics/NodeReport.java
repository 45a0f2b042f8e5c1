package dev.redlock.internal.diagnostics;

import dev.redlock.NodeStatus;
import dev.redlock.internal.transport.NodeUri;
import java.util.List;
import java.util.Optional;

/**
 * One node as the {@link Doctor} sees it.
 *
 * @param examination empty if it could not be examined; the status then says why
 * @param failedWatchers the Sentinels or cluster members that do not answer, each with the cause
 */
public record NodeReport(
    NodeUri uri,
    NodeStatus status,
    Optional<Examination> examination,
    List<String> failedWatchers) {
  String name() {
    return status.node();
  }

  /** A field of INFO; empty if it is not known. */
  String info(String field) {
    return examination.map(seen -> seen.info().get(field)).orElse("");
  }

  boolean is(NodeStatus.State state) {
    return status.state() == state;
  }
}
