package dev.redlock.internal.client;

import dev.redlock.JavaLock;
import dev.redlock.Lease;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Times;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;

/** The {@link java.util.concurrent.locks.Lock} face of a lock. */
final class DefaultJavaLock implements JavaLock {

  private final DefaultLock lock;
  private final Reentry reentry;
  private final LockSpec spec;

  DefaultJavaLock(DefaultLock lock, Reentry reentry, LockSpec spec) {
    this.lock = lock;
    this.reentry = reentry;
    this.spec = spec;
  }

  @Override
  public void lock() {
    lock.enterUninterruptibly(Times.FOREVER);
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    lock.enter(Times.FOREVER);
  }

  @Override
  public boolean tryLock() {
    return lock.enterUninterruptibly(0) != null;
  }

  @Override
  public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
    return lock.enter(Math.max(0, unit.toNanos(time))) != null;
  }

  @Override
  public void unlock() {
    reentry.leave(spec);
  }

  @Override
  public Optional<Lease> currentLease() {
    return Optional.ofNullable(reentry.covering(spec)).map(owned -> owned.lease);
  }

  @Override
  public Condition newCondition() {
    throw new UnsupportedOperationException("A distributed lock has no conditions");
  }

  @Override
  public String toString() {
    return lock.toString();
  }
}
