package dev.redlock.kinds;

import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.kinds.Observe.awaitQueued;
import static dev.redlock.kinds.Observe.passThrough;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.DistributedLock;
import dev.redlock.JavaLock;
import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.testkit.Links;
import java.time.Duration;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** The forms that a thread owns. */
@SuppressWarnings("LockNotBeforeTry") // The calls themselves are under test.
class ReentryTest extends TwoClients {

  @TestFactory
  Stream<DynamicTest> reentryKeepsTheLeaseAcrossLockObjectsUntilTheLastUnlock() {
    return Task.forEachKind(kind -> {
      String name = kind.name();
      JavaLock outer = kind.of(a, name).asJavaLock();
      JavaLock inner = kind.of(a, name).asJavaLock();
      assertThat(outer.currentLease()).isEmpty();
      outer.lock();
      Lease lease = outer.currentLease().orElseThrow();

      inner.lock();
      inner.lockInterruptibly();
      assertThat(inner.tryLock()).isTrue();
      assertThat(inner.tryLock(-1, MILLISECONDS)).isTrue();
      assertThat(inner.currentLease()).containsSame(lease);
      assertThat(kind.of(a, name).withLock(PATIENCE, Lease::token)).isEqualTo(lease.token());
      assertThat(kind.of(a, name).tryWithLock(Lease::token)).contains(lease.token());
      for (int i = 0; i < 4; i++) {
        outer.unlock();
      }

      assertThat(kind.rival(b, name).tryAcquire()).isEmpty();
      inner.unlock();
      assertThat(outer.currentLease()).isEmpty();
      passThrough(kind.rival(b, name), Duration.ZERO);
      assertThatThrownBy(outer::unlock).isInstanceOf(IllegalMonitorStateException.class);
    });
  }

  @Test
  void reentryNeedsNoNode() {
    Links links = deployment.nodes().newLinks();
    JavaLock lock = deployment.client(links).lock("order").asJavaLock();
    lock.lock();

    links.cut();

    assertThat(lock.tryLock()).isTrue();
    lock.unlock();
    links.heal();
    lock.unlock();
  }

  @Test
  void anotherThreadOrClientNeitherEntersNorUnlocks() throws Exception {
    JavaLock lock = a.lock("order").asJavaLock();
    lock.lock();

    Task.start(
            () -> {
              assertThat(lock.tryLock()).isFalse();
              assertThat(lock.tryLock(50, MILLISECONDS)).isFalse();
              assertThat(lock.currentLease()).isEmpty();
              return assertThatThrownBy(lock::unlock)
                  .isInstanceOf(IllegalMonitorStateException.class)
                  .hasMessageContaining("order");
            })
        .result();
    assertThat(b.lock("order").asJavaLock().tryLock()).isFalse();
    assertThatThrownBy(b.lock("order").asJavaLock()::unlock)
        .isInstanceOf(IllegalMonitorStateException.class);

    assertThat(lock.currentLease().orElseThrow().isValid()).isTrue();
    lock.unlock();
  }

  @TestFactory
  Stream<DynamicTest> reentryAndUnlockNoticeALostLease() {
    return Task.forEachKind(kind -> {
      DistributedLock lock = kind.of(a, kind.name());
      JavaLock owned = lock.asJavaLock();
      owned.lock();
      owned.lock();
      Lease lost = owned.currentLease().orElseThrow();
      b.revoke(kind.name());
      Task.result(lost.whenLost());

      assertThatThrownBy(owned::lock).isInstanceOf(LeaseLostException.class);
      assertThatThrownBy(() -> lock.tryWithLock(Lease::token))
          .isInstanceOf(LeaseLostException.class);
      assertThatThrownBy(owned::unlock).isInstanceOf(LeaseLostException.class);
      assertThatThrownBy(owned::unlock).isInstanceOf(LeaseLostException.class);

      assertThatThrownBy(owned::unlock).isInstanceOf(IllegalMonitorStateException.class);
      assertThat(lock.withLock(PATIENCE, Lease::token)).isGreaterThan(lost.token());
    });
  }

  @Test
  void aLeaseThatWasReleasedByHandIsNotReentered() {
    JavaLock lock = a.lock("order").asJavaLock();
    lock.lock();
    lock.currentLease().orElseThrow().release();

    assertThatIllegalStateException().isThrownBy(lock::lock).withMessageContaining("released");

    lock.unlock();
  }

  @TestFactory
  Stream<DynamicTest> aBlockingAcquireThatWouldWaitForItsOwnThreadIsRefused() {
    return Task.forEachKind(kind -> {
      DistributedLock lock = kind.of(a, kind.name());
      lock.asJavaLock().lock();

      assertThatIllegalStateException()
          .isThrownBy(lock::acquire)
          .withMessageContainingAll(kind.name(), "wait for itself");
      assertThatIllegalStateException().isThrownBy(() -> lock.acquire(PATIENCE));
      assertThatIllegalStateException().isThrownBy(() -> lock.tryAcquire(PATIENCE));
      assertThat(kind.rival(a, kind.name()).tryAcquire()).isEmpty();

      lock.asJavaLock().unlock();
    });
  }

