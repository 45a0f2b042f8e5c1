package dev.redlock.internal.transport;

import dev.redlock.internal.node.Endorsement;
import dev.redlock.internal.transport.NodeUri.Address;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One thread of a {@link Watch}. It keeps a connection, and asks one question again and again. */
final class Poller<A> {

  /** Three questions in a row can be late before an endorsement ends. */
  static final long PERIOD = Endorsement.LIFETIME / 4;

  private static final long NOT_WAITING = Long.MAX_VALUE;

  /** What one server said when it was asked at {@code askedAt}. */
  record Answer<A>(Address from, A value, long askedAt) {}

  private final Watch<A> watch;
  private final LongSupplier clock;
  private final Worker worker;
  private @Nullable Session session;
  private volatile @Nullable Address target;
  private volatile @Nullable Answer<A> answer;
  private volatile long waitingSince = NOT_WAITING;

  Poller(Watch<A> watch, LongSupplier clock, String name) {
    this.watch = watch;
    this.clock = clock;
    this.worker = new Worker("watch " + name, this::poll);
  }

  Worker worker() {
    return worker;
  }

  /** The server that it asks now. */
  @Nullable Address target() {
    return target;
  }

  /** Only the poller's own thread calls this. */
  void aimAt(@Nullable Address next) {
    if (next == null || !next.equals(target)) {
      disconnect();
      target = next;
    }
  }

  /** Returns its last answer, or null if that is too old to endorse a server. */
  @Nullable Answer<A> recentAnswer(long now) {
    Answer<A> last = answer;
    return last != null && now - last.askedAt() < Endorsement.LIFETIME ? last : null;
  }

  boolean isOverdue(long now) {
    return waitingSince < now - PERIOD;
  }

  private long poll() {
    if (worker.isStopping()) {
      return 0;
    }
    watch.aim(this);
    Address asked = target;
    if (asked == null) {
      return PERIOD;
    }
    boolean wasConnected = session != null;
    try {
      Answer<A> before = answer;
      Answer<A> received = ask(asked);
      answer = received;
      watch.answered(this, asked, before == null || !before.value().equals(received.value()));
      return PERIOD - (clock.getAsLong() - received.askedAt());
    } catch (NodeException e) {
      boolean hasOtherChoice = watch.failed(asked, e.health());
      return wasConnected || hasOtherChoice ? 0 : PERIOD;
    }
  }

  private Answer<A> ask(Address address) throws NodeException {
    boolean answered = false;
    try {
      Session open = session == null ? watch.open(address) : session;
      session = open;
      long askedAt = clock.getAsLong();
      waitingSince = askedAt;
      A value = watch.ask(open, address);
      answered = true;
      return new Answer<>(address, value, askedAt);
    } catch (RuntimeException e) {
      throw NodeException.unreachable("sent what cannot be read", e);
    } finally {
      waitingSince = NOT_WAITING;
      if (!answered) {
        disconnect(); // A late reply must not be taken for the answer to a newer question.
      }
    }
  }

  private void disconnect() {
    Session open = session;
    session = null;
    if (open != null) {
      open.close();
    }
  }
}
