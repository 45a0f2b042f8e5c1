package dev.redlock.internal.transport;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.transport.NodeUri.Address;
import dev.redlock.internal.transport.Poller.Answer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Keeps asking Sentinels, or the members of a cluster, which server is behind a node. Each {@link
 * Poller} has its own thread, so a frozen server delays no other answer.
 *
 * @param <A> what one of them answers
 */
abstract class Watch<A> implements AutoCloseable {

  /** Why a server gave no answer the last time that it was asked. */
  record Failure(Health cause, long at) {}

  final LongSupplier clock;
  final List<Poller<A>> pollers = new ArrayList<>();
  final List<Location> locations = new ArrayList<>();

  /** Guarded by this. */
  final Map<Address, Failure> failures = new LinkedHashMap<>();

  Watch(LongSupplier clock, String name, int pollerCount, int nodeCount) {
    this.clock = clock;
    for (int i = 0; i < pollerCount; i++) {
      pollers.add(new Poller<>(this, clock, name));
    }
    for (int i = 0; i < nodeCount; i++) {
      locations.add(new Location(clock, this));
    }
  }

  /** Tells the poller whom to ask next. */
  abstract void aim(Poller<A> poller);

  abstract Session open(Address address) throws NodeException;

  abstract A ask(Session session, Address address) throws NodeException;

  /** Updates the locations from the recent answers, newest first, while this object is locked. */
  abstract void conclude(List<Answer<A>> answers, long now);

  /** Whether there is a server that nobody has tried yet. It runs while this object is locked. */
  abstract boolean hasUntriedServer();

  void start() {
    pollers.forEach(poller -> poller.worker().start());
  }

  /** Has every poller ask at once. */
  void hurry() {
    pollers.forEach(poller -> poller.worker().wake());
  }

  void answered(Poller<A> poller, Address from, boolean isNews) {
    synchronized (this) {
      failures.remove(from);
      concludeNow();
    }
    if (isNews) {
      // The others have probably heard it too, and a failover ends only when they say so.
      pollers.stream().filter(other -> !other.equals(poller)).forEach(o -> o.worker().wake());
    }
    locations.forEach(Location::tellListener);
  }

  /** Returns whether the poller should go on to another server at once. */
  boolean failed(Address from, Health cause) {
    boolean goOn;
    synchronized (this) {
      failures.put(from, new Failure(cause, clock.getAsLong()));
      concludeNow();
      goOn = hasUntriedServer();
    }
    locations.forEach(Location::tellListener);
    return goOn;
  }

  synchronized List<String> describeFailures() {
    return failures.entrySet().stream()
        .map(failure -> failure.getKey() + " " + failure.getValue().cause().detail())
        .toList();
  }

  /** Adds the failures to a message. */
  String withFailures(String problem) {
    return failures.isEmpty() ? problem : problem + ": " + String.join(". ", describeFailures());
  }

  /** Returns a wrong setting's state if at least this many failures have it. */
  State stateOfFailures(int atLeast) {
    for (State state : List.of(State.DENIED, State.UNSUPPORTED)) {
      if (failures.values().stream().filter(f -> f.cause().state() == state).count() >= atLeast) {
        return state;
      }
    }
    return State.UNREACHABLE;
  }

  @Override
  public void close() {
    pollers.forEach(poller -> poller.worker().stop());
    locations.forEach(
        location -> location.notFound(State.UNREACHABLE, Connections.CLOSED.detail()));
  }

  private void concludeNow() {
    long now = clock.getAsLong();
    List<Answer<A>> answers = new ArrayList<>();
    for (Poller<A> poller : pollers) {
      Answer<A> answer = poller.recentAnswer(now);
      if (answer != null) {
        answers.add(answer);
      }
    }
    answers.sort((a, b) -> Long.compare(b.askedAt(), a.askedAt()));
    conclude(answers, now);
  }
}
