package dev.redlock.kinds;

import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.kinds.Observe.AT_ONCE;
import static dev.redlock.kinds.Observe.awaitQueued;
import static dev.redlock.kinds.Observe.passThrough;
import static dev.redlock.kinds.Observe.since;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * What every kind of lock promises, blocking or not. A subclass says where to run it. {@link
 * ServerContract} adds the tests that need real servers.
 */
public abstract class Contract {

  Matrix matrix;

  /** Returns the node lists to run on. It is called once before each test. */
  protected abstract List<Layout> layouts();

  /** Waits until no lock has a key left, and returns how many keys each node has seen expire. */
  protected abstract Map<String, String> expiriesOnceEmpty();

  @BeforeEach
  void connect() throws Exception {
    matrix = new Matrix(layouts(), this::expiriesOnceEmpty);
    matrix.connect();
  }

  @AfterEach
  void disconnect() {
    matrix.close();
  }

  @TestFactory
  @Tag("contract")
  Stream<DynamicTest> aHolderKeepsRivalsOutUntilItReleases() {
    return matrix.leavingNothing(
        matrix.cells(),
        cell -> {
          Lease first = cell.acquire(cell.lock());
          assertThat(first.names()).contains(cell.name());
          assertThat(first.remaining()).isPositive().isLessThan(LEASE);
          assertThat(cell.rival().tryAcquire()).isEmpty();
          assertThat(cell.kind().rival(cell.a(), cell.name()).tryAcquire()).isEmpty();

          CompletableFuture<Lease> waiter = cell.style().begin(cell.rival(), PATIENCE);
          awaitQueued(cell.a(), cell.name(), 1);
          assertThat(waiter).isNotDone();
          cell.release(first);

          Lease second = Task.result(waiter);
          assertThat(first.isValid()).isFalse();
          assertThat(second.token()).isGreaterThan(first.token());
          assertThat(cell.lock().tryAcquire()).isEmpty();
          cell.release(second);
        });
  }

  @TestFactory
  Stream<DynamicTest> contendersTakeTurnsUnderRisingTokens() {
    return matrix.leavingNothing(
        matrix.cells(),
        cell -> {
          AtomicInteger inside = new AtomicInteger();
          List<Long> tokens = new CopyOnWriteArrayList<>();
          Task.atOnce(
              2,
              side -> {
                for (int i = 0; i < 8; i++) {
                  Lease lease = cell.acquire(side == 0 ? cell.lock() : cell.rival());
                  assertThat(inside.incrementAndGet()).isOne();
                  tokens.add(lease.token());
                  Thread.sleep(5);
                  inside.decrementAndGet();
                  cell.release(lease);
                }
                return null;
              });
          assertThat(tokens).hasSize(16).isSorted().doesNotHaveDuplicates();
        });
  }

  @TestFactory
  Stream<DynamicTest> aSemaphoreOfSeveralPermitsHandsOnTheSlotThatComesFree() {
    return matrix.leavingNothing(
        matrix.cells().stream().filter(cell -> cell.kind() == Kind.PERMIT).toList(),
        cell -> {
          DistributedLock theirs = cell.b().semaphore(cell.name(), 3);
          List<Lease> held = Task.atOnce(3, i -> cell.acquire(cell.a().semaphore(cell.name(), 3)));
          assertThat(theirs.tryAcquire()).isEmpty();

          List<Lease> heirs = new ArrayList<>();
          for (Lease lease : held) {
            CompletableFuture<Lease> waiter = cell.style().begin(theirs, PATIENCE);
            cell.release(lease);
            assertThat(Task.result(waiter).slot()).isEqualTo(lease.slot());
            assertThat(waiter.join().token()).isGreaterThan(lease.token());
            heirs.add(waiter.join());
          }
          assertThat(heirs).allMatch(Lease::release);
        });
  }

