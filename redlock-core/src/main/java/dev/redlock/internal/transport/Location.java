package dev.redlock.internal.transport;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.node.Endorsement;
import dev.redlock.internal.protocol.Health;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What is known of the server behind a watched node. A {@link Watch} keeps it up to date. */
final class Location {

  private final LongSupplier clock;
  private final Watch<?> watch;
  private volatile @Nullable Sighting latest;
  private @Nullable Health trouble;
  private volatile Runnable listener = () -> {};

  Location(LongSupplier clock, Watch<?> watch) {
    this.clock = clock;
    this.watch = watch;
  }

  /** {@code action} runs after each answer, on the thread that asked. */
  void listen(Runnable action) {
    listener = action;
  }

  /** Returns the latest sighting, however old it is. */
  @Nullable Sighting latest() {
    return latest;
  }

  /** Waits for the first answers, and returns the server or throws why it is not known. */
  synchronized Sighting await() throws NodeException {
    try {
      while (true) {
        Sighting known = latest;
        if (known != null
            && (trouble == null || clock.getAsLong() - known.askedAt() < Endorsement.LIFETIME)) {
          return known;
        }
        if (trouble != null) {
          throw new NodeException(trouble);
        }
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new NodeException(State.UNREACHABLE, "was not found before an interrupt");
    }
  }

  /** Asks again at once, because the server has failed or has given the node up. */
  void doubt() {
    watch.hurry();
  }

  List<String> failedWatchers() {
    return watch.describeFailures();
  }

  synchronized void found(Sighting sighting) {
    latest = sighting;
    trouble = null;
    notifyAll();
  }

  synchronized void notFound(State state, String why) {
    trouble = new Health(state, why);
    notifyAll();
  }

  void tellListener() {
    listener.run();
  }
}
