package dev.redlock.internal.runtime;

import dev.redlock.RedlockException;
import dev.redlock.internal.protocol.Times;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A step whose caller waits for its result, through any interrupt, while the loop is at work. */
final class AwaitedStep<T> extends Request {

  /** A first step can take long on a busy host, because it loads classes. */
  private static final long LEAST_WAIT = 2000 * Times.MILLI;

  private final ProtocolLoop loop;
  private final Supplier<T> step;
  private final CompletableFuture<T> result = new CompletableFuture<>();

  AwaitedStep(ProtocolLoop loop, Supplier<T> step) {
    this.loop = loop;
    this.step = step;
  }

  T await() {
    loop.submit(this, true);
    return join(loop, result);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Setting a signal cannot fail.
  static <T> T join(ProtocolLoop loop, CompletableFuture<T> future) {
    if (!future.isDone()) {
      Signal done = new Signal(loop, null);
      future.whenComplete((value, failure) -> done.set());
      done.awaitWhileLoopWorks(LEAST_WAIT, false);
    }
    if (!future.isDone() || future.isCancelled()) {
      throw new RedlockException(
          loop.failure() == null
              ? "The call got no answer, because the client's own threads are not running"
              : "The call got no answer, because the client failed and is starting afresh",
          loop.failure());
    }
    return future.join();
  }

  @Override
  protected void run() {
    result.complete(step.get());
  }

  @Override
  protected void refuse() {
    result.cancel(false);
  }
}