  @TestFactory
  Stream<DynamicTest> renewalKeepsTheLockBeyondItsLeaseTime() {
    return matrix.leavingNothing(
        matrix.cells(),
        cell -> {
          Lease lease = cell.acquire(cell.lock());
          long token = lease.token();

          assertThat(cell.rival().tryAcquire(LEASE.multipliedBy(2))).isEmpty();

          assertThat(lease.token()).isEqualTo(token);
          cell.release(lease);
          assertThat(lease.whenLost().toCompletableFuture()).isNotDone();
        });
  }

  @TestFactory
  Stream<DynamicTest> aWaitEndsInATimeoutAndLeavesTheQueue() {
    Duration wait = Duration.ofMillis(300);
    return matrix.leavingNothing(
        matrix.cells(),
        cell -> {
          Lease holder = cell.acquire(cell.rival());
          long began = System.nanoTime();

          assertThatThrownBy(() -> cell.style().acquire(cell.lock(), wait))
              .isInstanceOf(LockTimeoutException.class)
              .hasMessageContaining(cell.name())
              .hasMessageContaining(
                  cell.kind() == Kind.WRITE ? "readers" : "pid " + ProcessHandle.current().pid());

          assertThat(since(began)).isBetween(wait, wait.plus(AT_ONCE));
          cell.release(holder);
          passThrough(cell.rival(), AT_ONCE);
        });
  }

  @TestFactory
  Stream<DynamicTest> anInterruptEndsEachKindOfWait() {
    return matrix.leavingNothing(
        matrix.cells(Style.BLOCKING),
        cell -> {
          DistributedLock lock = cell.lock();
          List<Callable<Object>> waits =
              List.of(
                  lock::acquire,
                  () -> lock.tryAcquire(PATIENCE),
                  () -> lock.withLock(PATIENCE, Lease::token),
                  () -> lock.asJavaLock().tryLock(PATIENCE.toSeconds(), SECONDS));
          for (Callable<Object> wait : waits) {
            Lease holder = cell.rival().acquire(AT_ONCE);
            Task<Object> waiter = Task.start(wait);
            awaitQueued(cell.b(), cell.name(), 1);

            waiter.thread().interrupt();

            assertThatThrownBy(waiter::result).isInstanceOf(InterruptedException.class);
            cell.release(holder);
          }
        });
  }

  @TestFactory
  Stream<DynamicTest> aCancelledWaiterLetsTheNextOneIn() {
    return matrix.leavingNothing(
        matrix.cells(Style.ASYNC),
        cell -> {
          Lease holder = cell.acquire(cell.rival());
          CompletableFuture<Lease> cancelled = cell.lock().acquireAsync(PATIENCE);
          awaitQueued(cell.b(), cell.name(), 1);
          CompletableFuture<Lease> next = cell.lock().acquireAsync(PATIENCE);

          assertThat(cancelled.cancel(false)).isTrue();

          cell.release(holder);
          cell.release(Task.result(next));
          passThrough(cell.rival(), AT_ONCE);
        });
  }

  @TestFactory
  Stream<DynamicTest> givingUpInTheMiddleOfAnAttemptLeavesNothingHeld() {
    return matrix.leavingNothing(
        matrix.cells(),
        cell -> {
          // With a "hold at least", a grant that is merely released would stand out.
          DistributedLock lock = cell.lock().holdAtLeast(Duration.ofMinutes(1));
          for (long micros = 1; micros < 50_000; micros *= 3) {
            Lease lease = giveUpAfter(micros, cell.style(), lock);
            if (lease != null) {
              lease.changeHoldLimits(Duration.ZERO, PATIENCE);
              cell.release(lease);
            }
          }
          passThrough(cell.rival(), PATIENCE);
        });
  }

  /** The lease, if it came first. */
  private static Lease giveUpAfter(long micros, Style style, DistributedLock lock)
      throws Exception {
    if (style == Style.ASYNC) {
      CompletableFuture<Lease> future = lock.acquireAsync(PATIENCE);
      LockSupport.parkNanos(micros * 1000);
      return future.cancel(false) ? null : future.join();
    }
    Task<Lease> task = Task.start(() -> lock.acquire(PATIENCE));
    LockSupport.parkNanos(micros * 1000);
    task.thread().interrupt();
    try {
      return task.result();
    } catch (InterruptedException e) {
      return null;
    }
  }
}
