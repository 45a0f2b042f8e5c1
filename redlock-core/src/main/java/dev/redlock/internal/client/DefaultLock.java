package dev.redlock.internal.client;

import dev.redlock.DistributedLock;
import dev.redlock.JavaLock;
import dev.redlock.Lease;
import dev.redlock.internal.Text;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Times;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Every kind of lock: the kinds differ only in their claim. */
final class DefaultLock implements DistributedLock {

  private final Engine engine;
  private final Reentry reentry;
  private final LockSpec spec;
  private final Limits limits;
  private final long outageLimit;

  DefaultLock(Engine engine, Reentry reentry, LockSpec spec, Limits limits) {
    this(engine, reentry, spec, limits, Times.FOREVER);
  }

  private DefaultLock(
      Engine engine, Reentry reentry, LockSpec spec, Limits limits, long outageLimit) {
    this.outageLimit = outageLimit;
    this.engine = engine;
    this.reentry = reentry;
    this.spec = spec;
    this.limits = limits;
  }

  @Override
  public Optional<Lease> tryAcquire() {
    return acquisition(0).awaitUninterruptibly().map(Lease.class::cast);
  }

  @Override
  public Optional<Lease> tryAcquire(Duration wait) throws InterruptedException {
    return blocking(Arguments.wait(wait)).await().map(Lease.class::cast);
  }

  @Override
  public Lease acquire() throws InterruptedException {
    return require(blocking(Times.FOREVER));
  }

  @Override
  public Lease acquire(Duration wait) throws InterruptedException {
    return require(blocking(Arguments.wait(wait)));
  }

  @Override
  public CompletableFuture<Lease> acquireAsync(Duration wait) {
    return acquisition(Arguments.wait(wait)).async();
  }

  @Override
  public <T extends @Nullable Object, E extends Exception> T withLock(
      Duration wait, Body<T, E> body) throws E, InterruptedException {
    long nanos = Arguments.wait(wait);
    Objects.requireNonNull(body, "body");
    Reentry.Owned owned = reentry.reenter(spec);
    return run(owned != null ? owned : reentry.enter(spec, require(acquisition(nanos))), body);
  }

  @Override
  public <T, E extends Exception> Optional<T> tryWithLock(Body<? extends @Nullable T, E> body)
      throws E {
    Objects.requireNonNull(body, "body");
    Reentry.Owned owned = enterUninterruptibly(0);
    return owned == null ? Optional.empty() : Optional.ofNullable(run(owned, body));
  }

  @Override
  public DistributedLock holdAtMost(Duration limit) {
    return with(limits.atLeast(), Arguments.atMost(limit), limits.fixedTerm());
  }

  @Override
  public DistributedLock holdAtLeast(Duration time) {
    return with(Arguments.atLeast(time, Duration.ofMillis(1)), limits.atMost(), limits.fixedTerm());
  }

  @Override
  public DistributedLock holdFor(Duration term) {
    return with(limits.atLeast(), Arguments.term(term), true);
  }

  @Override
  public DistributedLock failAfterOutage(Duration time) {
    Arguments.within("failAfterOutage", time, Duration.ZERO, Arguments.LONGEST_HOLD);
    return new DefaultLock(engine, reentry, spec, limits, time.toNanos());
  }

  @Override
  public JavaLock asJavaLock() {
    return new DefaultJavaLock(this, reentry, spec);
  }

  @Override
  public String toString() {
    return Text.of(spec);
  }

  /** Enters as the current thread. Null where the lock stayed busy. */
  Reentry.@Nullable Owned enter(long wait) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Reentry.Owned owned = reentry.reenter(spec);
    return owned != null ? owned : own(acquisition(wait).await());
  }

  Reentry.@Nullable Owned enterUninterruptibly(long wait) {
    Reentry.Owned owned = reentry.reenter(spec);
    return owned != null ? owned : own(acquisition(wait).awaitUninterruptibly());
  }

  private Reentry.@Nullable Owned own(Optional<DefaultLease> lease) {
    return lease.isEmpty() ? null : reentry.enter(spec, lease.get());
  }

  private <T extends @Nullable Object, E extends Exception> T run(
      Reentry.Owned owned, Body<T, E> body) throws E {
    LossInterrupt interrupt = owned.interruptOnLoss();
    Exit exit =
        () -> {
          interrupt.leave();
          reentry.leave(spec);
        };
    try (exit) {
      return body.apply(owned.lease);
    }
  }

  private DistributedLock with(long atLeast, long atMost, boolean fixedTerm) {
    return new DefaultLock(
        engine, reentry, spec, Arguments.limits(atLeast, atMost, fixedTerm), outageLimit);
  }

  private Acquisition blocking(long wait) {
    if (wait > 0) {
      reentry.refuseSelfWait(spec);
    }
    return acquisition(wait);
  }

  private Acquisition acquisition(long wait) {
    return new Acquisition(engine, spec, limits, wait, outageLimit);
  }

  private static DefaultLease require(Acquisition acquisition) throws InterruptedException {
    return acquisition.await().orElseThrow(acquisition::timeout);
  }

  /** As a resource, so that a loss is suppressed by the body's own exception. */
  private interface Exit extends AutoCloseable {
    @Override
    void close();
  }
}
