package dev.redlock.simulator;

import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Outcome;
import dev.redlock.internal.protocol.Times;
import java.util.List;
import java.util.function.IntFunction;

/** Many calls at once, whose leases are released at once and are not checked. */
final class Burst {

  final ClientProcess process;

  private int open;

  Burst(ClientProcess process, int calls, IntFunction<String> nameOfCall) {
    this.process = process;
    this.open = calls;
    process.later(
        0,
        () -> {
          for (int i = 0; i < calls; i++) {
            LockSpec spec = LockSpec.exclusive(List.of(nameOfCall.apply(i)));
            process.client.acquire(spec, Limits.NONE, Times.FOREVER, this::ended);
          }
        });
  }

  boolean isDone() {
    return open == 0 || process.isCrashed();
  }

  private void ended(Outcome outcome) {
    if (outcome instanceof Outcome.Acquired acquired) {
      process.later(0, () -> acquired.hold().release(() -> open--));
    } else {
      open--;
    }
  }

  @Override
  public String toString() {
    return open + " calls of a burst in " + process + " are still open";
  }
}
