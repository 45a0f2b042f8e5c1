package dev.redlock.overload;

import static dev.redlock.Jvms.usedHeap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Lease;
import dev.redlock.RedlockException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Makes as many calls wait as the client allows in this heap, and then some more.
 *
 * @param atTheLimit a further check, for the time in which new calls are refused
 */
record TooManyCalls(Runnable atTheLimit) implements Overload {
  @Override
  public void run(Application application) throws Exception {
    long limit = Runtime.getRuntime().maxMemory() / 2048;
    long heapBefore = usedHeap();
    List<CompletableFuture<Lease>> waiting = new ArrayList<>();
    while (waiting.size() < limit - 1) {
      waiting.add(waitInOwnQueue(application, waiting.size()));
    }
    assertThat(application.healthIsUp()).as("up, with room for one call").isTrue();

    try (Watch _ = Watch.quorumVotes(List.of(application.client))) {
      application.stopWatching();
      waiting.add(waitInOwnQueue(application, waiting.size()));

      assertThat(application.client.waiterCount()).isEqualTo(limit);
      atTheLimit.run();
      assertThat(application.client.lock("bystander").acquireAsync(Duration.ofHours(1)))
          .isCompletedExceptionally();
      assertThatThrownBy(application.client.lock("free")::acquire)
          .isExactlyInstanceOf(RedlockException.class)
          .hasMessageContaining(limit + " calls of this client are waiting already");
      Duration before = application.bystander.remaining();
      application.staysWellUntil(() -> application.bystander.remaining().compareTo(before) > 0);
      assertThat(waiting).noneMatch(CompletableFuture::isDone);

      long bytesEach = (usedHeap() - heapBefore) / limit;
      System.out.println("Bytes for each waiting call: " + bytesEach);
      assertThat(bytesEach).isLessThan(1300);

      waiting.forEach(call -> call.cancel(false));
    }
    application.finish();
  }

  /** The call has a queue of its own, as if it waited for a name of its own. */
  private static CompletableFuture<Lease> waitInOwnQueue(Application application, int call) {
    return application
        .client
        .multiLock("bystander", "name:" + call)
        .acquireAsync(Duration.ofHours(1));
  }
}