  @Test
  void anAsynchronousAcquireInsideTheLockWaitsForTheUnlock() throws Exception {
    JavaLock lock = a.lock("order").asJavaLock();
    lock.lock();

    var later = a.lock("order").acquireAsync(PATIENCE);

    Observe.throughout(Duration.ofMillis(150), () -> assertThat(later).isNotDone());
    lock.unlock();
    Task.result(later).close();
  }

  @Test
  void theFairLockAndTheWriteLockAreTheSameMutex() throws Exception {
    JavaLock lock = a.lock("order").asJavaLock();
    lock.lock();
    long token = lock.currentLease().orElseThrow().token();

    assertThat(a.fairLock("order").tryWithLock(Lease::token)).contains(token);
    assertThat(a.readWriteLock("order").writeLock().tryWithLock(Lease::token)).contains(token);
    assertThat(a.multiLock("order").tryWithLock(Lease::token)).contains(token);

    a.fairLock("order").asJavaLock().unlock();
    passThrough(b.lock("order"), Duration.ZERO);
  }

  @Test
  void aMultiLockCoversItsNamesAndNoMore() throws Exception {
    JavaLock both = a.multiLock("x", "y").asJavaLock();
    both.lock();
    long token = both.currentLease().orElseThrow().token();

    assertThat(a.multiLock("y", "x").tryWithLock(Lease::token)).contains(token);
    assertThatIllegalStateException()
        .isThrownBy(a.multiLock("y", "z").asJavaLock()::lock)
        .withMessageContaining("wait for itself");
    assertThatThrownBy(a.lock("x").asJavaLock()::unlock)
        .isInstanceOf(IllegalMonitorStateException.class);

    a.lock("y").asJavaLock().lock();
    both.unlock();
    assertThat(b.lock("y").tryAcquire()).isEmpty();
    a.lock("y").asJavaLock().unlock();
    passThrough(b.multiLock("x", "y", "z"), Duration.ZERO);
  }

  @Test
  void aThreadInsideASemaphoreMayAcquireASecondPermit() throws Exception {
    DistributedLock pool = a.semaphore("pool", 2);

    pool.withLock(
        PATIENCE,
        first -> {
          try (Lease second = pool.acquire(PATIENCE)) {
            assertThat(second.slot()).isNotEqualTo(first.slot());
          }
        });
  }

  @Test
  void anUpgradeIsRefusedAndTheReadLockStays() {
    ReadWriteLock lock = a.readWriteLock("page").asJavaLock();
    lock.readLock().lock();

    assertThatIllegalStateException()
        .isThrownBy(lock.writeLock()::lock)
        .withMessageContainingAll("upgrade", "page");
    assertThatIllegalStateException().isThrownBy(() -> a.lock("page").acquire(PATIENCE));
    assertThatIllegalStateException().isThrownBy(() -> a.lock("page").tryWithLock(Lease::token));
    assertThatThrownBy(lock.writeLock()::unlock).isInstanceOf(IllegalMonitorStateException.class);

    assertThat(b.lock("page").tryAcquire()).isEmpty();
    lock.readLock().unlock();
  }

  @Test
  void aReadInsideAWriteKeepsWritersOutAfterTheWriteIsReleased() throws Exception {
    ReadWriteLock lock = a.readWriteLock("page").asJavaLock();
    lock.writeLock().lock();
    lock.readLock().lock();
    lock.writeLock().unlock();

    assertThat(b.lock("page").tryAcquire(LEASE.multipliedBy(3))).isEmpty();

    assertThatIllegalStateException()
        .isThrownBy(lock.writeLock()::lock)
        .withMessageContaining("upgrade");
    lock.readLock().unlock();
    passThrough(b.lock("page"), Duration.ZERO);
  }

  @Test
  void aReaderReentersPastAWaitingWriter() throws Exception {
    JavaLock read = Kind.READ.of(a, "page").asJavaLock();
    read.lock();
    var writer = b.lock("page").acquireAsync(PATIENCE);
    awaitQueued(a, "page", 1);

    assertThat(read.tryLock()).isTrue();

    read.unlock();
    read.unlock();
    Task.result(writer).close();
  }

  @TestFactory
  Stream<DynamicTest> anInterruptedLockReturnsOnlyWithTheLockAndTheFlagSet() {
    return Task.forEachKind(kind -> {
      Lease holder = kind.rival(b, kind.name()).acquire(PATIENCE);
      JavaLock lock = kind.of(a, kind.name()).asJavaLock();
      Task<Long> waiter =
          Task.start(() -> {
            lock.lock();
            long token = lock.currentLease().orElseThrow().token();
            lock.unlock();
            assertThat(Thread.interrupted()).isTrue();
            return token;
          });
      awaitQueued(a, kind.name(), 1);

      waiter.thread().interrupt();

      Observe.throughout(Duration.ofMillis(300), () -> assertThat(waiter.future()).isNotDone());
      holder.close();
      assertThat(waiter.result()).isGreaterThan(holder.token());
    });
  }

  @Test
  void anInterruptedThreadDoesNotEnterInterruptibly() {
    JavaLock lock = a.lock("order").asJavaLock();
    Thread.currentThread().interrupt();

    assertThatThrownBy(lock::lockInterruptibly).isInstanceOf(InterruptedException.class);

    assertThat(lock.currentLease()).isEmpty();
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void thereAreNoConditions() {
    assertThatThrownBy(a.lock("order").asJavaLock()::newCondition)
        .isInstanceOf(UnsupportedOperationException.class);
  }
}
