package dev.redlock.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.aot.hint.annotation.Reflective;

/**
 * Runs a bean's method under a distributed lock.
 *
 * <pre>
 * &#64;WithLock(name = "stock", key = "#sku", waitTime = "5s")
 * &#64;Transactional
 * public void sell(String sku) { ... }
 * </pre>
 *
 * <p>The lock is held until the method has returned and the caller's transaction has ended. If the
 * method returns a future, a {@code Mono} or a {@code Flux}, the lock is held until that has ended
 * too. The lock is reentrant, and {@link CurrentLease} gives its lease. If the lease is lost, no
 * transaction under it commits and the call ends in {@link dev.redlock.LeaseLostException}.
 *
 * <p>Like {@code @Transactional}, it works through a proxy, so a call on {@code this} takes no
 * lock. If no proxy can reach the method, for example because it is private or is a
 * {@code @PostConstruct} method, the application fails to start.
 *
 * <p>Times are written as in Boot's properties ({@code 500ms}, {@code 5s}, {@code PT1M}), always
 * with a unit. The name and the times may hold <code>${placeholders}</code>.
 */
@Documented
@Reflective
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface WithLock {

  /**
   * The lock's name, or its first part if there is a {@link #key}. It is plain text, and a name
   * that looks like a template is refused.
   */
  String name();

  /**
   * SpEL expressions whose values follow the name, each after a colon. They see the parameters as
   * {@code #name} or {@code #p0}, and beans as {@code @name}. A list gives several parts. A null
   * part is an error, and so is one without a {@code toString} of its own.
   */
  String[] key() default {};

  /** How long to wait for a busy lock. The default is 30 s, or no wait with {@link OnBusy#SKIP}. */
  String waitTime() default "";

  /** What happens if the lock stays busy. A missing quorum always throws. */
  OnBusy onBusy() default OnBusy.THROW;

  /**
   * The name of a method of the same bean that runs, without the lock, if the lock stays busy. The
   * call returns its result. It takes the same parameters as this method, or none, and may take the
   * {@link dev.redlock.LockTimeoutException} after them.
   */
  String fallback() default "";

  /** The kind of lock. */
  Kind kind() default Kind.MUTEX;

  /** The number of permits, for {@link Kind#SEMAPHORE} only. */
  int permits() default 0;

  /** See {@link dev.redlock.DistributedLock#holdAtMost}. The default is no limit. */
  String holdAtMost() default "";

  /** See {@link dev.redlock.DistributedLock#holdAtLeast}. The default is none. */
  String holdAtLeast() default "";

  /** See {@link dev.redlock.DistributedLock#holdFor}. The default is no fixed term. */
  String holdFor() default "";

  /**
   * Whether to claim the lease's token in the database before the method runs, so that a holder
   * that was paused past its lease cannot commit over a later one.
   *
   * <p>If you leave this out, a writable {@code @Transactional} method is fenced, unless the
   * property {@code redlock.fenced} is false, and any other method is not. A call that joins a
   * read-only transaction is not fenced either. If you write {@code fenced = true}, the method is
   * always fenced and must be called in a writable transaction.
   */
  boolean fenced() default true;

  /**
   * Whether to keep what was read before the lock from being served under it. Entities that the
   * caller has loaded are brought up to date, MyBatis's session cache is cleared, and a transaction
   * with an older snapshot is refused. Set it to false if the lock protects nothing in the
   * database.
   */
  boolean freshReads() default true;

  /** What happens if the lock stays busy. */
  enum OnBusy {
    /** The call ends in {@link dev.redlock.LockTimeoutException}, unless it has a fallback. */
    THROW,
    /** The method does not run. The call gives null or an empty result, or the fallback's. */
    SKIP
  }

  /** A kind of lock. */
  enum Kind {
    /** {@link dev.redlock.Redlock#lock}. */
    MUTEX,
    /** {@link dev.redlock.Redlock#fairLock}. */
    FAIR,
    /** The shared side of {@link dev.redlock.Redlock#readWriteLock}. */
    READ,
    /** The exclusive side of {@link dev.redlock.Redlock#readWriteLock}. */
    WRITE,
    /** One permit of {@link dev.redlock.Redlock#semaphore}. */
    SEMAPHORE,
    /** All or none of the mutexes {@code name:part}, one for each part of the key. */
    MULTI
  }
}
