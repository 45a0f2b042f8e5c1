package dev.redlock.internal.node;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Node;
import dev.redlock.internal.protocol.Times;

/** Compares a node's wall clock with our monotonic one. A jump forward ends keys early. */
final class ClockCheck {
  /** Another host's clock always differs a little. */
  private static final long OTHER_SERVER_MICROS = 1_000_000;

  private final NodeGroup group;
  private String serverId = "";
  private long toleranceMicros;
  private long lastTimeMicros;
  private long lastSentAt;
  private long offsetMicros = Node.UNKNOWN_OFFSET;
  private long discountedUntil;
  private long jumpMillis;

  ClockCheck(NodeGroup group) {
    this.group = group;
  }

  void connectedTo(String server) {
    if (!server.equals(serverId)) {
      serverId = server;
      toleranceMicros = OTHER_SERVER_MICROS;
    }
  }

  /** Takes a reading that the node made between {@code sentAt} and {@code now}. */
  void read(long timeMicros, long sentAt, long now) {
    long most = now - lastSentAt;
    long excessMicros = timeMicros - lastTimeMicros - (most + Times.drift(most)) / 1000;
    if (lastTimeMicros != 0 && excessMicros > toleranceMicros) {
      jumpMillis = excessMicros / 1000;
      discountedUntil = now + group.restartWaitMillis() * Times.MILLI;
    }
    toleranceMicros = 0;
    lastTimeMicros = timeMicros;
    lastSentAt = sentAt;
    offsetMicros = timeMicros - now / 1000;
  }

  /** See {@link Node#clockOffsetMicros}. */
  long offsetMicros() {
    return offsetMicros;
  }

  /** Until then this client writes no state there: a jumped clock must not reach the floor. */
  long discountedUntil() {
    return discountedUntil;
  }

  Health jumped() {
    return new Health(
        State.CLOCK_JUMPED,
        "has a clock that jumped forward by about "
            + jumpMillis
            + " ms, which can end leases early, so it is discounted for one restart wait");
  }
}
