package dev.redlock.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Redlock;
import dev.redlock.overload.LargeSemaphore;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Many calls for the permits of a large semaphore. */
class SemaphoreCostTest extends DefaultTimes {
  @Test
  void callsThatDoNotWaitFindFreePermitsAtACostThatDoesNotGrowWithTheSemaphore() throws Exception {
    double small = bytesForEachPermit(1, 300);
    double large = bytesForEachPermit(1, 3000);

    assertThat(large).isLessThan(2 * small);
  }

  @Test
  @Tag("slow")
  void theLargestSemaphoreCostsNoMore() throws Exception {
    assertThat(bytesForEachPermit(1, 10_000)).isLessThan(2 * bytesForEachPermit(1, 1000));
  }

  /** One semaphore cannot have ten times 3,000 permits. */
  @Test
  @Tag("slow")
  void tenLargeSemaphoresAtOnceCostNoMore() throws Exception {
    assertThat(bytesForEachPermit(10, 3000)).isLessThan(2 * bytesForEachPermit(1, 3000));
  }

  private double bytesForEachPermit(int semaphores, int permits) throws Exception {
    List<Redlock> clients = Task.atOnce(2, i -> deployment.client(builder(uris(3))));
    return new LargeSemaphore(semaphores, permits)
        .bytesForEachPermit(clients.get(0), clients.get(1), first);
  }
}
