package dev.redlock.kinds;

import static dev.redlock.Deployment.LEASE;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.kinds.Observe.AT_ONCE;
import static dev.redlock.kinds.Observe.passThrough;
import static dev.redlock.kinds.Observe.since;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Deployment;
import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LossReason;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.testkit.Links;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;

class HoldLimitsTest {

  @RegisterExtension static final Deployment deployment = new Deployment(3);

  private static final Duration SHORT = LEASE.dividedBy(2);
  private static final Duration LONG = LEASE.multipliedBy(2);
  private static final Duration DAY = Duration.ofDays(1);

  /** A limit below the lease time, and one above {@code maxLeaseTime}. */
  private record Cell(Kind kind, Duration limit) {
    String name() {
      return kind + "." + limit;
    }
  }

  private Redlock a;
  private Redlock b;

  @BeforeEach
  void connect() {
    a = deployment.client();
    b = deployment.client();
  }

  @TestFactory
  @Tag("contract")
  Stream<DynamicTest> holdAtLeastOutlastsAnEarlyRelease() {
    return forEachCell(cell -> {
      long began = System.nanoTime();
      Lease lease = lock(cell).holdAtLeast(cell.limit()).acquire(PATIENCE);
      assertThat(lease.remaining()).isLessThan(LEASE);

      assertThat(lease.release()).isTrue();

      assertThat(lease.isValid()).isFalse();
      assertFreesAtTheLimit(cell, began);
    });
  }

  @Test
  void aWaiterIsToldWhenAReleaseShortensTheKey() throws Exception {
    Lease lease = a.lock("shortened").holdAtLeast(DAY).acquire(PATIENCE);
    CompletableFuture<Lease> waiting = b.lock("shortened").acquireAsync(PATIENCE);
    Deployment.await()
        .until(() -> a.inspect("shortened").nodes().stream().allMatch(n -> n.waiters() == 1));
    assertThat(lease.changeHoldLimits(SHORT, DAY)).isTrue();
    deployment.node(0).call("CONFIG", "RESETSTAT");

    lease.close();

    waiting.get().close();
    assertThat(deployment.node(0).info("cmdstat_publish")).startsWith("calls=1,");
  }

  @TestFactory
  Stream<DynamicTest> holdAtLeastOutlastsAHolderThatVanishes() {
    return Task.forEachKind(kind -> {
      Cell cell = new Cell(kind, LONG);
      Links links = deployment.nodes().newLinks();
      DistributedLock lock = kind.of(deployment.client(links), cell.name());
      long began = System.nanoTime();
      Lease lease = lock.holdAtLeast(LONG).acquire(PATIENCE);

      links.cut();

      Task.result(lease.whenLost());
      assertFreesAtTheLimit(cell, began);
    });
  }

  @TestFactory
  Stream<DynamicTest> aReleaseAfterHoldAtLeastFreesAtOnce() {
    return Task.forEachKind(kind -> {
      Lease lease = kind.of(a, kind.name()).holdAtLeast(Duration.ofMillis(50)).acquire();
      Observe.throughout(Duration.ofMillis(50), () -> assertThat(lease.isValid()).isTrue());

      lease.close();

      passThrough(kind.rival(b, kind.name()), Duration.ZERO);
    });
  }

  @TestFactory
  Stream<DynamicTest> aJobUnderHoldAtLeastRunsOnceUntilItIsRevoked() {
    return Task.forEachKind(kind -> {
      DistributedLock job = kind.of(a, kind.name()).holdAtLeast(Duration.ofDays(36_500));
      assertThat(job.tryWithLock(Lease::token)).isPresent();

      assertThat(kind.rival(a, kind.name()).tryAcquire(SHORT)).isEmpty();
      assertThat(b.inspect(kind.name()).holders().get(0).timeLeft().orElseThrow())
          .isBetween(Duration.ofDays(36_499), Duration.ofDays(36_501));

      b.revoke(kind.name());
      b.revoke(kind.name() + "/other");
      passThrough(kind.rival(b, kind.name()), PATIENCE);
    });
  }

  @TestFactory
  Stream<DynamicTest> holdAtMostEndsTheLeaseAndFreesTheLock() {
    return forEachCell(cell -> {
      long began = System.nanoTime();
      Lease lease = lock(cell).holdAtMost(cell.limit()).acquire(PATIENCE);

      assertEndsAtTheLimit(cell, lease, began);
    });
  }

