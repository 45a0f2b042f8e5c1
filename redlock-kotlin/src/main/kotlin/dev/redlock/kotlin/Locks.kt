package dev.redlock.kotlin

import dev.redlock.DistributedLock
import dev.redlock.Lease
import dev.redlock.LeaseLostException
import dev.redlock.LockTimeoutException
import dev.redlock.internal.client.Scope
import dev.redlock.internal.client.Section
import kotlin.coroutines.CoroutineContext
import kotlin.time.Duration
import kotlin.time.toJavaDuration
import kotlinx.coroutines.CancellationException
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.ThreadContextElement
import kotlinx.coroutines.cancel
import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.future.await
import kotlinx.coroutines.withContext

/**
 * Runs [block] under the lock and returns its result. It suspends, and blocks no thread.
 *
 * The lock is released when the block and its child coroutines have ended, also after a
 * cancellation. Calls inside the block re-enter the lock, one at a time.
 *
 * [wait] is a `kotlin.time.Duration`, such as `5.seconds`. With a `java.time.Duration`, Kotlin
 * chooses the blocking method of [DistributedLock] that has the same name.
 *
 * @throws LockTimeoutException if the lock stayed busy
 * @throws LeaseLostException if the lease was lost, which also cancels the block
 */
suspend fun <T> DistributedLock.withLock(
    wait: Duration = Duration.INFINITE,
    block: suspend CoroutineScope.(Lease) -> T,
): T = locked(wait, block) { busy -> throw busy }

/** Like [withLock], but it skips the block and returns null if the lock stays busy. */
suspend fun <T> DistributedLock.withLockOrNull(
    wait: Duration = Duration.ZERO,
    block: suspend CoroutineScope.(Lease) -> T,
): T? = locked(wait, block) { null }

private suspend fun <T> DistributedLock.locked(
    wait: Duration,
    block: suspend CoroutineScope.(Lease) -> T,
    ifBusy: (LockTimeoutException) -> T,
): T {
  val context = currentCoroutineContext()
  context.ensureActive()
  val scope = (context[CoroutineLease] as? ScopeElement)?.scope ?: Scope.EMPTY
  val section = Section(this, wait.toJavaDuration(), scope.withCurrent())
  val outcome =
      try {
        val inside =
            try {
              section.entered().await()
            } catch (busy: LockTimeoutException) {
              return ifBusy(busy)
            }
        runCatching {
          withContext(ScopeElement(inside.lease(), inside.scope())) {
            section.whenOver { loss -> if (loss != null) cancel("The lease was lost", loss) }
            block(inside.lease())
          }
        }
      } finally {
        section.end()
      }
  val loss = section.awaitRelease() ?: return outcome.getOrThrow()
  val failure = outcome.exceptionOrNull()
  if (failure == null || failure is CancellationException) {
    context.ensureActive()
    throw loss
  }
  throw failure.apply { addSuppressed(loss) }
}

/** Returns the loss, if there was one. A caller that tries again must find the lock free. */
private suspend fun Section.awaitRelease(): Throwable? {
  val over = CompletableDeferred<Throwable?>()
  whenOver { loss -> over.complete(loss) }
  return withContext(NonCancellable) { over.await() }
}

/** Installs the scope on each thread that runs the coroutine, so that all forms re-enter there. */
private class ScopeElement(lease: Lease, val scope: Scope) :
    CoroutineLease(lease), ThreadContextElement<Scope> {

  override fun updateThreadContext(context: CoroutineContext): Scope = scope.install()

  override fun restoreThreadContext(context: CoroutineContext, oldState: Scope) = oldState.restore()
}
