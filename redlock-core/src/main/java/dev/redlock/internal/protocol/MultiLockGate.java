package dev.redlock.internal.protocol;

import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Limits how many of one client's multi-locks wait on the nodes for the same name. Each has an
 * entry and a poll of its own, so thousands would cost more than the grants. The rest wait here, in
 * order.
 */
final class MultiLockGate {
  private static final int MAX_ON_NODES = 16;

  private static final class Name {
    int onNodes;
    final Set<LocalQueue> parked = new LinkedHashSet<>();
  }

  private final Environment environment;
  private final Map<String, Name> names = new HashMap<>();
  private final Map<LocalQueue, List<String>> countedFor = new HashMap<>();
  private final Map<LocalQueue, Name> parkedAt = new HashMap<>();

  MultiLockGate(Environment environment) {
    this.environment = environment;
  }

  /** Returns true if the queue may go to the nodes. Otherwise it is woken when it may. */
  boolean enter(LocalQueue queue) {
    if (countedFor.containsKey(queue) || parkedAt.containsKey(queue)) {
      return countedFor.containsKey(queue);
    }
    for (String text : queue.spec().names()) {
      Name name = names.get(text);
      if (name != null && name.onNodes >= MAX_ON_NODES) {
        name.parked.add(queue);
        parkedAt.put(queue, name);
        return false;
      }
    }
    countFor(queue, queue.spec().names());
    return true;
  }

  void leave(LocalQueue queue) {
    Name name = parkedAt.remove(queue);
    if (name != null) {
      name.parked.remove(queue);
    }
    countFor(queue, List.of());
  }

  /** Says in which names' queues on the nodes {@code queue} stands from now on. */
  void countFor(LocalQueue queue, List<String> current) {
    List<String> earlier =
        current.isEmpty() ? countedFor.remove(queue) : countedFor.put(queue, current);
    current.forEach(text -> names.computeIfAbsent(text, key -> new Name()).onNodes++);
    for (String text : earlier == null ? List.<String>of() : earlier) {
      Name name = names.computeIfAbsent(text, key -> new Name());
      name.onNodes--;
      while (name.onNodes < MAX_ON_NODES && !name.parked.isEmpty()) {
        Iterator<LocalQueue> first = name.parked.iterator();
        LocalQueue next = first.next();
        first.remove();
        parkedAt.remove(next);
        // After a step aside, the next one may be blocked by the same name, and then waits there.
        // Otherwise its other names are not looked at, or it could move from gate to gate for ever.
        if (current.isEmpty()) {
          countFor(next, next.spec().names());
        }
        if (enter(next)) {
          environment.defer(next::wake);
        }
      }
      if (name.onNodes == 0) {
        names.remove(text);
      }
    }
  }

  boolean isIdle() {
    return names.isEmpty();
  }
}
