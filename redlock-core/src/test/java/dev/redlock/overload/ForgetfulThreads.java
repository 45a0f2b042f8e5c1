package dev.redlock.overload;

import static dev.redlock.Deployment.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.DistributedLock;
import dev.redlock.JavaLock;
import dev.redlock.Lease;
import dev.redlock.LossReason;
import dev.redlock.kinds.Task;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Threads that each lock a name, and end without {@code unlock()}. */
record ForgetfulThreads(int count) implements Overload {
  @Override
  public void run(Application application) throws Exception {
    List<DistributedLock> locks =
        IntStream.range(0, count).mapToObj(i -> application.client.lock("name:" + i)).toList();
    List<Lease> forgotten = Task.atOnce(count, i -> lock(locks.get(i).asJavaLock()));

    List<CompletableFuture<LossReason>> losses =
        forgotten.stream().map(lease -> lease.whenLost().toCompletableFuture()).toList();
    assertThat(results(application, losses)).containsOnly(LossReason.CLOSED);

    List<CompletableFuture<Boolean>> successors =
        locks.stream()
            .map(lock -> lock.acquireAsync(PATIENCE).thenCompose(Lease::releaseAsync))
            .toList();
    assertThat(results(application, successors)).containsOnly(true);
    application.finish();
  }

  private static Lease lock(JavaLock lock) throws InterruptedException {
    assertThat(lock.tryLock(PATIENCE.toSeconds(), SECONDS)).isTrue();
    return lock.currentLease().orElseThrow();
  }

  private static <T> List<T> results(Application application, List<CompletableFuture<T>> futures) {
    CompletableFuture<Void> all =
        CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
            .orTimeout(PATIENCE.toSeconds(), SECONDS);
    application.staysWellUntil(all::isDone);
    all.join();
    return futures.stream().map(CompletableFuture::join).toList();
  }
}
