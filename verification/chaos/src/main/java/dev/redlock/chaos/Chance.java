package dev.redlock.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** The random choices of a chaos run. A range includes its start, and not its end. */
final class Chance {
  private Chance() {}

  static int between(int start, int end) {
    return ThreadLocalRandom.current().nextInt(start, end);
  }

  static boolean oneIn(int times) {
    return between(0, times) == 0;
  }

  /** Returns this many different indexes below {@code of}, or all of them if there are fewer. */
  static List<Integer> choose(int count, int of) {
    return shuffled(IntStream.range(0, of).boxed().toList()).stream().limit(count).toList();
  }

  static <T> List<T> shuffled(List<T> items) {
    List<T> copy = new ArrayList<>(items);
    Collections.shuffle(copy, ThreadLocalRandom.current());
    return copy;
  }

  static void sleep(int leastMillis, int mostMillis) throws InterruptedException {
    Thread.sleep(between(leastMillis, mostMillis));
  }
}
