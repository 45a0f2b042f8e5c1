package dev.redlock.overload;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Deployment;
import dev.redlock.Redlock;
import dev.redlock.kinds.Task;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The overloads that come from an application's list of nodes. */
class HealthAndNodeListTest {
  @RegisterExtension static final Deployment deployment = new Deployment(5);

  @Test
  @Tag("slow")
  void itIsUpWhileDistantHostsSplitTheVote() throws Exception {
    try (BootApplication boot =
        new BootApplication(
            String.join(",", SplitVote.urisOf(deployment.nodes(), 0)),
            "--redlock.node-timeout=" + SplitVote.NODE_TIMEOUT)) {
      List<Redlock> hosts =
          Task.atOnce(
              SplitVote.HOSTS, host -> host == 0 ? boot.client : SplitVote.host(deployment, host));

      try (Watch _ = boot.staysUp()) {
        SplitVote.race(hosts, 150);
      }
    }
  }

  @Test
  @Tag("slow")
  @Timeout(25)
  void aHugeListFailsTheStartSoThatNoHealthIsReported() {
    List<String> uris = deployment.nodes().uris();

    for (String nodes :
        List.of(
            uris.get(0) + " ".repeat(50_000) + uris.get(1),
            (uris.get(0) + ",").repeat(1_000_000))) {
      assertThatThrownBy(() -> new BootApplication(nodes).close())
          .hasStackTraceContaining("The node list is too long; the limit is");
    }
  }
}
