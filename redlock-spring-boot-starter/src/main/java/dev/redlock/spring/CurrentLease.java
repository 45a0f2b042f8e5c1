package dev.redlock.spring;

import dev.redlock.Lease;
import dev.redlock.LeaseLostException;
import dev.redlock.LossReason;
import dev.redlock.internal.client.Scope;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;

/** The lease of the {@link WithLock} method that the current thread or coroutine is in. */
public final class CurrentLease {

  /** A chain of causes can be a circle. */
  private static final int MAX_CAUSES = 20;

  private CurrentLease() {}

  /**
   * The lease of the innermost {@link WithLock} method. Do not release it. A suspending method has
   * it on every thread that it runs on. Any other method must hand it to work that runs later or on
   * other threads, such as the operators of a {@code Mono}.
   *
   * @throws IllegalStateException if the thread is in no such method
   */
  public static Lease get() {
    List<Lease> leases = Scope.carried().markedLeases();
    if (leases.isEmpty()) {
      throw new IllegalStateException(
          "This thread is in no @WithLock method. A call on 'this' takes no lock: call the method"
              + " through its bean. Inside the operators of a Mono or a Flux, use"
              + " ReactorLocks.currentLease()");
    }
    return leases.getFirst();
  }

  /** Runs the method. The thread must be inside the lock of {@code lease}. */
  static @Nullable Object proceedUnder(Lease lease, MethodInvocation invocation) throws Throwable {
    Scope outer = Scope.carried().marking(lease).install();
    try {
      // AspectJ advice looks for the invocation on its thread, which may not be the caller's.
      return ExposeInvocationInterceptor.INSTANCE.invoke(invocation);
    } catch (Exception failure) {
      throw isInterruption(failure) ? lossBehind(failure) : failure;
    } finally {
      outer.restore();
    }
  }

  static void requireNoneLost() {
    Scope.carried().markedLeases().forEach(CurrentLease::requireValid);
  }

  static void requireValid(Lease lease) {
    if (!lease.isValid()) {
      throw ended(lease);
    }
  }

  static RuntimeException ended(Lease lease) {
    Optional<LossReason> reason = lease.lossReason();
    return reason.isPresent()
        ? new LeaseLostException(lease, reason.get())
        : new IllegalStateException(lease + " was released inside its @WithLock method");
  }

  private static boolean isInterruption(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .anyMatch(cause ->
            cause instanceof InterruptedException
                || cause instanceof InterruptedIOException
                || cause instanceof ClosedByInterruptException);
  }

  /** A loss interrupts the thread. The caller must hear of the loss, and not of its messenger. */
  private static Exception lossBehind(Exception interruption) {
    for (Lease lease : Scope.carried().markedLeases()) {
      if (lease.lossReason().isPresent()) {
        RuntimeException loss = ended(lease);
        loss.addSuppressed(interruption);
        return loss;
      }
    }
    return interruption;
  }
}
