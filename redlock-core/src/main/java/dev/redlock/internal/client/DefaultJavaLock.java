package dev.redlock.internal.client;

import dev.redlock.JavaLock;
import dev.redlock.Lease;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Times;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/** A lock as a {@link java.util.concurrent.locks.Lock}. */
final class DefaultJavaLock implements JavaLock {

  private final DefaultLock lock;
  private final Reentry reentry;
  private final LockSpec spec;
  private final Limits limits;

  DefaultJavaLock(DefaultLock lock, Reentry reentry, LockSpec spec, Limits limits) {
    this.lock = lock;
    this.reentry = reentry;
    this.spec = spec;
    this.limits = limits;
  }

  @Override
  public void lock() {
    keep(lock.enterUninterruptibly(Times.FOREVER));
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    keep(lock.enter(Times.FOREVER));
  }

  @Override
  public boolean tryLock() {
    return keep(lock.enterUninterruptibly(0));
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    return keep(lock.enter(Math.max(0, unit.toNanos(time))));
  }

  @Override
  public void unlock() {
    ThreadLocks.unlock(reentry.engine, spec);
  }

  @Override
  public boolean isHeldByCurrentThread() {
    return reentry.isHeldByThread(spec);
  }

  @Override
  public Optional<Lease> currentLease() {
    return Optional.ofNullable(reentry.covering(spec));
  }

  @Override
  public Condition newCondition() {
    throw new UnsupportedOperationException("A distributed lock has no conditions");
  }

  @Override
  public String toString() {
    return lock.toString();
  }

  /** Keeps {@code entry} until its {@code unlock()}. If this throws, the entry is left. */
  private boolean keep(@Nullable Entry entry) {
    if (entry == null) {
      return false;
    }
    try {
      if (entry.isReentry() && limits.fixedTerm() && entry.shared.lease.hasFixedTerm()) {
        entry.shared.lease.changeHoldLimits(
            Duration.ofNanos(limits.atLeast()), Duration.ofNanos(limits.atMost()));
        entry.shared.requireValid();
      }
      ThreadLocks.add(entry, reentry.endedThreads);
      return true;
    } catch (RuntimeException | Error e) {
      entry.leaveQuietly();
      throw e;
    }
  }
}
