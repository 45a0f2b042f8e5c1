package dev.redlock;

import static dev.redlock.Checks.lossOf;
import static dev.redlock.Checks.takeOver;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.awaitAllVoting;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a holder learns that its lease has ended, and how long a lease claims to be valid. */
class LossTest {
  @RegisterExtension static final Deployment deployment = new Deployment(5);

  private final List<LossReason> losses = new CopyOnWriteArrayList<>();
  private Links links;
  private Redlock a;
  private Redlock b;

  @BeforeEach
  void connect() {
    LockListener listener =
        new LockListener() {
          @Override
          public void onLost(Lease lease, LossReason reason, Duration held) {
            losses.add(reason);
          }
        };
    links = deployment.nodes().newLinks();
    a = deployment.client(deployment.builder(links).listener(listener));
    b = deployment.client();
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored")
  void slowNewsOfOtherLossesDelaysNoInterrupt() throws Exception {
    int others = 2000;
    CountDownLatch untold = new CountDownLatch(others);
    for (int i = 0; i < others; i++) {
      a.lock("other" + i)
          .acquire(PATIENCE)
          .whenLost()
          .thenRun(() -> {
            untold.countDown();
            LockSupport.parkNanos(Duration.ofMillis(8).toNanos());
          });
    }
    AtomicLong untoldAtInterrupt = new AtomicLong();

    Throwable thrown =
        catchThrowable(() ->
            a.lock("last")
                .withLock(
                    PATIENCE,
                    lease -> {
                      // Closing loses the leases in the order of their grants.
                      new Thread(a::close).start();
                      while (!Thread.currentThread().isInterrupted()) {
                        LockSupport.park();
                      }
                      untoldAtInterrupt.set(untold.getCount());
                    }));

    assertThat(thrown).isInstanceOf(LeaseLostException.class);
    assertThat(untoldAtInterrupt).hasValueGreaterThan(others / 4);
    // One after the other, they would take 16 s.
    assertThat(untold.await(8, TimeUnit.SECONDS)).isTrue();
  }

  @ParameterizedTest(name = "silently: {0}")
  @ValueSource(booleans = {false, true})
  void aHolderCutOffFromAMajorityIsToldOnceBeforeAnotherAcquires(boolean silently) {
    Lease lease = a.lock("job").tryAcquire().orElseThrow();
    if (silently) {
      links.silence(0, 1, 2);
    } else {
      links.cut(0, 1, 2);
    }

    try (Lease next = takeOver(lease, b.lock("job"))) {
      assertThat(lease.whenLost().toCompletableFuture())
          .isCompletedWithValue(LossReason.QUORUM_UNAVAILABLE);

      links.heal();
      awaitAllVoting(a);
      assertThat(lease.isValid()).isFalse();
      assertThat(next.isValid()).isTrue();
    }
    assertThat(losses).containsExactly(LossReason.QUORUM_UNAVAILABLE);
  }

  @Test
  void lateReleasesLeaveTheNextHolderAlone() throws Exception {
    Lease lease = a.lock("job").tryAcquire().orElseThrow();
    links.cut();
    try (Lease next = takeOver(lease, b.lock("job"))) {
      links.heal();
      awaitAllVoting(a);

      assertThat(lease.release()).isFalse();
      assertThat(lease.release()).isFalse();

      // This follows the releases over the same connections.
      assertThat(a.lock("job").tryAcquire()).isEmpty();
      assertThat(next.isValid()).isTrue();
    }
    assertThat(losses).hasSize(1);
  }

  /** Holds the lock until its input ends, and then says what it knows. */
  static final class Holder {
    public static void main(String[] uris) throws Exception {
      try (Redlock client = Deployment.builder(List.of(uris)).build()) {
        Lease lease = client.lock("job").acquire(PATIENCE);
        System.out.println(lease.token());
        System.in.read();
        System.out.println(lease.isValid() + " " + lossOf(lease) + " " + lease.release());
      }
    }
  }

  @Test
  void aHolderPausedPastItsLeaseKnowsOnWakingAndHasTheLowerToken() throws Exception {
    String[] uris = deployment.nodes().uris().toArray(String[]::new);
    try (ChildProcess holder =
        ChildProcess.start(ChildProcess.java(Holder.class, uris).redirectError(Redirect.DISCARD))) {
      BufferedReader output = holder.process().inputReader(UTF_8);
      long stale = Long.parseLong(output.readLine());
      holder.freeze();

      try (Lease next = b.lock("job").acquire(PATIENCE)) {
        // Already waiting when it wakes, so it asks before any timer of its own need have run.
        holder.process().getOutputStream().close();
        holder.thaw();

        assertThat(output.readLine()).isEqualTo("false PROCESS_PAUSED false");
        assertThat(next.token()).isGreaterThan(stale);
      }
    }
  }

  @Test
  void closingALostLeaseThrowsOnce() throws Exception {
    Lease lease = a.lock("job").tryAcquire().orElseThrow();
    deployment.nodes().forEach(node -> node.call("SET", "lock:job", "theirs", "PX", 60_000));

    assertThat(lossOf(lease)).isEqualTo(LossReason.TAKEN_OVER);
    assertThatThrownBy(lease::close).isInstanceOf(LeaseLostException.class);
    lease.close();

    for (RedisNode node : deployment.nodes()) {
      assertThat(node.call("GETDEL", "lock:job")).isEqualTo("theirs");
    }
  }

  @Test
  void aBodyThatThrowsAfterALossIsSeenWithTheLossSuppressed() {
    IOException failure = new IOException("the disk is full");

    Throwable thrown =
        catchThrowable(() ->
            a.lock("job")
                .withLock(
                    PATIENCE,
                    lease -> {
                      links.cut();
                      assertThatThrownBy(() -> Thread.sleep(PATIENCE))
                          .isInstanceOf(InterruptedException.class);
                      throw failure;
                    }));

    assertThat(thrown).isSameAs(failure);
    assertThat(thrown.getSuppressed()).singleElement().isInstanceOf(LeaseLostException.class);
  }

  @Test
  void validityAfterALongWaitIsPositiveAndNeverBeyondTheKeys() throws Exception {
    Duration leaseTime = Duration.ofSeconds(1);
    Redlock waiter = deployment.client(deployment.builder(links).leaseTime(leaseTime));
    // Validity counted from a reply, not from its request, would overshoot by half of this.
    links.delay(Duration.ofMillis(80));
    deployment.nodes().forEach(node -> node.call("SET", "lock:job", "theirs", "PX", 3000));

    try (Lease lease = waiter.lock("job").acquire(PATIENCE)) {
      long start = System.nanoTime();
      do {
        long now = System.nanoTime();
        Duration remaining = lease.remaining();
        long end = now + remaining.toNanos();
        assertThat(remaining).isPositive().isLessThan(leaseTime);
        assertThat(deployment.nodes().all().stream().filter(node -> expiry(node) - end >= 0))
            .hasSizeGreaterThanOrEqualTo(3);
      } while (System.nanoTime() - start < leaseTime.toNanos());
    }
  }

  private static long expiry(RedisNode node) {
    Duration left = Duration.ofMillis(node.callForLong("PTTL", "lock:job"));
    return System.nanoTime() + left.toNanos();
  }
}
