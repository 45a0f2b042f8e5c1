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
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Every kind of lock: the kinds differ only in their {@link LockSpec}. */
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
    return asLease(acquisition(0).awaitUninterruptibly());
  }

  @Override
  public Optional<Lease> tryAcquire(Duration wait) throws InterruptedException {
    return asLease(blocking(Arguments.wait(wait)).await());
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
    Thread thread = Thread.currentThread();
    Entry entry = reentry.reenter(spec, thread);
    if (entry == null) {
      entry = reentry.enter(spec, require(acquisition(nanos)), thread);
    } else if (!BlockingCall.awaitTurn(entry, nanos)) {
      throw entry.timeout(nanos);
    }
    return BlockingCall.run(entry, body);
  }

  @Override
  public <T, E extends Exception> Optional<T> tryWithLock(Body<? extends @Nullable T, E> body)
      throws E {
    Objects.requireNonNull(body, "body");
    Entry entry = enterUninterruptibly(0);
    return entry == null ? Optional.empty() : Optional.ofNullable(BlockingCall.run(entry, body));
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<T> withLockAsync(
      Duration wait, Function<? super Lease, ? extends CompletionStage<T>> body) {
    long nanos = Arguments.wait(wait);
    Objects.requireNonNull(body, "body");
    return new AsyncRun<T>(reentry, spec, body, null).start(nanos, () -> acquisition(nanos));
  }

  @Override
  public <T> CompletableFuture<Optional<T>> tryWithLockAsync(
      Function<? super Lease, ? extends CompletionStage<? extends @Nullable T>> body) {
    Objects.requireNonNull(body, "body");
    Function<Lease, CompletionStage<Optional<T>>> present =
        lease -> AsyncRun.requireStage(body.apply(lease)).thenApply(Optional::ofNullable);
    return new AsyncRun<>(reentry, spec, present, Optional.empty()).start(0, () -> acquisition(0));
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
    return new DefaultJavaLock(this, reentry, spec, limits);
  }

  @Override
  public String toString() {
    return Text.of(spec);
  }

  /** Enters as the current thread. Returns null if the lock stayed busy. */
  @Nullable Entry enter(long wait) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Entry entry = reentry.reenter(spec, Thread.currentThread());
    if (entry == null) {
      return firstEntry(acquisition(wait).await());
    }
    return BlockingCall.awaitTurn(entry, wait) ? entry : null;
  }

  @Nullable Entry enterUninterruptibly(long wait) {
    Entry entry = reentry.reenter(spec, Thread.currentThread());
    if (entry == null) {
      return firstEntry(acquisition(wait).awaitUninterruptibly());
    }
    return BlockingCall.awaitTurnUninterruptibly(entry, wait) ? entry : null;
  }

  private @Nullable Entry firstEntry(Optional<DefaultLease> lease) {
    return lease.isEmpty() ? null : reentry.enter(spec, lease.get(), Thread.currentThread());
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
    Optional<DefaultLease> lease = acquisition.await();
    if (lease.isEmpty()) {
      throw acquisition.timeout();
    }
    return lease.get();
  }

  /** Allocates nothing, because an OutOfMemoryError here would drop a lease that is renewed. */
  @SuppressWarnings("unchecked")
  private static Optional<Lease> asLease(Optional<? extends Lease> lease) {
    return (Optional<Lease>) lease;
  }
}
