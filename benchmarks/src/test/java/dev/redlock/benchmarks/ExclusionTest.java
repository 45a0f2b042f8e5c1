package dev.redlock.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.redlock.benchmarks.Workload.Crowd;
import dev.redlock.benchmarks.subjects.Client;
import dev.redlock.benchmarks.subjects.Cycle;
import dev.redlock.benchmarks.subjects.Section;
import dev.redlock.benchmarks.subjects.Usage;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

class ExclusionTest {
  private static double violations(Cycle cycle) throws Exception {
    Client client = (usage, names) -> cycle;
    return new Load(List.of(client, client), new Crowd(2, 4, true), Usage.MUTEX, "a")
        .run(Duration.ofMillis(200))
        .violations();
  }

  @Test
  void aLockThatLetsEverybodyInIsCaught() {
    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> violations(section -> section.run(Section.NO_TOKEN)) > 0);
  }

  @Test
  void aTokenThatDoesNotRiseIsCaught() throws Exception {
    Cycle exclusive = Cycle.of(new ReentrantLock());
    assertThat(violations(section -> exclusive.run(_ -> section.run(7)))).isPositive();
  }

  @Test
  void aSoundLockPasses() throws Exception {
    Cycle exclusive = Cycle.of(new ReentrantLock());
    AtomicLong tokens = new AtomicLong();
    assertThat(violations(section -> exclusive.run(_ -> section.run(tokens.incrementAndGet()))))
        .isZero();
  }
}
