package dev.redlock.kinds;

import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.kinds.Observe.passThrough;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Deployment;
import dev.redlock.DistributedLock;
import dev.redlock.JavaLock;
import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LossReason;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Threads that lose a lease, let a term run out or end, and do not unlock. */
@SuppressWarnings("LockNotBeforeTry") // The calls themselves are under test.
class SkippedUnlockTest extends TwoClients {

  private static Lease lock(JavaLock lock) throws InterruptedException {
    assertThat(lock.tryLock(PATIENCE.toSeconds(), SECONDS)).isTrue();
    return lock.currentLease().orElseThrow();
  }

  private void lose(Lease lease) throws Exception {
    b.revoke(lease.names().get(0));
    Task.result(lease.whenLost());
  }

  @Test
  void theThreadHoldsTheLockUntilItsLastUnlockAlsoAfterALoss() throws Exception {
    JavaLock lock = a.lock("order").asJavaLock();
    assertThat(lock.isHeldByCurrentThread()).isFalse();
    assertThat(a.fairLock("order").tryWithLock(lease -> lock.isHeldByCurrentThread()))
        .contains(true);
    lock(lock);
    Lease lease = lock(lock);
    assertThat(Task.start(lock::isHeldByCurrentThread).result()).isFalse();
    assertThat(b.lock("order").asJavaLock().isHeldByCurrentThread()).isFalse();
    assertThat(Kind.READ.of(a, "order").asJavaLock().isHeldByCurrentThread()).isFalse();

    lose(lease);

    for (int i = 0; i < 2; i++) {
      assertThat(lease.isValid()).isFalse();
      assertThat(lock.isHeldByCurrentThread()).isTrue();
      assertThatThrownBy(lock::unlock).isInstanceOf(LeaseLostException.class);
    }
    assertThat(lock.isHeldByCurrentThread()).isFalse();
  }

  @TestFactory
  Stream<DynamicTest> aThreadThatUnlocksOnlyValidLeasesLocksAgainAfterALoss() {
    return Task.forEachKind(kind -> {
      JavaLock lock = kind.of(a, kind.name()).asJavaLock();
      Lease lost = lock(lock);
      lose(lost);
      assertThat(lock.currentLease().filter(Lease::isValid)).isEmpty();

      assertThat(lock(lock).token()).isGreaterThan(lost.token());

      lock.unlock();
      assertThat(lock.isHeldByCurrentThread()).isFalse();
      passThrough(kind.rival(b, kind.name()), PATIENCE);
    });
  }

  @Test
  void aThreadThatNeverLookedAtItsLostLeaseIsRefusedOnce() throws Exception {
    DistributedLock lock = a.lock("order");
    Lease lost = lock(lock.asJavaLock());
    lose(lost);

    assertThatThrownBy(lock.asJavaLock()::lock).isInstanceOf(LeaseLostException.class);

    assertThat(lock.withLock(PATIENCE, Lease::token)).isGreaterThan(lost.token());
  }

  @Test
  void aBodyUnderALostLeaseNeverGetsANewOne() {
    JavaLock lock = a.lock("order").asJavaLock();
    DistributedLock.Action<Exception> body =
        lease -> {
          lock.lock();
          b.revoke("order");
          assertThatThrownBy(() -> Thread.sleep(PATIENCE)).isInstanceOf(InterruptedException.class);
          assertThat(lease.isValid()).isFalse();
          for (int i = 0; i < 3; i++) {
            assertThatThrownBy(lock::lock).isInstanceOf(LeaseLostException.class);
          }
          lock.unlock();
        };

    assertThatThrownBy(() -> a.lock("order").withLock(PATIENCE, body))
        .isInstanceOf(LeaseLostException.class);
  }

  @Test
  void aTermThatRanOutNeedsNoUnlock() throws Exception {
    JavaLock lock = a.lock("order").holdFor(Duration.ofMillis(500)).asJavaLock();
    Lease first = lock(lock);
    assertThat(Task.result(first.whenLost())).isEqualTo(LossReason.HOLD_LIMIT);

    assertThat(lock(lock).token()).isGreaterThan(first.token());
  }

  @Test
  void reentryWithATermStartsTheTermAnew() throws Exception {
    JavaLock brief = a.lock("order").holdFor(LEASE).asJavaLock();
    Lease lease = lock(brief);

    assertThat(lock(a.lock("order").holdFor(PATIENCE).asJavaLock())).isSameAs(lease);
    brief.unlock();

    assertThat(b.lock("order").tryAcquire(LEASE.plusMillis(300))).isEmpty();
    assertThat(lease.isValid()).isTrue();
    brief.unlock();
    passThrough(b.lock("order"), Duration.ZERO);
  }

  @Test
  void reentryWithATermPutsNoLimitOnALeaseWithoutOne() throws Exception {
    JavaLock lock = a.lock("order").asJavaLock();
    Lease lease = lock(lock);

    lock(a.lock("order").holdFor(Duration.ofMillis(10)).asJavaLock());

    Observe.throughout(Duration.ofMillis(100), () -> assertThat(lease.isValid()).isTrue());
    lock.unlock();
    lock.unlock();
  }

  @Test
  void theLeaseOfAThreadThatEndedIsLoggedAndExpires() throws Exception {
    PrintStream err = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      Lease alive = lock(a.lock("alive").asJavaLock());
      Task<Lease> forgetful = Task.start(() -> lock(a.lock("order").asJavaLock()));

      assertThat(Task.result(forgetful.result().whenLost())).isEqualTo(LossReason.CLOSED);

      passThrough(b.lock("order"), PATIENCE);
      String line = forgetful.thread().getName() + "\" ended without unlock()";
      await().until(() -> log.toString(UTF_8).contains(line));
      assertThat(alive.isValid()).isTrue();
      Deployment.awaitAllVoting(a);
      a.lock("alive").asJavaLock().unlock();
    } finally {
      System.setErr(err);
    }
  }
}
