package dev.redlock.cli.demo;

import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import dev.redlock.RedlockBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** What {@code demo} and {@code dev} share. */
final class LocalNodes {
  private LocalNodes() {}

  static <T> T start(Supplier<T> servers) throws IOException {
    // Both tell the story themselves, and the log would tell it again.
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
    try {
      return servers.get();
    } catch (IllegalStateException cannotStart) {
      throw new IOException(cannotStart.getMessage(), cannotStart);
    }
  }

  static RedlockBuilder client(List<String> uris, Duration maxLeaseTime) {
    return Redlock.builder().nodes(uris).maxLeaseTime(maxLeaseTime);
  }

  static boolean allVote(Redlock client) {
    return client.nodes().stream().allMatch(node -> node.state() == NodeStatus.State.VOTING);
  }
}
