package dev.redlock.overload;

import static dev.redlock.Jvms.usedHeap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.RedlockException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Makes as many calls wait as the client allows in this heap, and then some more. */
final class TooManyCalls implements Overload {
  @Override
  public void run(Application application) throws Exception {
    long limit = Runtime.getRuntime().maxMemory() / 2048;
    DistributedLock held = application.client.lock("bystander");
    long heapBefore = usedHeap();
    List<CompletableFuture<Lease>> waiting = new ArrayList<>();
    for (int i = 0; i < limit; i++) {
      // Each has a queue of its own, as if it waited for a name of its own.
      waiting.add(
          application.client.multiLock("bystander", "name:" + i).acquireAsync(Duration.ofHours(1)));
    }

    assertThat(application.client.waiterCount()).isEqualTo(limit);
    assertThat(held.acquireAsync(Duration.ofHours(1))).isCompletedExceptionally();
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
    application.finish();
  }
}
