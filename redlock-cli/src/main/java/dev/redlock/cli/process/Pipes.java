package dev.redlock.cli.process;

import java.io.IOException;
import java.time.Duration;

/** For helper processes that live as long as their standard input. */
final class Pipes {
  private Pipes() {}

  /** Waits for the end, since a JVM takes 300 ms longer to exit while it has a child. */
  static void hangUp(Process helper) {
    try {
      helper.getOutputStream().close();
      helper.waitFor(Duration.ofSeconds(1));
    } catch (IOException alreadyEnded) {
      // Nothing is left to wait for.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
