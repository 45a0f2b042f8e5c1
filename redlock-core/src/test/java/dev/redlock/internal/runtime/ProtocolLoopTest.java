package dev.redlock.internal.runtime;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The order of steps. A test that does not start the timer thread takes the turns itself. */
class ProtocolLoopTest implements ProtocolLoop.Supervisor {
  private final List<Object> log = new ArrayList<>();
  private final CompletableFuture<Long> stalledAtFirstTick = new CompletableFuture<>();
  private long now;
  private final ProtocolLoop loop = new ProtocolLoop(() -> now, this);

  @Test
  void onlyACallerThatBlocksRunsItsOwnStep() {
    loop.submit(request("asynchronous"), false);
    assertThat(log).isEmpty();

    loop.submit(request("blocking"), true);
    assertThat(log).containsExactly("asynchronous", "blocking");
  }

  @Test
  void repliesAndTimersOvertakeAFloodOfRequestsWhichKeepTheirOrder() {
    loop.runFirst(() -> loop.schedule(1, () -> log.add("timer")));
    IntStream.range(0, 10_000).forEach(i -> loop.submit(request(i), false));
    loop.runFirst(() -> {});
    int served = log.size();
    assertThat(served).isBetween(1, 1000);

    loop.submit(request("behind the backlog"), true);
    assertThat(log).as("a caller takes no turn in a busy loop").hasSize(served);

    now = 1;
    loop.offerFirst(() -> log.add("reply"));
    assertThat(log.subList(served, served + 3)).containsExactly("reply", "timer", served);
    IntStream.range(0, 100).forEach(i -> loop.runFirst(() -> {}));
    assertThat(log).filteredOn(Integer.class::isInstance).isEqualTo(numbers(10_000));
  }

  @Test
  void aReleasePassesEarlierCallsAndIsNeverPassedByALaterOne() {
    IntStream.range(0, 1000).forEach(i -> loop.submit(request("earlier"), false));
    IntStream.range(0, 3000).forEach(i -> loop.submitRelease(request(i), false));
    loop.runFirst(() -> {});
    loop.submitRelease(request("last release"), false);
    loop.submit(request("later"), false);
    IntStream.range(0, 100).forEach(i -> loop.runFirst(() -> {}));

    assertThat(log).hasSize(4002).startsWith(numbers(3000).toArray()).endsWith("later");
  }

  @Test
  void sendingWaitsForWokenCallersButNotForLong() {
    loop.runFirst(() -> IntStream.range(0, 5).forEach(i -> loop.callerWoken()));
    loop.runFirst(() -> loop.gather(() -> log.add("first batch")));
    IntStream.range(0, 4).forEach(i -> loop.callerResumed());
    loop.submit(request("request"), true);
    assertThat(log).isEmpty();
    loop.callerResumed();
    assertThat(log).containsExactly("request", "first batch");

    loop.runFirst(() -> IntStream.range(0, 5).forEach(i -> loop.callerWoken()));
    loop.runFirst(() -> loop.gather(() -> log.add("second batch")));
    now += 2_000_000;
    loop.runFirst(() -> {});
    assertThat(log).endsWith("second batch");
  }

  @Test
  void whatWasQueuedBeforeAReplyWaitsForTheCallersThatItWakes() {
    loop.runFirst(() -> {
      loop.gather(() -> log.add("batch"));
      IntStream.range(0, 5).forEach(i -> loop.callerWoken());
    });
    assertThat(log).isEmpty();

    IntStream.range(0, 5).forEach(i -> loop.callerResumed());
    assertThat(log).containsExactly("batch");
  }

  @Test
  void noStepRunsAfterOneHasThrown() {
    Error error = new OutOfMemoryError("from the test");
    loop.runFirst(() -> {
      throw error;
    });
    loop.runFirst(() -> log.add("reply"));
    loop.submit(request("request"), true);

    assertThat(loop.failure()).isSameAs(error);
    assertThat(log).containsExactly("refused request");
  }

  @Test
  void aPauseInsideTheTimerThreadsTurnCountsAsAPause() throws Exception {
    loop.runFirst(() -> loop.schedule(1, () -> now += 1_000_000_000));
    now = 1;
    try (loop) {
      loop.start();
      assertThat(stalledAtFirstTick.get(15, SECONDS)).isGreaterThan(900_000_000);
    }
  }

  @Override
  public boolean tick() {
    stalledAtFirstTick.complete(loop.stalledNanos());
    return false;
  }

  @Override
  public void recover() {
    throw new AssertionError("No test lets the timer thread see a failure");
  }

  private static List<Integer> numbers(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  private Request request(Object name) {
    return new Request() {
      @Override
      protected void run() {
        log.add(name);
      }

      @Override
      protected void refuse() {
        log.add("refused " + name);
      }
    };
  }
}
