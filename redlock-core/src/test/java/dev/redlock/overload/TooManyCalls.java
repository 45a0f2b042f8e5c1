package dev.redlock.overload;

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
final class TooManyCalls {
  private TooManyCalls() {}

  public static void main(String[] args) throws Exception {
    try (Application application = new Application(args[0])) {
      long limit = Runtime.getRuntime().maxMemory() / 1024;
      DistributedLock held = application.client.lock("bystander");
      List<CompletableFuture<Lease>> waiting = new ArrayList<>();
      for (int i = 0; i < limit; i++) {
        waiting.add(held.acquireAsync(Duration.ofHours(1)));
      }

      assertThat(application.client.waiterCount()).isEqualTo(limit);
      assertThat(held.acquireAsync(Duration.ofHours(1))).isCompletedExceptionally();
      assertThatThrownBy(application.client.lock("free")::acquire)
          .isExactlyInstanceOf(RedlockException.class)
          .hasMessageContaining(limit + " calls of this client are waiting already");
      Duration before = application.bystander.remaining();
      application.staysWellUntil(() -> application.bystander.remaining().compareTo(before) > 0);
      assertThat(waiting).noneMatch(CompletableFuture::isDone);

      waiting.forEach(call -> call.cancel(false));
      application.finish();
    }
  }
}
