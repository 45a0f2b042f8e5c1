package dev.redlock.benchmarks.subjects;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.kotlin.CoroutineLease;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import kotlin.Unit;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlin.jvm.functions.Function3;
import kotlin.time.DurationKt;
import kotlin.time.DurationUnit;
import kotlinx.coroutines.BuildersKt;
import kotlinx.coroutines.CoroutineScope;

/** Kotlin's {@code runBlocking { lock.withLock { … } }}, written in Java. */
final class CoroutineCycle implements Cycle {
  private static final long WAIT = DurationKt.toDuration(10, DurationUnit.MINUTES);

  private final DistributedLock lock;

  /** Its name is not one that Java can write, because it takes a Kotlin duration. */
  private final Method withLock;

  CoroutineCycle(DistributedLock lock) throws ClassNotFoundException {
    this.lock = lock;
    this.withLock =
        Stream.of(Class.forName(CoroutineLease.class.getPackageName() + ".LocksKt").getMethods())
            .filter(method -> method.getName().matches("withLock-[^$]+"))
            .findAny()
            .orElseThrow();
  }

  @Override
  public void run(Section section) throws InterruptedException {
    Function3<CoroutineScope, Lease, Continuation<Unit>, Unit> block =
        (scope, lease, continuation) -> {
          section.run(lease.token());
          return Unit.INSTANCE;
        };
    BuildersKt.runBlocking(
        EmptyCoroutineContext.INSTANCE,
        (scope, continuation) -> {
          try {
            return withLock.invoke(null, lock, WAIT, block, continuation);
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
          }
        });
  }
}