  @TestFactory
  Stream<DynamicTest> aLowerLimitReplacesALongHoldAtLeast() {
    return forEachCell(cell -> {
      Lease lease = lock(cell).holdAtLeast(DAY).acquire(PATIENCE);
      long began = System.nanoTime();

      assertThat(lease.changeHoldLimits(Duration.ZERO, cell.limit())).isTrue();

      assertEndsAtTheLimit(cell, lease, began);
    });
  }

  @TestFactory
  Stream<DynamicTest> aHigherLimitCarriesTheLeasePastTheFirst() {
    return Task.forEachKind(kind -> {
      Cell cell = new Cell(kind, LONG);
      Lease lease = lock(cell).holdAtMost(LEASE).acquire(PATIENCE);
      long began = System.nanoTime();

      assertThat(lease.changeHoldLimits(Duration.ZERO, LONG)).isTrue();

      assertEndsAtTheLimit(cell, lease, began);
    });
  }

  @TestFactory
  Stream<DynamicTest> holdAtLeastCanBeSetWhileHolding() {
    return forEachCell(cell -> {
      Lease lease = lock(cell).acquire(PATIENCE);
      long began = System.nanoTime();

      assertThat(lease.changeHoldLimits(cell.limit(), DAY)).isTrue();

      lease.close();
      assertFreesAtTheLimit(cell, began);
      assertThat(lease.changeHoldLimits(DAY, DAY)).isFalse();
    });
  }

  @Test
  void limitsThatNoQuorumRecordedAreReported() throws Exception {
    Links links = deployment.nodes().newLinks();
    Lease lease = deployment.client(links).lock("job").acquire(PATIENCE);
    links.cut();

    assertThatThrownBy(() -> lease.changeHoldLimits(LONG, DAY))
        .isInstanceOf(QuorumUnavailableException.class);

    lease.release();
  }

  @Test
  void limitsThatCannotHoldAreRefusedAndChangeNothing() throws Exception {
    DistributedLock lock = a.lock("job");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> lock.holdAtMost(SHORT).holdAtLeast(LONG))
        .withMessage("holdAtLeast (3 s) is above holdAtMost (750 ms)");
    assertThatIllegalArgumentException().isThrownBy(() -> lock.holdAtLeast(LONG).holdAtMost(SHORT));
    for (Duration bad : List.of(Duration.ZERO, DAY.negated(), Duration.ofSeconds(Long.MAX_VALUE))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> lock.holdAtMost(bad))
          .withMessageContaining("holdAtMost must be");
      assertThatIllegalArgumentException()
          .isThrownBy(() -> lock.holdAtLeast(bad))
          .withMessageContaining("holdAtLeast must be");
    }
    try (Lease lease = lock.acquire(PATIENCE)) {
      assertThatIllegalArgumentException().isThrownBy(() -> lease.changeHoldLimits(LONG, SHORT));
    }
    passThrough(b.lock("job"), Duration.ZERO);
  }

  private void assertEndsAtTheLimit(Cell cell, Lease lease, long began) throws Exception {
    assertThat(lease.remaining()).isLessThanOrEqualTo(cell.limit());
    Duration earliest = cell.limit().multipliedBy(9).dividedBy(10);
    var told = lease.whenLost().thenApply(reason -> since(began));

    try (Lease next = cell.kind().rival(b, cell.name()).acquire(PATIENCE)) {
      assertThat(lease.isValid()).isFalse();
      assertThat(since(began)).isBetween(earliest, cell.limit().plus(AT_ONCE));
      assertThat(Task.result(told)).isGreaterThan(earliest);
      assertThat(lease.lossReason()).contains(LossReason.HOLD_LIMIT);
      assertThatThrownBy(lease::close).isInstanceOf(LeaseLostException.class);
      assertThat(lock(cell).tryAcquire()).isEmpty();
      assertThat(next.token()).isGreaterThan(lease.token());
    }
  }

  private void assertFreesAtTheLimit(Cell cell, long began) throws InterruptedException {
    passThrough(cell.kind().rival(b, cell.name()), PATIENCE);
    // The nodes count in whole milliseconds.
    assertThat(since(began)).isBetween(cell.limit().minusMillis(2), cell.limit().plus(AT_ONCE));
  }

  private DistributedLock lock(Cell cell) {
    return cell.kind().of(a, cell.name());
  }

  private static Stream<DynamicTest> forEachCell(Task.Scenario<Cell> scenario) {
    List<Cell> cells = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      cells.addAll(List.of(new Cell(kind, SHORT), new Cell(kind, LONG)));
    }
    return Task.sideBySide(cells, scenario);
  }
}
