package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.kinds.Observe.awaitQueued;
import static dev.redlock.kinds.Observe.passThrough;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.overload.SharedName;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Multi-locks of one client that wait for the same name. */
class MultiLockQueueTest extends DefaultTimes {
  @Test
  void multiLocksThatShareANameCostTheSameHoweverManyWait() throws Exception {
    assertThat(commandsForEachMultiLock(10_000)).isLessThan(1.5 * commandsForEachMultiLock(1000));
  }

  @Test
  @Tag("slow")
  @Timeout(600)
  void aHundredThousandMultiLocksThatShareANameCostNoMore() throws Exception {
    assertThat(commandsForEachMultiLock(100_000)).isLessThan(1.5 * commandsForEachMultiLock(1000));
  }

  @Test
  void aNestedLockPassesTheMultiLocksThatWaitForItsHolder() throws Exception {
    Redlock a = client();
    Redlock b = client();
    Lease outer = a.lock("x").acquire(PATIENCE);
    CompletableFuture<Lease> direct = b.multiLock("x", "z").acquireAsync(LONG_WAIT);
    awaitQueued(a, "z", 1);
    CompletableFuture<Lease> behindThat = b.multiLock("y", "z").acquireAsync(LONG_WAIT);
    CompletableFuture<Boolean> served = behindThat.thenCompose(Lease::releaseAsync);
    awaitQueued(a, "y", 1);

    passThrough(a.lock("y"), PATIENCE);
    passThrough(a.multiLock("y", "z"), PATIENCE);

    assertThat(Task.result(served)).isTrue();
    assertThat(direct).isNotDone();
    outer.close();
    assertThat(direct).succeedsWithin(Observe.AT_ONCE).matches(Lease::release);
  }

  private double commandsForEachMultiLock(int count) {
    Redlock client = deployment.client(builder(uris(1)));
    long before = commands();

    SharedName.passThrough(client, count);

    return (commands() - before) / (double) count;
  }

  private long commands() {
    return Long.parseLong(first.info("total_commands_processed"));
  }
}
