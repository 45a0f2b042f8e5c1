package dev.redlock.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.Jvms;
import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNodes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * An application in trouble, each time in a JVM of its own that makes its own checks. The heap of
 * that JVM grows in step with the work, so a program that needs more memory than that fails.
 */
class OverloadTest {
  @RegisterExtension
  static final Deployment deployment = new Deployment(RedisNodes.builder(3), Application.LEASE);

  @TempDir Path folder;

  @Test
  void aBurstOfCallsToDistantNodesIsServedAndCostsNoLease() throws Exception {
    burst(100_000);
  }

  @Test
  @Tag("slow")
  @Timeout(1200)
  void aBurstTenTimesAsLargeTakesTimeInStep() throws Exception {
    long small = burst(100_000);
    assertThat(burst(1_000_000)).isLessThan(20 * small);
  }

  @Test
  void busyVirtualThreadsDelayNoRenewal() throws Exception {
    // They stop computing after one and a half leases, which is enough to lose one.
    virtualThreads(2000, Duration.ofMillis(100), Application.LEASE.multipliedBy(3).dividedBy(2));
  }

  @Test
  @Tag("slow")
  @Timeout(1200)
  void busyVirtualThreadsDelayNoRenewalForAsLongAsTheyCompute() throws Exception {
    long small = virtualThreads(2000, Duration.ofMillis(100), Duration.ofHours(1));
    // The same computing in all, so any extra time is the lock's.
    assertThat(virtualThreads(20_000, Duration.ofMillis(10), Duration.ofHours(1)))
        .isLessThan(2 * small);
  }

  @Test
  void theClientRecoversFromAFullHeapAndNoNameStaysStuck() throws Exception {
    run(program(FullHeap.class, 64, deployment.nodes().uris(), 16, 4));
  }

  @Test
  @Tag("slow")
  @Timeout(1200)
  void theClientRecoversHoweverOftenTheHeapFills() throws Exception {
    run(program(FullHeap.class, 64, deployment.nodes().uris(), 16, 150));
  }

  @Test
  void everyLeaderRunsWhileTheOthersBlock() throws Exception {
    run(program(BlockingLeaders.class, 64, deployment.nodes().uris(), 100));
  }

  @Test
  @Tag("slow")
  void tenTimesAsManyLeadersRun() throws Exception {
    run(program(BlockingLeaders.class, 64, deployment.nodes().uris(), 1000));
  }

  @Test
  void pastTheLimitOnWaitingCallsANewCallIsRefusedAndLeasesAreKept() throws Exception {
    run(program(TooManyCalls.class, 64, deployment.nodes().uris()));
  }

  private long burst(int calls) throws Exception {
    try (Links links = deployment.nodes().newLinks()) {
      links.delay(Duration.ofMillis(150), 0, 1, 2);
      ProcessBuilder program = program(Burst.class, calls / 450, links.uris(), calls);
      if (calls > 100_000) {
        // A server's usual settings. The serial collector stops this heap for longer than a lease.
        program.command().removeAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
        program.command().add(1, "-XX:+UseG1GC");
      }
      return run(program);
    }
  }

  private long virtualThreads(int threads, Duration each, Duration inAll) throws Exception {
    ProcessBuilder program =
        program(
            BusyVirtualThreads.class,
            32 + threads / 50,
            deployment.nodes().uris(),
            threads,
            each,
            inAll);
    program.command().set(0, Jvms.jdkWithVirtualThreads().resolve("bin/java").toString());
    program.command().add(1, "-Djdk.virtualThreadScheduler.parallelism=2");
    return run(program);
  }

  private static ProcessBuilder program(
      Class<?> main, int heapMegabytes, List<String> uris, Object... arguments) {
    ProcessBuilder program = ChildProcess.java(main, String.join(",", uris));
    program.command().add(1, "-Xmx" + heapMegabytes + "m");
    for (Object argument : arguments) {
      program.command().add(argument.toString());
    }
    return program;
  }

  /** Returns how many milliseconds the program's work took. */
  private long run(ProcessBuilder program) throws Exception {
    List<String> output = Jvms.run(program, folder).lines().toList();
    return output.stream()
        .filter(line -> line.startsWith(Application.TOOK))
        .mapToLong(line -> Long.parseLong(line.substring(Application.TOOK.length())))
        .findAny()
        .orElseThrow();
  }
}
