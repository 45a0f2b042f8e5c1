package dev.redlock.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.internal.protocol.Environment.Timer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TimersTest {
  private record Planned(int id, long at) {}

  @Test
  void tasksRunAsInASortedListWhateverIsCancelled() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      Timers timers = new Timers();
      List<Timer> handles = new ArrayList<>();
      List<Planned> model = new ArrayList<>();
      List<Integer> ran = new ArrayList<>();
      for (long now = 0; now < 100; now++) {
        for (int i = random.nextInt(8); i > 0; i--) {
          Planned task = new Planned(handles.size(), now + random.nextInt(30));
          model.add(task);
          handles.add(timers.add(task.at(), () -> ran.add(task.id())));
          // Often it is one that has run or was cancelled before.
          int cancelled = random.nextInt(handles.size());
          handles.get(cancelled).cancel();
          model.removeIf(planned -> planned.id() == cancelled);
        }
        int limit = random.nextInt(5);
        ran.clear();
        timers.runDue(now, limit);

        model.sort(Comparator.comparingLong(Planned::at).thenComparingInt(Planned::id));
        List<Integer> expected = new ArrayList<>();
        while (expected.size() < limit && !model.isEmpty() && model.get(0).at() <= now) {
          expected.add(model.removeFirst().id());
        }
        assertThat(ran).as("seed %d", seed).isEqualTo(expected);
      }
    }
  }
}
