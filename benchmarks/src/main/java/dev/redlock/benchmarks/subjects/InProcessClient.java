package dev.redlock.benchmarks.subjects;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** The JDK's fair lock, which shows what many threads cost before any lock is distributed. */
final class InProcessClient implements Client {
  private static final Map<String, Lock> LOCKS = new ConcurrentHashMap<>();

  @Override
  public Cycle prepare(Usage usage, List<String> names) {
    return Cycle.of(LOCKS.computeIfAbsent(names.getFirst(), name -> new ReentrantLock(true)));
  }
}
