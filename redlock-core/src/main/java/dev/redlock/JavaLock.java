package dev.redlock;

import java.util.Optional;
import java.util.concurrent.locks.Lock;

/**
 * A distributed lock as a reentrant {@link Lock}. Re-entry keeps the token and does no I/O. The one
 * exception is {@link DistributedLock#holdFor}: to re-enter a fixed term through a lock that has a
 * term starts that term anew.
 *
 * <p>If the lease was lost, {@code unlock} throws {@link LeaseLostException}, and still counts as
 * an unlock. Re-entry throws that exception too. A thread that skips {@code unlock} after a loss is
 * not refused for ever: it acquires a new lease once it has seen {@link Lease#isValid} return
 * false, or has had one exception for each missing {@code unlock}, or if a fixed term ran out.
 *
 * <p>{@code unlock} by a thread that does not hold the lock throws {@link
 * IllegalMonitorStateException}. If a thread ends without {@code unlock}, that is logged and its
 * lease is left to expire. Conditions are not supported.
 */
public interface JavaLock extends Lock {

  /**
   * Whether the current thread has locked this lock, or is inside its {@code withLock}. It stays
   * true until the last {@code unlock}, also after a loss, so that the usual {@code finally} block
   * unlocks. To learn whether the lease still holds, ask {@link #currentLease}.
   */
  boolean isHeldByCurrentThread();

  /** The current thread's lease that covers this lock, if it has one. */
  Optional<Lease> currentLease();
}
