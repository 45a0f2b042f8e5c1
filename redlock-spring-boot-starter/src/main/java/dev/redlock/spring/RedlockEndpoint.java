package dev.redlock.spring;

import dev.redlock.LockActivity;
import dev.redlock.LockMode;
import dev.redlock.NodeStatus;
import dev.redlock.Redlock;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** The actuator endpoint: the nodes, and this instance's leases and waiters. It does no I/O. */
@Endpoint(id = "redlock")
final class RedlockEndpoint {
  /** An overloaded instance may have very many waiters, and the oldest tell the most. */
  private static final int MOST_LISTED = 1000;

  private final Supplier<Optional<Redlock>> client;

  RedlockEndpoint(Supplier<Optional<Redlock>> client) {
    this.client = client;
  }

  record Report(
      List<NodeStatus> nodes,
      int leaseCount,
      int waiterCount,
      List<HeldLease> leases,
      List<Waiter> waiters)
      implements OperationResponseBody {}

  record HeldLease(
      List<String> names,
      LockMode mode,
      long token,
      String thread,
      long ageMillis,
      long remainingMillis) {}

  record Waiter(List<String> names, LockMode mode, String thread, long ageMillis) {}

  @ReadOperation
  public Report report() {
    return client
        .get()
        .map(redlock -> report(redlock.nodes(), redlock.activity()))
        .orElseGet(() -> new Report(List.of(), 0, 0, List.of(), List.of()));
  }

  private static Report report(List<NodeStatus> nodes, LockActivity activity) {
    return new Report(
        nodes,
        activity.leases().size(),
        activity.waiters().size(),
        activity.leases().stream()
            .limit(MOST_LISTED)
            .map(held ->
                new HeldLease(
                    held.names(),
                    held.mode(),
                    held.token(),
                    held.thread(),
                    held.age().toMillis(),
                    held.remaining().toMillis()))
            .toList(),
        activity.waiters().stream()
            .limit(MOST_LISTED)
            .map(waiting ->
                new Waiter(
                    waiting.names(), waiting.mode(), waiting.thread(), waiting.age().toMillis()))
            .toList());
  }
}
