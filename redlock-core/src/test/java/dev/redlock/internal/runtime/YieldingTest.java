package dev.redlock.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** When a caller yields. Its yields are only counted here, and the answer comes at one of them. */
class YieldingTest implements ProtocolLoop.Supervisor {
  private static final int WAITS = 20_000;
  private static final int NEARLY_ALL = WAITS * 99 / 100;
  private static final int NEVER = Integer.MAX_VALUE;
  private static final long TIME_SLICE = 3_000_000;

  private final ProtocolLoop loop = new ProtocolLoop(System::nanoTime, this);
  private final AtomicInteger blocked = new AtomicInteger();
  private final Yielding grants = yielding(true);
  private final Yielding releases = yielding(false);
  private Signal signal;
  private int yieldsLeft;
  private long yields;
  private long delay;
  private long timePerYield;

  @Test
  void aQuickAnswerNeedsNoParking() {
    assertThat(answeredWhileYielding(grants, WAITS, 5)).isGreaterThan(NEARLY_ALL);
    assertThat(blocked).hasValue(0);
  }

  @Test
  void longWaitsWasteLessThanAYieldEachAndQuickOnesBringItBack() {
    answeredWhileYielding(grants, WAITS, NEVER);
    assertThat(yields).isBetween(1L, (long) WAITS);

    assertThat(answeredWhileYielding(grants, WAITS, 5)).isGreaterThan(WAITS * 95 / 100);
  }

  @Test
  void longWaitsForLocksDoNotStopItForReleases() {
    answeredWhileYielding(grants, WAITS, NEVER);

    assertThat(answeredWhileYielding(releases, WAITS, 5)).isGreaterThan(NEARLY_ALL);
  }

  @Test
  void itStopsWhileYieldsCostATimeSliceButNotAfterOnePause() {
    answeredWhileYielding(grants, WAITS, 1);
    delay = TIME_SLICE;
    answeredWhileYielding(grants, 1, 1);
    delay = 0;
    assertThat(answeredWhileYielding(grants, WAITS, 1)).isGreaterThan(NEARLY_ALL);

    delay = TIME_SLICE;
    assertThat(answeredWhileYielding(grants, WAITS, 1)).isBetween(1, WAITS / 200);
  }

  @Test
  void inACrowdOnlyReleasesYield() {
    blocked.set(10_000);

    assertThat(answeredWhileYielding(grants, WAITS, 5)).isZero();
    assertThat(answeredWhileYielding(releases, WAITS, 5)).isGreaterThan(NEARLY_ALL);
  }

  @Test
  void itEndsAtTheDeadline() {
    timePerYield = TIME_SLICE;
    answeredWhileYielding(grants, 1, NEVER);

    assertThat(yields).isEqualTo(1);
  }

  @Test
  void anInterruptedThreadDoesNotYield() {
    Thread.currentThread().interrupt();
    answeredWhileYielding(grants, 1, NEVER);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(yields).isZero();
  }

  private Yielding yielding(boolean queues) {
    return new Yielding(
        queues,
        blocked,
        () -> signal.isSet() ? signal.setAt() + delay : yields * timePerYield,
        () -> {
          yields++;
          if (--yieldsLeft == 0) {
            signal.set();
          }
        });
  }

  /** The waits have no time to park, so only a yield can bring their answer. */
  private int answeredWhileYielding(Yielding yielding, int waits, int answerAt) {
    int answered = 0;
    for (int i = 0; i < waits; i++) {
      signal = new Signal(loop, yielding);
      yieldsLeft = answerAt;
      LockSupport.unpark(Thread.currentThread());
      answered += signal.await(1, true) ? 1 : 0;
    }
    return answered;
  }

  @Override
  public boolean tick() {
    throw new AssertionError("The timer thread is not started");
  }

  @Override
  public void recover() {
    throw new AssertionError("The timer thread is not started");
  }
}
