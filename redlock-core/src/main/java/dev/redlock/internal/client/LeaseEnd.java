package dev.redlock.internal.client;

import dev.redlock.LossReason;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * How a lease has ended, and who wants to hear of it. Any thread may end the lease, and the first
 * one decides how. Nothing here takes a lock or a step.
 */
final class LeaseEnd {

  private static final Object WHILE_VALID = new Object();

  /** An action that runs at most once, however many threads hand it out. */
  private record Hook(
      Executor threads, Runnable action, boolean lossOnly, AtomicBoolean ran, @Nullable Hook next)
      implements Runnable {
    @Override
    public void run() {
      if (ran.compareAndSet(false, true)) {
        action.run();
      }
    }
  }

  /** Null while the lease lasts, and then {@link #WHILE_VALID} or a {@link LossReason}. */
  private final AtomicReference<@Nullable Object> how = new AtomicReference<>();

  private final AtomicReference<@Nullable Hook> hooks = new AtomicReference<>();

  boolean hasCome() {
    return how.get() != null;
  }

  @Nullable LossReason loss() {
    return how.get() instanceof LossReason reason ? reason : null;
  }

  /** Returns false if the lease had ended already. */
  boolean lose(LossReason reason) {
    return how.compareAndSet(null, reason);
  }

  /** The holder lets go. Returns false if the lease had ended already. */
  boolean letGo() {
    return how.compareAndSet(null, WHILE_VALID);
  }

  /** Runs {@code action} on {@code threads} at the end, or now if the end has come. */
  void then(Executor threads, Runnable action, boolean lossOnly) {
    hooks.updateAndGet(next -> new Hook(threads, action, lossOnly, new AtomicBoolean(), next));
    runHooks();
  }

  /** Hands out the actions if the end has come. */
  void runHooks() {
    // A hook is removed only once it is handed out, so running out of memory loses none.
    for (Hook hook = hooks.get(); hook != null && hasCome(); hook = hooks.get()) {
      if (!hook.lossOnly() || loss() != null) {
        hook.threads().execute(hook);
      }
      hooks.compareAndSet(hook, hook.next());
    }
  }
}
