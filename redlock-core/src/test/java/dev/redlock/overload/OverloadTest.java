package dev.redlock.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.testkit.RedisNodes;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** An application in trouble, each time in a JVM of its own that makes its own checks. */
class OverloadTest {
  @RegisterExtension
  static final Deployment deployment = new Deployment(RedisNodes.builder(3), Application.LEASE);

  private static final Duration UNTIL_DONE = Duration.ofHours(1);

  private final OverloadJvms jvms;

  OverloadTest(@TempDir Path folder) {
    jvms = new OverloadJvms(Application.class, 0, deployment.nodes(), folder);
  }

  @Test
  void aBurstOfCallsToDistantNodesIsServedAndCostsNoLease() throws Exception {
    jvms.burst(100_000);
  }

  @Test
  @Tag("slow")
  @Timeout(1200)
  void aBurstTenTimesAsLargeTakesTimeInStep() throws Exception {
    long small = jvms.burst(100_000);
    assertThat(jvms.burst(1_000_000)).isLessThan(20 * small);
  }

  @Test
  void busyVirtualThreadsDelayNoRenewal() throws Exception {
    // They stop computing after one and a half leases, which is enough to lose one.
    jvms.virtualThreads(
        2000, Duration.ofMillis(100), Application.LEASE.multipliedBy(3).dividedBy(2));
  }

  @Test
  @Tag("slow")
  @Timeout(1200)
  void busyVirtualThreadsDelayNoRenewalForAsLongAsTheyCompute() throws Exception {
    long small = jvms.virtualThreads(2000, Duration.ofMillis(100), UNTIL_DONE);
    // The same computing in all, so any extra time is the lock's.
    assertThat(jvms.virtualThreads(20_000, Duration.ofMillis(10), UNTIL_DONE))
        .isLessThan(2 * small);
  }

  @Test
  @Tag("slow")
  @Timeout(2400)
  void tenTimesTheComputingOnVirtualThreadsTakesTimeInStep() throws Exception {
    int threads = Integer.getInteger("overload.virtualThreads", 20_000);
    Duration each = Duration.ofMillis(100);
    long computingOnTwoCarriers = threads * each.toMillis() / 2;

    assertThat(jvms.virtualThreads(threads, each, UNTIL_DONE))
        .isLessThan(computingOnTwoCarriers * 3 / 2);
  }

  @Test
  void theClientRecoversFromAFullHeapAndNoNameStaysStuck() throws Exception {
    jvms.fullHeap(4);
  }

  @Test
  @Tag("slow")
  @Timeout(1200)
  void theClientRecoversHoweverOftenTheHeapFills() throws Exception {
    long small = jvms.fullHeap(15);
    assertThat(jvms.fullHeap(150)).isLessThan(20 * small);
  }

  @Test
  void everyLeaderRunsWhileTheOthersBlock() throws Exception {
    jvms.blockingLeaders(100);
  }

  @Test
  @Tag("slow")
  void tenTimesAsManyLeadersRun() throws Exception {
    long small = jvms.blockingLeaders(100);
    assertThat(jvms.blockingLeaders(1000)).isLessThan(20 * small);
  }

  @Test
  void pastTheLimitOnWaitingCallsANewCallIsRefusedAndLeasesAreKept() throws Exception {
    jvms.tooManyCalls(64);
  }

  @Test
  @Tag("slow")
  void tenTimesTheHeapHoldsTenTimesTheWaitingCalls() throws Exception {
    long small = jvms.tooManyCalls(64);
    assertThat(jvms.tooManyCalls(640)).isLessThan(20 * small);
  }

  @Test
  @Tag("slow")
  void theLeasesOfAThousandEndedThreadsExpireTogether() throws Exception {
    long small = jvms.forgetfulThreads(100);
    // Most of the time is the wait for one expiry, however many leases there are.
    assertThat(jvms.forgetfulThreads(1000)).isLessThan(3 * small);
  }
}
