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
 *
 * <p>At most 2,000,000 calls of one client may wait at once. If the JVM's largest heap is below 4
 * GB, the limit is one call for each 2 KB of it. Past the limit, a new call fails at once with a
 * {@link RedlockException}, and leases are not affected.
 *
 * <p>If the client fails inside, for example because the heap is full, it starts afresh by itself.
 * Its leases are lost with {@link LossReason#CLIENT_FAILED}, and its waiting calls get a {@link
 * QuorumUnavailableException}.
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

  /** Returns a mutex. A waiter is overtaken only a bounded number of times. */
  DistributedLock lock(String name);

  /** Returns the same mutex as {@link #lock}, with waiters that are never overtaken. */
  DistributedLock fairLock(String name);

  /** Returns a lock for many readers or one writer. The write lock is {@code lock(name)}. */
  DistributedReadWriteLock readWriteLock(String name);

  /**
   * Returns a lock that gives at most {@code permits} leases at once. The number is from 1 to
   * 10,000. Clients that disagree on the number get a {@link ConfigurationException}.
   */
  DistributedLock semaphore(String name, int permits);

  /**
   * Returns a lock that takes the mutexes of 1 to 1,000 names together, under one token. It takes
   * all of them or none, and their order does not matter.
   */
  default DistributedLock multiLock(String... names) {
    return multiLock(List.of(names));
  }

  /**
   * Returns a lock that takes the mutexes of 1 to 1,000 names together, under one token. It takes
   * all of them or none, and their order does not matter.
   */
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

  /**
   * Returns how many of this client's calls are waiting for a lock. It is cheap and never blocks.
   */
  int waiterCount();

  /**
   * Returns the {@link #waiterCount} at which a client in this JVM refuses new calls. A waiting
   * call needs about 1 KB, so this many leave half the heap free.
   */
  static int waiterLimit() {
    return (int) Math.min(2_000_000, Runtime.getRuntime().maxMemory() / 2048);
  }

  /**
   * Fails the waiters, tells the holders that their leases are lost, and disconnects. It never
   * frees a lock under running work: a lease that is not released within a second is left to
   * expire. Waiters, and later callers, get a {@link RedlockException}.
   */
  @Override
  void close();
}
