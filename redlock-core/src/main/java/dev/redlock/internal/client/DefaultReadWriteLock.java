package dev.redlock.internal.client;

import dev.redlock.DistributedLock;
import dev.redlock.DistributedReadWriteLock;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;

/** Two locks on one name. */
record DefaultReadWriteLock(DistributedLock readLock, DistributedLock writeLock)
    implements DistributedReadWriteLock {

  @Override
  public ReadWriteLock asJavaLock() {
    return new JavaView(readLock.asJavaLock(), writeLock.asJavaLock());
  }

  private record JavaView(Lock readLock, Lock writeLock) implements ReadWriteLock {}
}
