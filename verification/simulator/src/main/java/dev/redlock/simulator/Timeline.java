package dev.redlock.simulator;

import java.util.PriorityQueue;

/** True time, in nanoseconds, and what is to happen. Ties run in the order of their scheduling. */
final class Timeline {

  private record Event(long at, long order, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
    }
  }

  /** Far beyond any run, and small enough to add to. */
  static final long NEVER = Long.MAX_VALUE / 4;

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private long now;
  private long scheduled;

  long now() {
    return now;
  }

  void at(long time, Runnable action) {
    events.add(new Event(Math.max(time, now), ++scheduled, action));
  }

  void after(long delay, Runnable action) {
    at(now + delay, action);
  }

  /** Runs the next event. Returns false if none is due by {@code limit}. */
  boolean runNext(long limit) {
    if (events.isEmpty() || events.element().at() > limit) {
      return false;
    }
    Event event = events.remove();
    now = event.at();
    event.action().run();
    return true;
  }
}
