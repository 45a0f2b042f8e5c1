package dev.redlock.internal.runtime;

import dev.redlock.internal.protocol.Environment;
import dev.redlock.internal.protocol.Times;
import java.util.ArrayList;
import java.util.List;

/**
 * Scheduled tasks, in a binary heap whose entries know their place. Most timers are later than the
 * ones before them and are cancelled soon, and both cost only a comparison or two here. Use it
 * inside a step.
 */
final class Timers {

  private static final int GONE = -1;

  private final List<Task> heap = new ArrayList<>();
  private long serial;

  Environment.Timer add(long at, Runnable action) {
    Task task = new Task(at, ++serial, action);
    heap.add(task);
    settle(task, heap.size() - 1);
    return task;
  }

  /** Frees the memory of a loop that has failed. */
  void clear() {
    heap.clear();
  }

  /** When the earliest task is due. */
  long next() {
    return heap.isEmpty() ? Times.FOREVER : heap.getFirst().at;
  }

  /** Runs up to {@code limit} tasks that are due. Those with one time run in order of arrival. */
  void runDue(long now, int limit) {
    for (int i = 0; i < limit && next() <= now; i++) {
      Task task = heap.getFirst();
      task.cancel();
      task.action.run();
    }
  }

  /** Puts {@code task} into the gap at {@code from}, or as far above or below as it belongs. */
  private void settle(Task task, int from) {
    int gap = from;
    while (gap > 0 && task.isBefore(heap.get((gap - 1) / 2))) {
      gap = move((gap - 1) / 2, gap);
    }
    for (int child = 2 * gap + 1; child < heap.size(); child = 2 * gap + 1) {
      if (child + 1 < heap.size() && heap.get(child + 1).isBefore(heap.get(child))) {
        child++;
      }
      if (!heap.get(child).isBefore(task)) {
        break;
      }
      gap = move(child, gap);
    }
    heap.set(gap, task);
    task.place = gap;
  }

  /** Returns the new gap. */
  private int move(int from, int to) {
    Task task = heap.get(from);
    heap.set(to, task);
    task.place = to;
    return from;
  }

  private final class Task implements Environment.Timer {
    private final long at;
    private final long order;
    private final Runnable action;
    private int place;

    Task(long at, long order, Runnable action) {
      this.at = at;
      this.order = order;
      this.action = action;
    }

    boolean isBefore(Task other) {
      return at != other.at ? at < other.at : order < other.order;
    }

    @Override
    public void cancel() {
      if (place != GONE) {
        Task last = heap.removeLast();
        if (place < heap.size()) {
          settle(last, place);
        }
        place = GONE;
      }
    }
  }
}
