package dev.redlock.kinds;

import dev.redlock.Deployment;
import dev.redlock.Redlock;
import dev.redlock.RedlockAdmin;
import dev.redlock.RedlockBuilder;
import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Five nodes for the tests of contention, whose clients have the default times. */
abstract class DefaultTimes {
  @RegisterExtension static final Deployment deployment = new Deployment(5);

  static final Duration LONG_WAIT = Duration.ofMinutes(5);

  final RedisNode first = deployment.node(0);

  @BeforeEach
  void skipTheRestartWait() {
    try (RedlockAdmin admin = builder(deployment.nodes().uris()).buildAdmin()) {
      admin.skipRestartWait();
    }
  }

  static Redlock client() {
    return deployment.client(builder(deployment.nodes().uris()));
  }

  static List<String> uris(int count) {
    return deployment.nodes().uris().subList(0, count);
  }

  static RedlockBuilder builder(List<String> uris) {
    return Redlock.builder().nodes(uris);
  }
}
