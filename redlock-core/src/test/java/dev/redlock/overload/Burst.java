package dev.redlock.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.QuorumUnavailableException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;

/** Asks for many free names at once, and releases each as soon as it is granted. */
record Burst(int calls) implements Overload {
  @Override
  public void run(Application application) throws Exception {
    CountDownLatch open = new CountDownLatch(calls);
    AtomicReference<Object> fault = new AtomicReference<>();
    for (int i = 0; i < calls; i++) {
      var _ =
          application
              .client
              .lock("name:" + i)
              .acquireAsync(Duration.ofHours(1))
              .thenCompose(Lease::releaseAsync)
              .whenComplete((valid, failure) -> {
                if (failure != null || !valid) {
                  fault.set(failure != null ? failure : "a lease was lost");
                }
                open.countDown();
              });
    }

    long began = System.nanoTime();
    try {
      application
          .client
          .lock("short")
          .tryAcquire(Duration.ofSeconds(1))
          .ifPresent(Lease::releaseAsync);
    } catch (QuorumUnavailableException e) {
      System.out.println(e.getMessage()); // Its turn did not come in time.
    }
    Duration took = Duration.ofNanos(System.nanoTime() - began);
    System.out.println("A call that may wait for 1 s took " + took);
    assertThat(took).isLessThan(Duration.ofSeconds(2));

    application.staysWellUntil(() -> open.getCount() == 0);
    assertThat(fault.get()).isNull();
    application.finish();
  }
}
