package dev.redlock;

import java.util.Collection;
import java.util.List;

/**
 * A client of one deployment: 1 to 9 independent Redis servers, the nodes, of which a majority
 * decides. It is thread-safe; make one and share it.
 *
 * <pre>{@code
 * try (Redlock redlock = Redlock.connect("redis://a", "redis://b", "redis://c");
 *     Lease lease = redlock.lock("order:1001").acquire(Duration.ofSeconds(5))) {
 *   orders.save(order, lease.token());
 * }
 * }</pre>
 *
 * <p>A lock's name is any text that is not blank, up to 1,024 bytes in UTF-8. Names are compared
 * exactly. Bad arguments get an {@link IllegalArgumentException}.
 */
public interface Redlock extends RedlockAdmin {

  /** Connects with every default; see {@link RedlockBuilder#build()}. */
  static Redlock connect(String... uris) {
    return builder().nodes(uris).build();
  }

  /** Starts a configuration. */
  static RedlockBuilder builder() {
    return new RedlockBuilder();
  }

  /** A mutex. A waiter is overtaken only a bounded number of times. */
  DistributedLock lock(String name);

  /** The same mutex as {@link #lock}, whose waiters are never overtaken. */
  DistributedLock fairLock(String name);

  /** Many readers or one writer. The write lock is {@code lock(name)}. */
  DistributedReadWriteLock readWriteLock(String name);

  /**
   * At most {@code permits} leases at once, from 1 to 10,000. Clients that disagree on the number
   * get a {@link ConfigurationException}.
   */
  DistributedLock semaphore(String name, int permits);

  /** The mutexes of 1 to 1,000 names, all or none, under one token. Order does not matter. */
  default DistributedLock multiLock(String... names) {
    return multiLock(List.of(names));
  }

  /** The mutexes of 1 to 1,000 names, all or none, under one token. Order does not matter. */
  DistributedLock multiLock(Collection<String> names);

  /** Stands for election under {@code lock(name)}, and again after each loss, until closed. */
  LeaderElection leaderElection(String name, LeaderListener listener);

  /**
   * Frees the lock of a lease that was {@linkplain Lease#detach detached}, in this process or any
   * other. It never frees a later holder's lock, and it keeps a {@code holdAtLeast}, whose end it
   * reads by the wall clocks of the two processes.
   *
   * @return false if that hold had already ended
   * @throws QuorumUnavailableException if too few nodes answered; the call can be repeated
   */
  boolean release(String handle);

  /**
   * Lists this client's leases and waiting calls. It asks no node; {@link #inspect} shows the
   * holders in other processes.
   */
  LockActivity activity();

  /** How many of this client's calls are waiting for a lock. It is cheap and never blocks. */
  int waiterCount();

  /**
   * Fails the waiters, tells the holders that their leases are lost, and disconnects. It never
   * frees a lock under running work: a lease that is not released within a second is left to
   * expire. Waiters, and later callers, get a {@link RedlockException}.
   */
  @Override
  void close();
}
