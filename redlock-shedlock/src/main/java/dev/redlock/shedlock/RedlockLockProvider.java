package dev.redlock.shedlock;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import java.util.Objects;
import java.util.Optional;
import net.javacrumbs.shedlock.core.AbstractSimpleLock;
import net.javacrumbs.shedlock.core.ExtensibleLockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.SimpleLock;

/**
 * Runs ShedLock's tasks under Redlock's mutexes. Thread-safe.
 *
 * <p>{@code lockAtMostFor} becomes the lock's {@linkplain DistributedLock#holdFor fixed term}. So
 * the lock stays taken until the task ends or that time is over, even if the instance crashes or is
 * cut off from the nodes. {@code lockAtLeastFor} becomes {@link DistributedLock#holdAtLeast}.
 *
 * <p>A task is skipped only if the lock is busy. Without a quorum, locking and extending throw
 * {@link dev.redlock.QuorumUnavailableException}.
 */
public final class RedlockLockProvider implements ExtensibleLockProvider {
  private final Redlock redlock;
  private final String namePrefix;

  /** Locks a task under {@code redlock.lock(name)}. */
  public RedlockLockProvider(Redlock redlock) {
    this(redlock, "");
  }

  /** Locks a task under {@code redlock.lock(namePrefix + name)}. */
  public RedlockLockProvider(Redlock redlock, String namePrefix) {
    this.redlock = Objects.requireNonNull(redlock, "redlock");
    this.namePrefix = Objects.requireNonNull(namePrefix, "namePrefix");
  }

  @Override
  public Optional<SimpleLock> lock(LockConfiguration task) {
    DistributedLock lock =
        redlock.lock(namePrefix + task.getName()).holdFor(task.getLockAtMostFor());
    if (task.getLockAtLeastFor().toMillis() > 0) {
      lock = lock.holdAtLeast(task.getLockAtLeastFor());
    }
    return lock.tryAcquire().map(lease -> new TaskLock(task, lease));
  }

  private static final class TaskLock extends AbstractSimpleLock {
    private final Lease lease;

    TaskLock(LockConfiguration task, Lease lease) {
      super(task);
      this.lease = lease;
    }

    @Override
    protected void doUnlock() {
      // ShedLock unlocks in a finally block. An exception from close() would hide the task's own.
      lease.release();
    }

    @Override
    protected Optional<SimpleLock> doExtend(LockConfiguration task) {
      return lease.changeHoldLimits(task.getLockAtLeastFor(), task.getLockAtMostFor())
          ? Optional.of(new TaskLock(task, lease))
          : Optional.empty();
    }
  }
}
