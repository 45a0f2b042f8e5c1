package dev.redlock.spring;

import dev.redlock.DistributedLock;
import dev.redlock.JavaLock;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.integration.support.locks.ExpirableLockRegistry;
import org.springframework.integration.support.locks.RenewableLockRegistry;
import org.springframework.util.ClassUtils;

/**
 * Spring Integration's lock registry, to take the place of {@code RedisLockRegistry}. Thread-safe.
 *
 * <p>Its locks are the {@link JavaLock}s of the mutexes {@code registryKey:lockKey}: reentrant,
 * owned by a thread and renewed until they are unlocked. On Spring Integration 7 they are also its
 * {@code DistributedLock}, whose time to live becomes {@link DistributedLock#holdAtMost}.
 */
// Version 6 has no type parameters here, and reflection would fail on a class that gave arguments.
@SuppressWarnings("rawtypes")
public final class RedlockRegistry implements ExpirableLockRegistry, RenewableLockRegistry {
  private static final @Nullable Class<?> LOCK_WITH_TTL = lockWithTtl();

  private final Redlock redlock;
  private final String registryKey;

  /** Makes a registry whose locks' names start with {@code registryKey} and a colon. */
  public RedlockRegistry(Redlock redlock, String registryKey) {
    this.redlock = Objects.requireNonNull(redlock, "redlock");
    this.registryKey = Objects.requireNonNull(registryKey, "registryKey");
  }

  /** The lock for a key, which must be a string. */
  @Override
  @SuppressWarnings("ReferenceEquality") // A proxy is equal to itself alone.
  public Lock obtain(Object lockKey) {
    DistributedLock lock = mutex(lockKey);
    JavaLock javaLock = lock.asJavaLock();
    if (LOCK_WITH_TTL == null) {
      return javaLock;
    }
    // A proxy, since this class also runs on version 6, which lacks the interface.
    return (Lock)
        Proxy.newProxyInstance(
            RedlockRegistry.class.getClassLoader(),
            new Class<?>[] {LOCK_WITH_TTL, JavaLock.class},
            (proxy, method, arguments) -> {
              if (method.getDeclaringClass() == LOCK_WITH_TTL) {
                return lockWithTtl(lock, method, arguments);
              }
              return method.getName().equals("equals")
                  ? proxy == arguments[0]
                  : AopUtils.invokeJoinpointUsingReflection(javaLock, method, arguments);
            });
  }

  /** Does nothing: the registry keeps no locks that are not held. */
  @Override
  public void expireUnusedOlderThan(long age) {}

  /**
   * Checks that the current thread still holds the lock. Renewal needs no call.
   *
   * @throws IllegalStateException if the thread does not hold it
   * @throws dev.redlock.LeaseLostException if its lease was lost
   */
  @Override
  public void renewLock(Object lockKey) {
    CurrentLease.requireValid(lease(lockKey));
  }

  /** {@link #renewLock(Object)}, which also ends the hold {@code ttl} from now at the latest. */
  @Override
  public void renewLock(Object lockKey, Duration ttl) {
    Lease lease = lease(lockKey);
    if (!lease.changeHoldLimits(Duration.ZERO, ttl)) {
      throw CurrentLease.ended(lease);
    }
  }

  private Lease lease(Object lockKey) {
    return mutex(lockKey)
        .asJavaLock()
        .currentLease()
        .orElseThrow(() -> new IllegalStateException("This thread does not hold " + lockKey));
  }

  private DistributedLock mutex(Object lockKey) {
    if (lockKey instanceof String key) {
      return redlock.lock(registryKey + ":" + key);
    }
    throw new IllegalArgumentException("A lock key must be a String, but is " + lockKey);
  }

  private static @Nullable Object lockWithTtl(
      DistributedLock lock, Method method, Object[] arguments) throws InterruptedException {
    Lock limited = lock.holdAtMost((Duration) arguments[arguments.length - 1]).asJavaLock();
    if (method.getName().equals("tryLock")) {
      return limited.tryLock(
          TimeUnit.NANOSECONDS.convert((Duration) arguments[0]), TimeUnit.NANOSECONDS);
    }
    limited.lock();
    return null;
  }

  private static @Nullable Class<?> lockWithTtl() {
    String name = "org.springframework.integration.support.locks.DistributedLock";
    ClassLoader loader = RedlockRegistry.class.getClassLoader();
    return ClassUtils.isPresent(name, loader) ? ClassUtils.resolveClassName(name, loader) : null;
  }
}
