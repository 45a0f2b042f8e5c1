package dev.redlock;

import java.util.List;

/**
 * The result of examining a deployment.
 *
 * @param nodes each node's state, in configured order
 * @param findings what is wrong or worth knowing, worst first
 */
public record Diagnosis(List<NodeStatus> nodes, List<Finding> findings) {

  /** Returns true if no finding is {@link Severity#UNSAFE}. */
  public boolean isSafe() {
    return findings.stream().noneMatch(finding -> finding.severity() == Severity.UNSAFE);
  }

  /** How much a finding matters. */
  public enum Severity {
    /** Locks can fail, or cannot be taken. */
    UNSAFE,
    /** Locks work, with less margin than they should have. */
    WARNING,
    /** Nothing is wrong. */
    INFO
  }

  /**
   * One finding.
   *
   * @param code a stable name for scripts, such as {@code eviction-policy}
   * @param severity how much it matters
   * @param nodes the nodes that it concerns; empty for the whole deployment
   * @param problem what was found
   * @param cure what to do
   */
  public record Finding(
      String code, Severity severity, List<String> nodes, String problem, String cure) {}
}
