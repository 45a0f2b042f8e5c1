package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.kinds.Observe.passThrough;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LockTimeoutException;
import dev.redlock.LossReason;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.testkit.Links;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

class WithLockTest extends TwoClients {

  @TestFactory
  Stream<DynamicTest> theBodyRunsUnderTheLockAndGivesItsResult() {
    return Task.forEachKind(kind -> {
      DistributedLock rival = kind.rival(b, kind.name());

      long token =
          kind.of(a, kind.name())
              .withLock(
                  PATIENCE,
                  lease -> {
                    assertThat(rival.tryAcquire()).isEmpty();
                    return lease.token();
                  });

      assertThat(passThrough(rival, Duration.ZERO)).isGreaterThan(token);
    });
  }

  @TestFactory
  Stream<DynamicTest> theBodyIsSkippedWhereTheLockIsBusy() {
    return Task.forEachKind(kind -> {
      DistributedLock lock = kind.of(a, kind.name());
      AtomicBoolean ran = new AtomicBoolean();
      DistributedLock.Action<RuntimeException> body = lease -> ran.set(true);
      Lease holder = kind.rival(b, kind.name()).acquire(PATIENCE);

      assertThat(lock.tryWithLock(body)).isFalse();
      assertThat(lock.tryWithLock(Lease::token)).isEmpty();
      assertThatThrownBy(() -> lock.withLock(Duration.ofMillis(50), body))
          .isInstanceOf(LockTimeoutException.class);
      assertThat(ran).isFalse();

      holder.close();
      await().until(() -> lock.tryWithLock(body));
      assertThat(ran).isTrue();
      assertThat(lock.tryWithLock(lease -> "result")).contains("result");
    });
  }

  @Test
  void aCheckedExceptionKeepsItsTypeAndTheLockIsReleased() throws Exception {
    IOException failure = new IOException("disk full");
    try {
      a.lock("report")
          .tryWithLock(lease -> {
            throwIt(failure);
          });
      fail("The body's exception was swallowed");
    } catch (IOException e) {
      assertThat(e).isSameAs(failure).hasNoSuppressedExceptions();
    }
    passThrough(b.lock("report"), Duration.ZERO);
  }

  @Test
  void anErrorInTheBodyReleasesTheLock() throws Exception {
    Error failure = new StackOverflowError();

    assertThatThrownBy(() -> a.lock("report").withLock(PATIENCE, lease -> throwIt(failure)))
        .isSameAs(failure);

    passThrough(b.lock("report"), Duration.ZERO);
  }

  @Test
  void anOutageIsNotTakenForABusyLock() {
    Links links = deployment.nodes().newLinks();
    DistributedLock lock = deployment.client(links).lock("report");
    links.cut(0, 1);

    assertThatThrownBy(() -> lock.tryWithLock(Lease::token))
        .isInstanceOf(QuorumUnavailableException.class);
  }

  @TestFactory
  Stream<DynamicTest> aLossInterruptsTheBodyAndIsSuppressedByItsException() {
    return Task.forEachKind(kind ->
        assertThatThrownBy(() ->
                kind.of(a, kind.name())
                    .withLock(
                        PATIENCE,
                        lease -> {
                          b.revoke(kind.name());
                          Thread.sleep(PATIENCE);
                        }))
            .isInstanceOf(InterruptedException.class)
            .satisfies(e ->
                assertThat(e.getSuppressed())
                    .singleElement()
                    .isInstanceOf(LeaseLostException.class)));
  }

  @Test
  void aBodyThatIgnoresTheLossDoesNotSucceedAndLeavesNoInterrupt() {
    assertThatThrownBy(() -> a.lock("report").tryWithLock(lease -> loseAndNotice(lease)))
        .isInstanceOfSatisfying(
            LeaseLostException.class, e -> assertThat(e.reason()).isEqualTo(LossReason.REVOKED));

    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void anInterruptFromElsewhereOutlivesTheBody() throws Exception {
    a.lock("report")
        .withLock(
            PATIENCE,
            lease -> {
              Thread.currentThread().interrupt();
            });

    assertThat(Thread.interrupted()).isTrue();
    passThrough(b.lock("report"), Duration.ZERO);
  }

  @Test
  void anOuterBodyIsInterruptedWhereTheInnerLockWasLostFirst() {
    AtomicBoolean outerInterrupted = new AtomicBoolean();
    DistributedLock.Action<RuntimeException> outerBody =
        outer -> {
          assertThatThrownBy(() ->
                  a.lock("inner")
                      .tryWithLock(inner -> {
                        loseAndNotice(inner);
                        b.revoke("outer");
                        // It completes behind the interrupt, on the same thread.
                        outer.whenLost().toCompletableFuture().join();
                      }))
              .isInstanceOf(LeaseLostException.class);
          outerInterrupted.set(Thread.currentThread().isInterrupted());
        };

    assertThatThrownBy(() -> a.lock("outer").tryWithLock(outerBody))
        .isInstanceOf(LeaseLostException.class);

    assertThat(outerInterrupted).isTrue();
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void aLossAfterTheBodyInterruptsNobody() throws Exception {
    DistributedLock lock = a.lock("report");
    lock.asJavaLock().lock();
    Lease lease = lock.withLock(PATIENCE, inner -> inner);

    b.revoke("report");

    assertThat(Task.result(lease.whenLost())).isEqualTo(LossReason.REVOKED);
    assertThat(Thread.interrupted()).isFalse();
    assertThatThrownBy(lock.asJavaLock()::unlock).isInstanceOf(LeaseLostException.class);
  }

  /** Has the lease revoked, and returns once this thread's flag is set. */
  private boolean loseAndNotice(Lease lease) {
    b.revoke(lease.names().get(0));
    long began = System.nanoTime();
    while (!Thread.currentThread().isInterrupted()) {
      assertThat(Observe.since(began)).as("time without an interrupt").isLessThan(PATIENCE);
      LockSupport.parkNanos(10_000_000);
    }
    return true;
  }

  private static <E extends Throwable> Object throwIt(E failure) throws E {
    throw failure;
  }
}
