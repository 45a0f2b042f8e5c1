package dev.redlock.spring;

import dev.redlock.internal.client.Scope;
import dev.redlock.internal.client.WorkCounter;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import kotlin.Unit;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.ThreadContextElement;
import org.jspecify.annotations.Nullable;

/** Installs a {@link WithLock} method's scope on each thread that runs its coroutine. */
final class ScopeElement extends AbstractCoroutineContextElement
    implements ThreadContextElement<Scope> {
  private static final CoroutineContext.Key<ScopeElement> KEY = new CoroutineContext.Key<>() {};

  private final Scope scope;
  private final @Nullable WorkCounter work;
  private final Set<Job> counted = ConcurrentHashMap.newKeySet();

  /** If Spring starts the coroutine, {@code work} counts it until it has ended. */
  ScopeElement(Scope scope, @Nullable WorkCounter work) {
    super(KEY);
    this.scope = scope;
    this.work = work;
  }

  @Override
  public Scope updateThreadContext(CoroutineContext context) {
    Job job = context.get(Job.Key);
    // Spring's Mono says nothing after a cancellation, while the coroutine may still be working.
    // This is the only place that sees its job, which is the one without a parent.
    if (work != null && job != null && job.getParent() == null && counted.add(job)) {
      count(job, work);
    }
    return scope.install();
  }

  @Override
  public void restoreThreadContext(CoroutineContext context, Scope previous) {
    previous.restore();
  }

  private void count(Job job, WorkCounter counter) {
    boolean inTime = counter.tryBegin();
    job.invokeOnCompletion(_ -> {
      counted.remove(job);
      if (inTime) {
        counter.end();
      }
      return Unit.INSTANCE;
    });
  }
}
