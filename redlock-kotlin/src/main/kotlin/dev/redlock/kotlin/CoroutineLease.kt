package dev.redlock.kotlin

import dev.redlock.Lease
import kotlin.coroutines.AbstractCoroutineContextElement
import kotlin.coroutines.CoroutineContext
import kotlinx.coroutines.currentCoroutineContext

/** The element of a coroutine's context that has the lease of the innermost [withLock]. */
sealed class CoroutineLease(
    /** Do not release it. */
    val lease: Lease,
) : AbstractCoroutineContextElement(Key) {
  companion object Key : CoroutineContext.Key<CoroutineLease>
}

/**
 * The lease of the innermost [withLock] that this coroutine is inside. Do not release it.
 *
 * @throws IllegalStateException if there is none
 */
suspend fun currentLease(): Lease =
    checkNotNull(currentCoroutineContext()[CoroutineLease]) {
          "This coroutine is inside no withLock. In a @WithLock method, use CurrentLease.get()"
        }
        .lease
