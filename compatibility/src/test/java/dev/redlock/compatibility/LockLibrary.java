package dev.redlock.compatibility;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.redlock.JavaLock;
import dev.redlock.Lease;
import dev.redlock.LockStatus;
import dev.redlock.Redlock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.Supplier;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** A client of one library. Each method is a line of the Redisson tables in docs/migrating.md. */
interface LockLibrary extends AutoCloseable {
  Duration LEASE = Duration.ofMillis(1500);
  Duration WAIT = Duration.ofSeconds(20);

  Lock lock(String name);

  Lock fairLock(String name);

  Lock multiLock(String one, String other);

  ReadWriteLock readWriteLock(String name);

  boolean tryLock(String name, Duration wait, Duration term) throws InterruptedException;

  void lock(String name, Duration term);

  /** Completes with the way to unlock. */
  CompletionStage<Supplier<CompletionStage<?>>> lockAsync(String name);

  long lockAndGetToken(String name);

  Optional<Runnable> tryPermit(String name, int permits);

  Optional<String> tryPermit(String name, int permits, Duration term) throws InterruptedException;

  boolean releasePermit(String name, String id);

  boolean isLocked(String name);

  Duration timeToLive(String name);

  boolean isHeldByCurrentThread(String name);

  void forceUnlock(String name);

  @Override
  void close();

  record WithRedisson(RedissonClient redisson) implements LockLibrary {
    private static final long ANY_THREAD_ID = 7_000_000;

    static WithRedisson connect(String uri) {
      Config config = new Config().setLockWatchdogTimeout(LEASE.toMillis());
      config.setNettyThreads(2).setThreads(2);
      config.useSingleServer().setAddress(uri).setConnectionMinimumIdleSize(1);
      return new WithRedisson(Redisson.create(config));
    }

    @Override
    public Lock lock(String name) {
      return redisson.getLock(name);
    }

    @Override
    public void lock(String name, Duration term) {
      redisson.getLock(name).lock(term.toMillis(), MILLISECONDS);
    }

    @Override
    public Lock fairLock(String name) {
      return redisson.getFairLock(name);
    }

    @Override
    public Lock multiLock(String one, String other) {
      return redisson.getMultiLock(redisson.getLock(one), redisson.getLock(other));
    }

    @Override
    public ReadWriteLock readWriteLock(String name) {
      return redisson.getReadWriteLock(name);
    }

    @Override
    public boolean tryLock(String name, Duration wait, Duration term) throws InterruptedException {
      return redisson.getLock(name).tryLock(wait.toMillis(), term.toMillis(), MILLISECONDS);
    }

    @Override
    public CompletionStage<Supplier<CompletionStage<?>>> lockAsync(String name) {
      var lock = redisson.getLock(name);
      return lock.lockAsync(ANY_THREAD_ID).thenApply(_ -> () -> lock.unlockAsync(ANY_THREAD_ID));
    }

    @Override
    public long lockAndGetToken(String name) {
      return redisson.getFencedLock(name).lockAndGetToken();
    }

    @Override
    public Optional<Runnable> tryPermit(String name, int permits) {
      var semaphore = redisson.getPermitExpirableSemaphore(name);
      semaphore.trySetPermits(permits);
      return Optional.ofNullable(semaphore.tryAcquire()).map(id -> () -> semaphore.release(id));
    }

    @Override
    public Optional<String> tryPermit(String name, int permits, Duration term)
        throws InterruptedException {
      var semaphore = redisson.getPermitExpirableSemaphore(name);
      semaphore.trySetPermits(permits);
      return Optional.ofNullable(semaphore.tryAcquire(0, term.toMillis(), MILLISECONDS));
    }

    @Override
    public boolean releasePermit(String name, String id) {
      return redisson.getPermitExpirableSemaphore(name).tryRelease(id);
    }

    @Override
    public boolean isLocked(String name) {
      return redisson.getLock(name).isLocked();
    }

    @Override
    public Duration timeToLive(String name) {
      return Duration.ofMillis(redisson.getLock(name).remainTimeToLive());
    }

    @Override
    public boolean isHeldByCurrentThread(String name) {
      return redisson.getLock(name).isHeldByCurrentThread();
    }

    @Override
    public void forceUnlock(String name) {
      redisson.getLock(name).forceUnlock();
    }

    @Override
    public void close() {
      redisson.shutdown(0, 5, SECONDS);
    }
  }

  record WithRedlock(Redlock redlock) implements LockLibrary {
    static WithRedlock connect(List<String> uris) {
      return new WithRedlock(Redlock.builder().nodes(uris).maxLeaseTime(LEASE).build());
    }

    @Override
    public JavaLock lock(String name) {
      return redlock.lock(name).asJavaLock();
    }

    @Override
    public void lock(String name, Duration term) {
      redlock.lock(name).holdFor(term).asJavaLock().lock();
    }

    @Override
    public Lock fairLock(String name) {
      return redlock.fairLock(name).asJavaLock();
    }

    @Override
    public Lock multiLock(String one, String other) {
      return redlock.multiLock(one, other).asJavaLock();
    }

    @Override
    public ReadWriteLock readWriteLock(String name) {
      return redlock.readWriteLock(name).asJavaLock();
    }

    @Override
    public boolean tryLock(String name, Duration wait, Duration term) throws InterruptedException {
      return redlock.lock(name).holdFor(term).asJavaLock().tryLock(wait.toMillis(), MILLISECONDS);
    }

    @Override
    public CompletionStage<Supplier<CompletionStage<?>>> lockAsync(String name) {
      return redlock.lock(name).acquireAsync(WAIT).thenApply(lease -> lease::releaseAsync);
    }

    @Override
    public long lockAndGetToken(String name) {
      JavaLock lock = lock(name);
      lock.lock();
      return lock.currentLease().orElseThrow().token();
    }

    @Override
    public Optional<Runnable> tryPermit(String name, int permits) {
      return redlock.semaphore(name, permits).tryAcquire().map(lease -> lease::release);
    }

    @Override
    public Optional<String> tryPermit(String name, int permits, Duration term) {
      return redlock.semaphore(name, permits).holdFor(term).tryAcquire().map(Lease::detach);
    }

    @Override
    public boolean releasePermit(String name, String handle) {
      return redlock.release(handle);
    }

    @Override
    public boolean isLocked(String name) {
      return redlock.inspect(name).state() == LockStatus.State.HELD;
    }

    @Override
    public Duration timeToLive(String name) {
      return redlock.inspect(name).holders().getFirst().timeLeft().orElseThrow();
    }

    @Override
    public boolean isHeldByCurrentThread(String name) {
      return lock(name).isHeldByCurrentThread();
    }

    @Override
    public void forceUnlock(String name) {
      redlock.revoke(name);
    }

    @Override
    public void close() {
      redlock.close();
    }
  }
}
