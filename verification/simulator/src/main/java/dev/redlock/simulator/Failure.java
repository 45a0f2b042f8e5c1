package dev.redlock.simulator;

import java.io.PrintWriter;
import java.io.StringWriter;

/** The end of a seed's run or a scenario: a {@link Violation}, or whatever else was thrown. */
record Failure(String where, Throwable cause) {

  boolean isViolation() {
    return cause instanceof Violation;
  }

  /** Tells the last {@code lines} of the run's trace, and then what went wrong. */
  String explain(Trace trace, int lines) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    trace.last(lines).forEach(out::println);
    if (!isViolation()) {
      cause.printStackTrace(out);
    }
    out.print(this);
    return text.toString();
  }

  @Override
  public String toString() {
    return where + " fails: " + cause.getMessage();
  }
}
