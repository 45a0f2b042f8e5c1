package dev.redlock.overload;

import dev.redlock.Deployment;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The overloads that take a whole JVM, which asks for its own health. */
@Tag("slow")
@Timeout(600)
class HealthUnderLoadTest {
  @RegisterExtension static final Deployment deployment = new Deployment(3);

  private final OverloadJvms jvms;

  HealthUnderLoadTest(@TempDir Path folder) {
    jvms = new OverloadJvms(BootApplication.class, 64, deployment.nodes(), folder);
  }

  @Test
  void itIsUpThroughoutABurstOfCallsToDistantNodes() throws Exception {
    jvms.burst(100_000);
  }

  @Test
  void itIsUpWhileVirtualThreadsCompute() throws Exception {
    // They stop computing after three leases.
    jvms.virtualThreads(2000, Duration.ofMillis(100), Duration.ofSeconds(30));
  }

  @Test
  void afterAFullHeapItIsUpOnlyIfLocksCanBeHad() throws Exception {
    jvms.fullHeap(15);
  }

  @Test
  void itIsDownOnlyWhileTheLimitOnWaitingCallsRefusesNewOnes() throws Exception {
    jvms.tooManyCalls(64);
  }
}
