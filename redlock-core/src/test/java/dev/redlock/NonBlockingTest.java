package dev.redlock;

import static dev.redlock.Deployment.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The JDK's flight recorder sees every wait for a lock and every use of a socket. */
class NonBlockingTest {
  @RegisterExtension static final Deployment deployment = new Deployment(1);

  private static final List<String> BLOCKING =
      List.of(
          "jdk.ThreadPark",
          "jdk.ThreadSleep",
          "jdk.JavaMonitorEnter",
          "jdk.JavaMonitorWait",
          "jdk.SocketRead",
          "jdk.SocketWrite");

  @Test
  void asynchronousCallsNeitherWaitNorTouchASocketWhileBlockingCallsDo(@TempDir Path folder)
      throws Exception {
    Redlock client = deployment.client(deployment.builder().listener(new LockListener() {}));
    // Loading a class may wait for another thread.
    useAsynchronously(client);
    Path file = folder.resolve("recording.jfr");
    try (Recording recording = new Recording()) {
      BLOCKING.forEach(event -> recording.enable(event).withoutThreshold().withStackTrace());
      recording.start();
      FutureTask<Void> eventLoop = start("event loop", () -> useAsynchronously(client));
      FutureTask<Void> blocking =
          start(
              "blocking",
              () -> {
                do {
                  client.lock("blocking").tryAcquire().ifPresent(Lease::release);
                } while (!eventLoop.isDone());
              });
      eventLoop.get();
      blocking.get();
      recording.dump(file);
    }

    List<RecordedEvent> events = RecordingFile.readAllEvents(file);
    assertThat(insideTheClient(events, "event loop")).isEmpty();
    assertThat(insideTheClient(events, "blocking")).isNotEmpty();
  }

  private static void useAsynchronously(Redlock client) {
    for (int round = 0; round < 50; round++) {
      List<CompletableFuture<?>> ends = new ArrayList<>();
      for (int i = 0; i < 10; i++) {
        DistributedLock lock = client.lock("job " + i);
        Lease lease = lock.acquireAsync(PATIENCE).join();
        lock.acquireAsync(PATIENCE).cancel(false);
        ends.add(lock.acquireAsync(Duration.ZERO).thenCompose(Lease::releaseAsync));
        assertThat(lease.whenLost()).isNotDone();
        assertThat(lease.lossReason()).isEmpty();
        ends.add(lease.releaseAsync().toCompletableFuture());
        assertThat(lease.isValid()).isFalse();
        assertThat(lease.lossReason()).isEmpty();
      }
      ends.forEach(end -> end.handle((result, busy) -> true).join());
    }
  }

  private static FutureTask<Void> start(String thread, Runnable work) {
    FutureTask<Void> task = new FutureTask<>(work, null);
    new Thread(task, thread).start();
    return task;
  }

  private static List<RecordedEvent> insideTheClient(List<RecordedEvent> events, String thread) {
    return events.stream()
        .filter(event -> event.getThread() != null && event.getStackTrace() != null)
        .filter(event -> thread.equals(event.getThread().getJavaName()))
        .filter(event ->
            event.getStackTrace().getFrames().stream()
                .map(frame -> frame.getMethod().getType().getName())
                .anyMatch(type -> type.startsWith("dev.redlock.internal")))
        .toList();
  }
}
