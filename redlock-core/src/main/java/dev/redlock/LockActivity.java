package dev.redlock;

import java.time.Duration;
import java.util.List;

/**
 * What one client holds and waits for at one moment. Both lists start with the oldest entry. A
 * thread that has no name is shown by its id, such as {@code #42}.
 *
 * @param leases the leases that are valid
 * @param waiters the calls that have no answer yet
 */
public record LockActivity(List<Held> leases, List<Waiting> waiters) {

  /** Copies the lists. */
  public LockActivity {
    leases = List.copyOf(leases);
    waiters = List.copyOf(waiters);
  }

  /**
   * A lease.
   *
   * @param names the names that it covers
   * @param mode how it holds them
   * @param token its fencing token
   * @param thread the name of the thread that asked for it; another thread may be using it now
   * @param age the time since its grant
   * @param remaining how long it stays valid if no further renewal succeeds
   */
  public record Held(
      List<String> names,
      LockMode mode,
      long token,
      String thread,
      Duration age,
      Duration remaining) {}

  /**
   * A call that waits for a lock.
   *
   * @param names the names that it asks for
   * @param mode how it wants to hold them
   * @param thread the name of the thread that made the call
   * @param age the time since the call
   */
  public record Waiting(List<String> names, LockMode mode, String thread, Duration age) {}
}
